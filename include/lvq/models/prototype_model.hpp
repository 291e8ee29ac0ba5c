#pragma once

// The interface of the models that decide by the nearest of their labelled prototypes: the vector models and
// RecLVQ.

#include "lvq/models/competition.hpp"
#include "lvq/models/model.hpp"

namespace lvq {

template <class T>
class PrototypeModel : public Model<T> {
 public:
  /// A column per prototype, with the model's own dissimilarity and no weights: squared, except for Minkowski
  /// norms. It is in the user's units unless the columns were scaled one by one.
  Matrix<T> distances(const Samples<T>& x) const;

  /// The prototype that decides each sample: the nearest, under the weights of the decision().
  List<Index> winners(const Samples<T>& x) const;

  /// Prototypes are ordered by label.
  std::vector<int> prototype_labels() const {
    this->require_fitted();
    return select_rows(this->labels(), prototype_classes());
  }

  /// For each prototype, the position of its label in labels().
  const List<Index>& prototype_classes() const { return codebook_.classes(); }

 protected:
  using VisitBlock = FunctionRef<void(Index first, const Block<T>&)>;

  /// Brings the samples into the prototypes' space, a block at a time and in parallel.
  virtual void for_each_block(const Samples<T>& x, VisitBlock visit) const = 0;
  static constexpr Index most_block_rows = 120;

  detail::Codebook<T> codebook_;

 private:
  void compute_class_distances(const Samples<T>& x, VisitDistances<T> visit) const final;
  void compute_classes(const Samples<T>& x, int* out) const final;
};

template <class T>
Matrix<T> PrototypeModel<T>::distances(const Samples<T>& given) const {
  const Samples<T> x = this->shaped(given);
  this->check(x);
  Matrix<T> result(x.size(), codebook_.size());
  for_each_block(x, [&](Index first, const Block<T>& block) {
    Index decided[most_block_rows];
    codebook_.measure_and_decide(block, decided);
    for (Index i = 0; i < block.samples.rows; ++i) {
      kernel::scale(&result(first + i, 0), static_cast<T>(this->distance_unit()), block.distances.row(i),
                    result.cols());
      if (this->rule().plain()) detail::keep_least(&result(first + i, 0), result.cols(), decided[i]);
    }
  });
  return result;
}

template <class T>
List<Index> PrototypeModel<T>::winners(const Samples<T>& given) const {
  const Samples<T> x = this->shaped(given);
  this->check(x);
  List<Index> result(x.size());
  for_each_block(x, [&](Index first, const Block<T>& block) { codebook_.decide(block, &result[first]); });
  return result;
}

template <class T>
void PrototypeModel<T>::compute_classes(const Samples<T>& x, int* out) const {
  for_each_block(x, [&](Index first, const Block<T>& block) {
    Index decided[most_block_rows];
    codebook_.decide(block, decided, true);
    for (Index i = 0; i < block.samples.rows; ++i)
      out[first + i] = static_cast<int>(codebook_.classes()[decided[i]]);
  });
}

template <class T>
void PrototypeModel<T>::compute_class_distances(const Samples<T>& x, VisitDistances<T> visit) const {
  for_each_block(x, [&](Index first, const Block<T>& block) {
    Index decided[most_block_rows];
    codebook_.measure_and_decide(block, decided);
    detail::Buffer<T> least(1, this->labels().size());
    for (Index i = 0; i < block.samples.rows; ++i) {
      codebook_.class_distances(block.distances.row(i), least.data());
      visit(first + i, least.data(), codebook_.classes()[decided[i]]);
    }
  });
}

#ifdef LVQ_COMPILED
extern template class PrototypeModel<float>;
#endif

}  // namespace lvq
