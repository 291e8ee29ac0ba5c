#pragma once

#include "lvq/models/model.hpp"

namespace lvq {

/// A model that decides by the nearest of its labelled prototypes: the vector models and RecLVQ.
template <class T>
class PrototypeModel : public Model<T> {
 public:
  /// A column per prototype, with the model's own dissimilarity: squared, except for Minkowski norms.
  /// It is in the user's units unless the columns were scaled one by one.
  Matrix<T> distances(const Samples<T>& x) const {
    this->check(x);
    Matrix<T> result(x.size(), prototype_classes().size());
    compute_distances(x, result);
    return result;
  }

  /// Each sample's nearest prototype.
  List<Index> winners(const Samples<T>& x) const {
    this->check(x);
    List<Index> result(x.size());
    compute_winners(x, result.data());
    return result;
  }

  /// Prototypes are ordered by label.
  std::vector<int> prototype_labels() const {
    this->require_fitted();
    std::vector<int> labels;
    for (const Index c : prototype_classes()) labels.push_back(this->labels_[c]);
    return labels;
  }

  /// For each prototype, the position of its label in labels().
  virtual const List<Index>& prototype_classes() const = 0;

 protected:
  virtual void compute_distances(const Samples<T>& x, View<T> out) const = 0;
  virtual void compute_winners(const Samples<T>& x, Index* out) const = 0;

  List<Index> decide(const Samples<T>& x) const override {
    List<Index> classes = winners(x);
    const List<Index>& owners = prototype_classes();
    for (Index& c : classes) c = owners[c];
    return classes;
  }
};

/// A prototype model whose prototypes are points, or sets of points, among the samples.
template <class T>
class VectorModel : public PrototypeModel<T> {
 public:
  /// One per row, in the user's units.
  virtual Matrix<T> prototypes() const = 0;
  /// For each sample, the nearest point of that prototype's set; a plain prototype is a set of one point.
  virtual Matrix<T> best_approximation(const Samples<T>& x, Index prototype) const = 0;
  /// Random points of that prototype's set: uniform in an orthotope, and in a subspace normal, with the
  /// given deviation in the user's units along each tangent.
  virtual Matrix<T> draw(Index prototype, Index count, double deviation = 1,
                         std::uint64_t seed = 0) const = 0;
  /// Drops all prototypes but those listed, in ascending order. Each class must keep one.
  virtual void keep_prototypes(const List<Index>& kept) = 0;
};

}  // namespace lvq
