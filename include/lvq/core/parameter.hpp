#pragma once

#include <string>

#include "lvq/core/matrix.hpp"

namespace lvq {

/// Which rate moves a parameter, and which switch freezes it.
enum class Role {
  prototypes,  ///< prototypes and components
  metric,      ///< relevances, matrices, bases, bounds, reasoning
  encoder,     ///< the weights of layers
};

/// A model's view of one trainable matrix. Optimizers, projections, files and gradient checks all walk these.
template <class T>
struct Parameter {
  std::string name = {};
  Matrix<T>* value = nullptr;
  Index rows = 0;  ///< the shape that `value` must have
  Index cols = 0;
  Role role = Role::metric;
  double entry_step = 1;     ///< how far an entry moves at rate 1, for optimizers that normalise the gradient
  double gradient_step = 1;  ///< the factor on the gradient at rate 1, for those that do not
  Index unit_block = 0;      ///< if positive, each block of this many rows is kept at Frobenius norm 1
  bool per_prototype = false;  ///< its rows are shared out evenly among the prototypes, in order
  bool constant = false;       ///< saved with the model, but never trained

  // Set by training. A frozen parameter has no gradient.
  double rate = 0;
  Matrix<T> gradient = {};

  bool frozen() const { return gradient.size() == 0; }
};

template <class T>
using Parameters = List<Parameter<T>>;

/// Where to add the gradients of some parameters, in their order. An empty view means "not wanted".
template <class T>
class GradientViews {
 public:
  GradientViews() = default;
  explicit GradientViews(Parameters<T>& parameters) : parameters_(&parameters) {}

  bool wanted() const { return parameters_ != nullptr; }
  View<T> operator[](Index i) const {
    return wanted() ? View<T>((*parameters_)[first_ + i].gradient) : View<T>();
  }
  /// All views from here on.
  List<View<T>> all() const {
    List<View<T>> views;
    for (Index i = 0; wanted() && first_ + i < parameters_->size(); ++i) views.push_back((*this)[i]);
    return views;
  }
  /// The views from parameter i on.
  GradientViews from(Index i) const {
    GradientViews rest = *this;
    rest.first_ += i;
    return rest;
  }

 private:
  Parameters<T>* parameters_ = nullptr;
  Index first_ = 0;
};

}  // namespace lvq
