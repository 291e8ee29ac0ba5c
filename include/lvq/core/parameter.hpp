#pragma once

// A model's trainable matrices, as optimizers, projections, files and gradient checks all see them.

#include <span>
#include <string>

#include "lvq/core/matrix.hpp"

namespace lvq {

/// Which rate moves a parameter, and which switch freezes it.
enum class Role {
  prototypes,  ///< prototypes and components
  metric,      ///< relevances, matrices, bases, bounds, reasoning
  encoder,     ///< the weights of layers
  loss,        ///< a margin's own, such as the likelihood's sharpness
  /// Running averages that a layer keeps, with one spare column. In place of a gradient, the layer adds
  /// weighted sums, and their weight to that column.
  statistic,
};

template <class T>
struct Parameter {
  std::string name = {};
  Matrix<T>* value = nullptr;
  Index rows = 0;  ///< the shape that `value` must have
  Index cols = 0;
  Role role = Role::metric;
  double entry_step = 1;     ///< how far an entry moves at rate 1, for optimizers that normalise the gradient
  double gradient_step = 1;  ///< the factor on the gradient at rate 1, for those that do not
  /// The weight of |value - start|^2 in the pull towards the start. Several unit blocks may move together at
  /// the price of one.
  double stiffness = 0;
  Index unit_block = 0;         ///< if positive, each block of this many rows is kept at Frobenius norm 1
  Index orthonormal_block = 0;  ///< if positive, project() keeps each block of this many rows orthonormal
  bool per_prototype = false;   ///< its rows are shared out evenly among the prototypes, in order
  bool constant = false;        ///< saved with the model, but never trained

  // Set by training. A frozen parameter has no gradient.
  double rate = 0;
  Matrix<T> gradient = {};

  bool frozen() const { return gradient.size() == 0; }
};

template <class T>
using Parameters = List<Parameter<T>>;

/// Where to add the gradients of some parameters. An empty view means "not wanted".
template <class T>
class GradientViews {
 public:
  struct Entry {
    const Matrix<T>* value;
    View<T> gradient;
    Role role = Role::metric;
  };

  GradientViews() = default;
  GradientViews(const List<Entry>& entries) : entries_(entries), wanted_(true) {}

  bool wanted() const { return wanted_; }
  std::span<const Entry> entries() const { return entries_; }

  /// By the matrix that holds the parameter's value.
  View<T> of(const Matrix<T>& value) const {
    for (const Entry& entry : entries_) {
      if (entry.value == &value) return entry.gradient;
    }
    return {};
  }

  /// Those of that role that are wanted; an encoder's statistics go with it.
  List<Entry> with_role(Role role) const {
    List<Entry> found;
    for (const Entry& entry : entries_) {
      if ((entry.role == role || (role == Role::encoder && entry.role == Role::statistic)) &&
          !entry.gradient.empty())
        found.push_back(entry);
    }
    return found;
  }

  /// By position among those that the policy's add_parameters() added.
  View<T> operator[](Index i) const {
    return i < std::ssize(entries_) ? entries_.data()[i].gradient : View<T>();
  }

  /// The views from parameter i on.
  GradientViews from(Index i) const {
    GradientViews rest = *this;
    if (wanted_) rest.entries_ = entries_.subspan(static_cast<std::size_t>(i));
    return rest;
  }

 private:
  std::span<const Entry> entries_;
  bool wanted_ = false;
};

/// Gives each parameter whose role is not frozen room for its gradient.
template <class T>
Parameters<T> with_gradients(Parameters<T> parameters, const std::vector<Role>& frozen = {}) {
  for (Parameter<T>& p : parameters) {
    if (!p.constant && std::find(frozen.begin(), frozen.end(), p.role) == frozen.end())
      p.gradient.setZero(p.rows, p.cols);
  }
  return parameters;
}

namespace detail {

template <class T>
using GradientList = List<typename GradientViews<T>::Entry>;

template <class T>
GradientList<T> gradients_of(Parameters<T>& parameters) {
  GradientList<T> entries;
  entries.reserve(static_cast<std::size_t>(parameters.size()));
  for (Parameter<T>& p : parameters) entries.push_back({p.value, p.gradient, p.role});
  return entries;
}

}  // namespace detail
}  // namespace lvq
