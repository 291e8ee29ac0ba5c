#pragma once

// How RecLVQ starts: its input map, its sizes, its prototypes and its metric.

#include "lvq/models/reclvq/encoded_model.hpp"
#include "lvq/models/reclvq/filter_start.hpp"
#include "lvq/models/reclvq/harmless_augmentation.hpp"
#include "lvq/models/reclvq/prototype_starts.hpp"

namespace lvq::detail {

template <class T, class Encoder>
void EncodedModel<T, Encoder>::fit_input(const LabelledRows<T>& rows, const InputOptions& options) {
  const ImageShape& image = options.image;
  channels_ = plan().channels.value_or(rows.x.ragged() ? rows.x.cols()
                                                       : (image.empty() ? 1 : image.width * image.channels));
  check_shape(rows.x);
  this->state.input = {};
  Index entries = 0;
  for (Index i = 0; i < rows.size(); ++i) entries += rows.x.length(i) * rows.x.cols();
  // A few million entries tell a channel's scale.
  const List<Index> some = spread_rows(rows.size(), std::max<Index>(4096, (rows.size() << 22) / entries));
  const Sequences<T> sequences = reader().all(rows.x.select(some), false);
  this->state.input = InputFitter<T>::fit(
      sequences.steps(), {},
      {.scaling = options.scaling, .for_pixels = Scaling::per_column, .gaps = options.gaps, .table = false});
}

template <class T, class Encoder>
void EncodedModel<T, Encoder>::configure(const TrainingSet<T>& data) {
  const Plan given = plan();
  List<Index> lengths;
  for (Index i = 0; i < data.size(); ++i) lengths.push_back(reader().length(data.x, i));
  const auto [shortest, longest] = std::minmax_element(lengths.begin(), lengths.end());
  architecture_ = Encoder::resolved(
      given.encoder, {data.size(), this->labels().size(), *shortest, median_of(lengths), *longest});
  lay_out(detail::prototype_classes(this->labels(), given.per_class, given.counts, data.size()),
          {make_metric()});
  require(given.lengths.size() <= 1 || std::ssize(given.lengths) == codebook_.size(),
          "`prototype_lengths` needs 1 or ", codebook_.size(), " entries, but has ", given.lengths.size());
  require(given.lengths.empty() || fixed() == nullptr,
          "`prototype_lengths` does not apply to fixed filters, whose prototypes are latent vectors");
  offsets_ = {0, codebook_.size() * *longest};  // an upper bound, until the start
}

/// The convolution's prototypes start on training series, since a mean of series that are not aligned has
/// none of their shapes. The metric starts from the latent vectors of some of each class's samples.
template <class T, class Encoder>
void EncodedModel<T, Encoder>::start(const TrainingSet<T>& data, Random random, bool /*weighs_classes*/) {
  const Plan given = plan();
  const auto series = [&](const List<Index>& rows) { return reader().all(data.x.select(rows), true); };
  augmentation_ = {};
  if (fixed() != nullptr) return start_fixed(data, reader().all(data.x, true), random);
  if constexpr (requires { encoder_.start(random); }) encoder_.start(random.fork(1));
  const Index classes = this->labels().size();
  const List<List<Index>> groups = group_by_class(data.classes, classes);
  set_prototypes(
      start_sequences<T>(series, groups, codebook_.classes(), given.lengths, given.start, random.fork(0)));
  Random own = random.fork(2);
  List<Index> rows;
  for (const List<Index>& group : groups) {
    for (const Index i : own.sample(group, 64)) rows.push_back(i);
  }
  encoder_.prepare();
  Encoding encoding;
  const Matrix<T> vectors = encode({data, rows, 1}, false, encoding).middle_rows(0, rows.size()).copy();
  const TrainingSet<T> latent(vectors, select_rows(data.classes, rows));
  const Starter<T> starter(latent, classes, own);
  const bool convolution = is_kind(architecture_, EncoderKind::convolution);
  if (convolution && given.start == Start::kmeans) {
    const List<Index> chosen =
        nearest_members<T>(starter.prototypes(codebook_.classes(), given.start), codebook_.classes(), vectors,
                           group_by_class(latent.classes, classes));
    const Sequences<T> nearest = series(select_rows(rows, chosen));
    Sequences<T> first;
    for (Index k = 0; k < chosen.size(); ++k) {
      const ConstView<T> steps = nearest.steps(k);
      first.push_back(resampled(steps, prototype_length(given.lengths, k, steps.rows)));
    }
    set_prototypes(first);
    encode({data, {}, 1}, false, encoding);
  }
  starter.start_metric(*codebook_.metric, codebook_.points, codebook_.classes());
  if (convolution) augmentation_ = harmless_augmentation<T>(data, series, classes, random.fork(3));
}

/// Held-out latent vectors show how a class spreads, where those that the map has seen all lie on its corner.
/// But they lean towards the other classes, so each class is moved back onto that.
template <class T, class Encoder>
void EncodedModel<T, Encoder>::start_fixed(const TrainingSet<T>& data, const Sequences<T>& series,
                                           Random random) {
  FilterStart<T> found = FilterStarter<T>::run(*fixed(), data, series, random.fork(1));
  const LabelledRows<T> first = data.select(found.rows);
  const Index classes = this->labels().size();
  const List<List<Index>> groups = group_by_class(first.classes, classes);
  Matrix<T> centred = found.latent;
  for (Index c = 0; c < classes; ++c) {
    List<T> shift(classes, 0);
    shift[c] = 1;
    for (const Index i : groups[c])
      kernel::add_scaled(shift.data(), -1 / static_cast<T>(groups[c].size()), &centred(i, 0), classes);
    for (const Index i : groups[c]) kernel::add_scaled(&centred(i, 0), T{1}, shift.data(), classes);
  }
  const TrainingSet<T> latent(std::move(centred), first.classes);
  const Starter<T> starter(latent, classes, random.fork(2));
  codebook_.points = starter.prototypes(codebook_.classes(), plan().start);
  starter.start_metric(*codebook_.metric, codebook_.points, codebook_.classes());
  set_prototypes(select_rows(
      series, select_rows(found.rows,
                          nearest_members<T>(codebook_.points, codebook_.classes(), found.latent, groups))));

  if (found.rows.size() == data.size()) solved_.features = std::move(found.features);
  if (found.held_out.empty()) return;
  const List<Index> judged =
      select_rows(found.held_out, spread_rows(found.held_out.size(), HeldOut::most_rows(classes)));
  const Matrix<T> vectors = select_rows(found.latent, judged);
  codebook_.project(with_gradients(parameters()));
  codebook_.prepare();
  Buffer<T> memory, least(1, classes);
  const Block<T> block = codebook_.block(vectors, memory);
  codebook_.measure(block);
  solved_.held_out = {Matrix<double>(judged.size(), classes), select_rows(first.classes, judged), {}};
  for (Index i = 0; i < judged.size(); ++i) {
    codebook_.class_distances(block.distances.row(i), least.data());
    std::copy_n(least.data(), classes, &solved_.held_out.distances(i, 0));
    solved_.held_out.weights.push_back(first.weight(judged[i]));
  }
}

/// The prototypes keep their lengths.
template <class T, class Encoder>
void EncodedModel<T, Encoder>::restart_class(const TrainingSet<T>& data, Index c, Random random) {
  const auto [first, end] = codebook_.range(c);
  const List<Index> members =
      random.sample(group_by_class(data.classes, this->labels().size())[c], end - first);
  Buffer<T> buffer;
  for (Index k = first; k < end; ++k)
    resample(reader().steps(data.x, members[(k - first) % members.size()], true, buffer),
             steps_of(View<T>(prototypes_), k));
}

}  // namespace lvq::detail
