#pragma once

// A step of RecLVQ: a batch and the prototypes go through the encoder, compete, and pass their slopes back.

#include "lvq/models/reclvq/encoded_model.hpp"
#include "lvq/training/sharded_gradients.hpp"

namespace lvq::detail {

template <class T, class Encoder>
TrainingDefaults EncodedModel<T, Encoder>::own_defaults(TrainingDefaults defaults, Index samples) const {
  if (samples < 4096) defaults.batch_size = 32;
  defaults.steps =
      std::min<Index>(defaults.steps, is_kind(architecture_, EncoderKind::convolution) ? 1000 : 600);
  defaults.clip_norm = 1;
  if (!defaults.full_batch)
    defaults.augmentation = augmentation_;  // a line search needs a loss that stays put
  defaults.solved = is_kind(plan().encoder, EncoderKind::filters);
  if (defaults.solved) defaults.steps = defaults.epochs = 1;
  return defaults;
}

/// Returns the latent vectors of the batch's samples and then of the prototypes, and hands the latter to the
/// codebook.
template <class T, class Encoder>
View<T> EncodedModel<T, Encoder>::encode(const Batch<T>& batch, bool remember, Encoding& encoding) {
  const Index n = batch.size();
  const View<T> latent = encoding.latent.shape(n + codebook_.size(), encoder_.latent_size());
  const SeriesAugmentation& augmentation = batch.augmentation.series;
  if (fixed() != nullptr && batch.data.has_features() && !augmentation.moves() &&
      !batch.augmentation.moves_images()) {
    batch.gather(0, encoding.features.shape(n, batch.data.features()));
    fixed()->map(encoding.features.view(), latent.middle_rows(0, n));
    return latent;
  }
  const SeriesReader<T> read = reader();
  const auto length = [&](Index i) {
    return i < n ? read.length(batch.data.x, batch.row(i)) : offsets_[i - n + 1] - offsets_[i - n];
  };
  const auto load = [&](Index i, Buffer<T>& buffer) -> ConstView<T> {
    if (i >= n) return steps_of(ConstView<T>(prototypes_), i - n);
    Buffer<T> raw, plain;
    const View<T> steps = read.steps(batch.raw(i, raw), batch.data.x, batch.row(i), true,
                                     augmentation.moves() ? plain : buffer);
    if (augmentation.moves())
      augmentation.apply(steps, buffer.shape(steps.rows, steps.cols),
                         batch.random.fork(batch.row(i)).fork(0));
    return buffer.view();
  };
  const List<Index> order = Shard::by_length(0, fixed() != nullptr ? n : latent.rows, length);
  const List<Index> starts = Shard::cut(order, length, encoder_.least_shard());
  encoding.shards.resize(starts.size() - 1);
  parallel_for(encoding.shards.size(), 1, [&](Index s, Index /*end*/) {
    Shard passing;
    (remember ? encoding.shards[s] : passing)
        .forward(encoder_, {order.begin() + starts[s], order.begin() + starts[s + 1]}, channels_, length,
                 load, remember, latent, 0);
  });
  if (fixed() == nullptr) codebook_.points = latent.middle_rows(n, codebook_.size()).copy();
  return latent;
}

/// Clears the rows that a sum in T would hardly feel beside the steepest, so that an encoder can pass them
/// over.
template <class T>
void drop_faint_rows(View<T> slopes) {
  const T floor =
      1000 * std::numeric_limits<T>::epsilon() * kernel::largest(slopes.data, slopes.rows * slopes.cols);
  for (Index i = 0; i < slopes.rows; ++i) {
    if (kernel::largest(slopes.row(i), slopes.cols) < floor) slopes.middle_rows(i, 1).fill(0);
  }
}

template <class T, class Encoder>
LossSums EncodedModel<T, Encoder>::accumulate(const Batch<T>& batch, GradientViews<T> gradients) {
  const Index n = batch.size();
  Encoding encoding;
  Buffer<T> buffer;
  const View<T> latent = encode(batch, gradients.wanted(), encoding),
                slopes = buffer.zeros(latent.rows, latent.cols);
  codebook_.prepare();
  const LossSums sums =
      compete({codebook_,
               batch,
               {codebook_.metric->traits().degree},
               {.samples = latent.middle_rows(0, n),
                .prototype_gradient = fixed() != nullptr ? gradients.of(codebook_.points)
                                                         : slopes.middle_rows(n, codebook_.size()),
                .sample_gradient = slopes.middle_rows(0, n),
                .metric_gradient = gradients.from(first_metric_)}});
  if (!gradients.wanted()) return sums;
  if (encoding.shards.empty()) {
    fixed()->add_gradient(encoding.features.view(), slopes.middle_rows(0, n), gradients);
    return sums;
  }
  drop_faint_rows(slopes.middle_rows(0, n));
  const View<T> steps = gradients.of(prototypes_);  // each prototype is in one shard only
  const GradientList<T> shared = gradients.with_role(Role::encoder);
  run_shards<T>(encoding.shards.size(), shared, [&](Index s, GradientViews<T> own) {
    encoding.shards[s].backward(encoder_, slopes, own, [&](Index i) {
      return i < n || steps.empty() ? View<T>() : steps_of(steps, i - n);
    });
    encoding.shards[s] = {};  // its memory goes back to the thread that has it in its cache
  });
  return sums;
}

template <class T, class Encoder>
void EncodedModel<T, Encoder>::finish() {
  Encoding encoding;
  encode({{Matrix<T>(), {}}, {}, 1}, false, encoding);
  codebook_.prepare();
  codebook_.finish(this->rule());
}

}  // namespace lvq::detail
