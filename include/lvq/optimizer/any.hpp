#pragma once

#include "lvq/optimizer/adam.hpp"
#include "lvq/optimizer/lbfgs.hpp"
#include "lvq/optimizer/sgd.hpp"

namespace lvq {

/// An optimizer chosen at run time. With a model that L-BFGS cannot train, fit throws.
using AnyOptimizer = OneOf<Adam, Sgd, Lbfgs>;

}  // namespace lvq
