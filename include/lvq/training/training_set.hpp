#pragma once

#include <span>

#include "lvq/core/classes.hpp"
#include "lvq/input/mapper.hpp"
#include "lvq/training/augmentation.hpp"

namespace lvq::detail {

/// Some of the user's samples, which stay where they are, with their classes and weights.
template <class T>
struct LabelledRows {
  Samples<T> x;
  List<Index> classes = {};
  List<double> weights = {};  ///< empty if all are 1

  Index size() const { return x.size(); }
  double weight(Index i) const { return weights.empty() ? 1 : weights[i]; }
  LabelledRows select(const List<Index>& rows) const {
    return {x.select(rows), select_rows(classes, rows),
            weights.empty() ? weights : List<double>(select_rows(weights, rows))};
  }
};

/// Labelled rows as a model trains on them: through its input map, with weights of mean 1.
template <class T>
class TrainingSet : public LabelledRows<T> {
 public:
  /// Rows that are features already.
  TrainingSet(Matrix<T> features, List<Index> of_row)
      : LabelledRows<T>{ConstView<T>(nullptr, features.rows(), 0), std::move(of_row)},
        mapped_(std::move(features)) {}

  /// The map must outlive it. For sequences, the model applies that itself.
  TrainingSet(LabelledRows<T> rows, const InputMap<T>& input)
      : LabelledRows<T>(std::move(rows)), mapper_(std::in_place, input, this->x) {}

  const InputMap<T>& input() const { return mapper_->map(); }
  Index features() const { return mapped_.size() > 0 ? mapped_.cols() : input().features(); }
  /// Whether the features have about unit size.
  bool is_scaled() const { return mapper_ && input().scaling() != Scaling::none; }

  /// Spares each step the map, or stands in for it.
  void use_features(Matrix<T> features) { mapped_ = std::move(features); }
  bool has_features() const { return mapped_.size() > 0; }
  ConstView<T> given_features() const { return mapped_; }
  Matrix<T> all_features() const { return mapper_->all(); }

  /// Writes row i's features, meanwhile fetching an `upcoming` row.
  void load(Index i, T* out, Index upcoming) const {
    if (mapped_.size() == 0) return (*mapper_)(i, out, upcoming);
    __builtin_prefetch(&mapped_(upcoming, 0));
    kernel::scale(out, T{1}, &mapped_(i, 0), mapped_.cols());
  }

  /// Does the same for all of these rows, if that is faster.
  bool load_together(const Index* rows, View<T> out) const {
    return mapped_.size() == 0 && mapper_->together([&](Index i) { return rows[i]; }, out);
  }

  /// The features of a row that was made from one of the samples.
  void standardise(const T* row, T* out, Index upcoming) const {
    mapper_->standardise(row, out, this->x.address(upcoming));
  }

  /// The features of at most `count` of the given rows, drawn at random.
  Matrix<T> sample(const List<Index>& rows, Index count, Random& random) const {
    const List<Index> drawn = rows.size() <= count ? rows : random.sample(rows, count);
    Matrix<T> some(drawn.size(), features());
    parallel_each(drawn.size(), features(),
                  [&](Index i) { load(drawn[i], &some(i, 0), drawn[std::min(i + 1, drawn.size() - 1)]); });
    return some;
  }

 private:
  std::optional<Mapper<T>> mapper_;
  Matrix<T> mapped_;
};

/// What some samples add to an epoch's figures.
struct LossSums {
  double loss = 0;
  double right = 0;

  void operator+=(const LossSums& other) {
    loss += other.loss;
    right += other.right;
  }
};

/// The samples of one step, or a piece of them.
template <class T>
struct Batch {
  const TrainingSet<T>& data;
  std::span<const Index> rows;
  double share;  ///< of one unweighted sample in the step's loss
  Augmentation augmentation = {};
  Random random = Random(0);
  bool training = false;  ///< layers use dropout and the batch's own statistics

  Index size() const { return std::ssize(rows); }
  Index row(Index i) const { return rows.data()[i]; }
  Index class_of(Index i) const { return data.classes[row(i)]; }
  double weight(Index i) const { return share * data.weight(row(i)); }

  /// Up to `count` samples from `first` on.
  Batch part(Index first, Index count) const {
    Batch piece = *this;
    piece.rows = {rows.data() + first, static_cast<std::size_t>(std::min(count, size() - first))};
    return piece;
  }

  /// Sample i in the user's units: where it lies, or in the buffer, and augmented if it is an image.
  ConstView<T> raw(Index i, Buffer<T>& buffer) const {
    const View<T> scratch = buffer.shape(2, data.x.cols());
    const ConstView<T> sample = row_of(data.x, row(i), scratch.row(1));
    if (!augmentation.moves_images()) return sample;
    augmentation.apply(sample.data, scratch.data, random.fork(row(i)));
    return scratch.middle_rows(0, 1);
  }

  /// The features of all samples: where they lie, or in the buffer.
  ConstView<T> features(Buffer<T>& buffer) const {
    bool in_order = data.has_features() && !augmentation.moves_images();
    for (Index i = 0; i < size() && in_order; ++i) in_order = row(i) == row(0) + i;
    if (in_order) return data.given_features().middle_rows(row(0), size());
    gather(0, buffer.shape(size(), data.features()));
    return buffer.view();
  }

  /// Writes the features of samples `first` and on to the rows of `out`.
  void gather(Index first, View<T> out) const {
    parallel_for(out.rows, grain_for(out.cols), [&](Index begin, Index end) {
      for (Index i = begin; i < end; ++i) __builtin_prefetch(&data.classes[row(first + i)]);
      if (!augmentation.moves_images() &&
          data.load_together(rows.data() + first + begin, out.middle_rows(begin, end - begin)))
        return;
      Buffer<T> buffer;
      for (Index i = begin; i < end; ++i) {
        const auto ahead = [&](Index by) { return row(std::min(first + i + by, size() - 1)); };
        // Shuffled rows miss every cache: ask early for a later row's pages.
        __builtin_prefetch(data.x.address(ahead(6)));
        if (data.x.in_place())
          __builtin_prefetch(static_cast<const T*>(data.x.address(ahead(6))) + data.x.cols() - 1);
        if (augmentation.moves_images()) {
          data.standardise(raw(first + i, buffer).data, out.row(i), ahead(2));
        } else {
          data.load(ahead(0), out.row(i), ahead(2));
        }
      }
    });
  }
};

}  // namespace lvq::detail
