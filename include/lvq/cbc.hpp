#pragma once

#include "lvq/models/cbc/cbc.hpp"
#include "lvq/models/cbc/cosine.hpp"
#include "lvq/models/cbc/gaussian.hpp"
#include "lvq/models/cbc/recipes.hpp"
