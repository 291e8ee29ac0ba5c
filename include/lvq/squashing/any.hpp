#pragma once

#include "lvq/squashing/elu.hpp"
#include "lvq/squashing/hinge.hpp"
#include "lvq/squashing/identity.hpp"
#include "lvq/squashing/sigmoid.hpp"
#include "lvq/squashing/softplus.hpp"
#include "lvq/squashing/swish.hpp"

namespace lvq {

/// A squashing chosen at run time.
struct AnySquashing : OneOf<Softplus, Identity, Sigmoid, Swish, Hinge, Elu> {
  using OneOf::OneOf;

  Squashed operator()(double x) const {
    return visit([&](const auto& squashing) { return squashing(x); });
  }
};

}  // namespace lvq
