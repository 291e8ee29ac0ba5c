#pragma once

#include "lvq/dissimilarity/squared_euclidean.hpp"
#include "lvq/models/reclvq/reclvq.hpp"
