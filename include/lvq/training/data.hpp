#pragma once

#include <span>

#include "lvq/training/classes.hpp"
#include "lvq/training/fit_options.hpp"
#include "lvq/training/scaler.hpp"

namespace lvq {

/// Some of the user's samples, which stay where they are, with their classes and weights.
template <class T>
struct LabelledData {
  Samples<T> x;
  List<Index> classes = {};   ///< for every sample of x
  List<double> weights = {};  ///< likewise, with mean 1 over `rows`; empty if all are 1
  List<Index> rows = {};      ///< the samples in use
};

/// Rows that are in scaled units already, with the scaler that leaves them so.
template <class T>
struct PlainData {
  PlainData(const Matrix<T>& rows, List<Index> classes)
      : data{rows, std::move(classes), {}, detail::indices(rows.rows())} {
    scaler.fit(rows, data.rows, Scaling::none);
  }

  LabelledData<T> data;
  Scaler<T> scaler;
};

template <class T>
void require_finite(const Samples<T>& x) {
  detail::parallel_each(x.size(), x.rows().rows / std::max<Index>(x.size(), 1) * x.cols(), [&](Index i) {
    const ConstView<T> sample = x[i];
    if (!detail::is_finite(kernel::squared_norm(sample.data, sample.rows * sample.cols))) x.require_finite(i);
  });
}

template <class T>
void require_labelled(const Samples<T>& x, const std::vector<int>& y) {
  require(x.size() == std::ssize(y), "there are ", x.size(), " samples but ", y.size(), " labels");
  require(x.size() > 0, "there are no samples");
  require(x.cols() > 0, "the samples have no features");
}

/// Applies the class weights on top of any that the samples have. Samples without weight leave `rows`, so
/// that they affect nothing, the scaling and the start included.
template <class T>
void weigh(LabelledData<T>& data, const List<int>& labels, const FitOptions& options) {
  if (data.weights.empty() && options.class_weights.empty() && !options.balance_classes) return;
  if (data.weights.empty()) data.weights = List<double>(data.x.size(), 1.0);
  List<double> factors(labels.size(), 1.0);
  if (options.balance_classes) {
    List<double> sizes(labels.size(), 0.0);
    for (const Index row : data.rows) sizes[data.classes[row]] += data.weights[row];
    for (Index c = 0; c < labels.size(); ++c) factors[c] = sizes[c] > 0 ? 1 / sizes[c] : 0;
  }
  for (const auto& [label, weight] : options.class_weights) {
    const Index c = find_class(labels, label);
    require(c >= 0, "class_weights names the label ", label, ", which is not one of the classes");
    require(weight >= 0 && detail::is_finite(weight), "the weight of class ", label,
            " must be >= 0 and finite, but is ", weight);
    factors[c] *= weight;
  }
  double total = 0;
  for (const Index row : data.rows) total += data.weights[row] *= factors[data.classes[row]];
  require(total > 0, "all samples have weight 0");
  std::erase_if(data.rows, [&](Index row) { return data.weights[row] == 0; });
  for (const Index row : data.rows) data.weights[row] *= static_cast<double>(data.rows.size()) / total;
}

/// The sums that a batch adds to an epoch's figures.
struct Tally {
  double loss = 0;
  double right = 0;

  void operator+=(const Tally& other) {
    loss += other.loss;
    right += other.right;
  }
};

/// The samples of one step, or a piece of them.
template <class T>
struct Batch {
  const LabelledData<T>& data;
  std::span<const Index> rows;
  double share;  ///< of one unweighted sample in the step's loss
  Augmentation augmentation = {};
  Random random = Random(0);

  Index size() const { return std::ssize(rows); }
  Index row(Index i) const { return rows.data()[i]; }
  Index class_of(Index i) const { return data.classes[row(i)]; }
  double weight(Index i) const { return data.weights.empty() ? share : share * data.weights[row(i)]; }

  /// Up to `count` samples from `first` on.
  Batch part(Index first, Index count) const {
    Batch piece = *this;
    piece.rows = {rows.data() + first, static_cast<std::size_t>(std::min(count, size() - first))};
    return piece;
  }

  /// Sample i as the user gave it, or augmented in `scratch`, which holds one row.
  ConstView<T> raw(Index i, T* scratch) const {
    if (!augmentation.active()) return data.x[row(i)];
    augmentation.apply(data.x[row(i)].data, scratch, random.fork(row(i)));
    return {scratch, 1, data.x.cols()};
  }

  /// Writes samples `first` and on, augmented and scaled, to the rows of `out`.
  void gather(const Scaler<T>& scaler, Index first, View<T> out) const {
    detail::parallel_each(out.rows, out.cols, [&](Index i) {
      const auto ahead = [&](Index by) { return data.x[row(std::min(first + i + by, size() - 1))].data; };
      // Shuffled rows miss every cache: ask early for a later row's pages, and for this one's class.
      __builtin_prefetch(ahead(6));
      __builtin_prefetch(ahead(6) + out.cols - 1);
      __builtin_prefetch(&data.classes[row(first + i)]);
      if (!scaler.apply(raw(first + i, out.row(i)).data, out.row(i), ahead(2))) data.x.refuse(row(first + i));
    });
  }
};

/// At most `count` of the given samples, drawn at random and scaled.
template <class T>
Matrix<T> scaled_sample(const Samples<T>& x, const List<Index>& rows, Index count, const Scaler<T>& scaler,
                        Random& random) {
  const List<Index> drawn = rows.size() <= count ? rows : random.sample(rows, count);
  Matrix<T> sample(drawn.size(), x.cols());
  detail::parallel_each(drawn.size(), x.cols(), [&](Index i) {
    scaler.apply(x, drawn[i], View<T>(sample).middle_rows(i, 1), drawn[std::min(i + 1, drawn.size() - 1)]);
  });
  return sample;
}

}  // namespace lvq
