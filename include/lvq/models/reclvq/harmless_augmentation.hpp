#pragma once

// How much augmentation a set of series can bear. Stretching ruins classes that differ in pitch or in a fine
// periodic structure, sliding those that differ in where something happens, and a gain those that differ in
// size. A few fixed filters find that out in milliseconds: their held-out error rises when each series has
// been changed in that way.

#include "lvq/models/reclvq/filter_start.hpp"
#include "lvq/models/reclvq/prototype_starts.hpp"

namespace lvq::detail {

/// For each kind, a tenth, a thirtieth or none.
template <class T>
SeriesAugmentation harmless_augmentation(const LabelledRows<T>& data, ReadSeries<T> read, Index classes,
                                         Random random) {
  constexpr Index most_classes = 64, most_rows = 256;
  const List<List<Index>> groups = group_by_class(data.classes, classes);
  const List<Index> judged = random.sample(indices(classes), most_classes);
  List<Index> rows, own_classes;
  for (Index c = 0; c < judged.size(); ++c) {
    for (const Index i : random.sample(groups[judged[c]], most_rows / judged.size())) rows.push_back(i);
    own_classes.insert(own_classes.end(), static_cast<std::size_t>(rows.size() - own_classes.size()), c);
  }
  const LabelledRows<T> some = {data.x.select(rows), own_classes};
  const Sequences<T> series = read(rows);
  const auto error_under = [&](const SeriesAugmentation& augmentation) {
    Sequences<T> changed;
    Buffer<T> buffer;
    for (Index i = 0; i < rows.size(); ++i) {
      augmentation.apply(series.steps(i), buffer.shape(series.length(i), series.channels()),
                         random.fork(rows[i]));
      changed.push_back(ConstView<T>(buffer.view()));
    }
    FilterEncoder<T> probe;
    probe.configure({.filters = 640, .span = median_length(series)}, series.channels(), judged.size());
    return FilterStarter<T>::validate(probe, some, changed, random.fork(-1)).error;
  };
  const double plain = error_under({});
  SeriesAugmentation found;
  for (const auto kind :
       {&SeriesAugmentation::stretch, &SeriesAugmentation::slide, &SeriesAugmentation::gain}) {
    found.*kind = 0;
    for (const double amount : {0.1, 0.03}) {
      SeriesAugmentation alone;
      alone.*kind = amount;
      if (error_under(alone) > plain + 0.1) continue;
      found.*kind = amount;
      break;
    }
  }
  return found;
}

}  // namespace lvq::detail
