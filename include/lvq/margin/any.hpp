#pragma once

#include "lvq/margin/boundary_distance.hpp"
#include "lvq/margin/hypothesis_margin.hpp"
#include "lvq/margin/kohonen.hpp"
#include "lvq/margin/likelihood.hpp"
#include "lvq/margin/relative_difference.hpp"

namespace lvq {

/// A margin chosen at run time.
using AnyMargin =
    OneOf<RelativeDifference, HypothesisMargin, BoundaryDistance, Likelihood, Lvq1, Lvq21, Lvq3>;

}  // namespace lvq
