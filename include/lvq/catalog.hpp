#pragma once

// Models by name, their options by flag, and the automatic choice: what the program and Python call.
//
//     std::unique_ptr<lvq::Model<float>> model = lvq::Recipe<float>("auto").fit(data).model;
//
// An unknown name, a value out of range or a setting that does not apply throws OptionError. It needs Eigen
// alone, but brings in every model, so link lvq::compiled for short builds.

#include "lvq/catalog/recipe.hpp"
