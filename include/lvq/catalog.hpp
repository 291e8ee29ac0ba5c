#pragma once

// Models by name, their options by flag, and the automatic choice.

#include "lvq/catalog/recipe.hpp"
