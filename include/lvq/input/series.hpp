#pragma once

// What happens to one series or spectrum on its way to an encoder.

#include <cmath>

#include "lvq/input/mapper.hpp"

namespace lvq::detail {

/// Z-scores the entries of one sample; constant ones become 0.
template <class T>
void standardise_entries(T* values, Index count) {
  const double mean = std::accumulate(values, values + count, 0.0) / static_cast<double>(count);
  double variance = 0;
  for (Index j = 0; j < count; ++j)
    variance += (values[j] - mean) * (values[j] - mean) / static_cast<double>(count);
  const double factor = variance > 1e-30 * mean * mean ? 1 / std::sqrt(variance) : 0;
  for (Index j = 0; j < count; ++j) values[j] = static_cast<T>((values[j] - mean) * factor);
}

/// Bridges each gap of a channel by a straight line, or at an end by the nearest value. A channel without any
/// value takes `empty`.
template <class T>
void bridge_gaps(View<T> steps, Index channel, T empty) {
  for (Index t = 0, before = -1; t <= steps.rows; ++t) {
    if (t < steps.rows && !is_finite(steps(t, channel))) continue;
    const T first = before >= 0 ? steps(before, channel) : (t < steps.rows ? steps(t, channel) : empty);
    const T last = t < steps.rows ? steps(t, channel) : first;
    for (Index s = before + 1; s < t; ++s)
      steps(s, channel) = first + (last - first) * static_cast<T>(s - before) / static_cast<T>(t - before);
    before = t;
  }
}

/// Writes the series at the times first, first + pace, ... to the rows of `out`, by linear interpolation.
/// Beyond its ends it keeps their values.
template <class T>
void interpolate(std::type_identity_t<ConstView<T>> series, double first, double pace, View<T> out) {
  for (Index t = 0; t < out.rows; ++t) {
    const double at =
        std::clamp(first + pace * static_cast<double>(t), 0.0, static_cast<double>(series.rows - 1));
    const auto step = static_cast<Index>(at);
    const T *before = series.row(step), *after = series.row(std::min(step + 1, series.rows - 1));
    const auto share = static_cast<T>(at - static_cast<double>(step));
    for (Index c = 0; c < out.cols; ++c) out(t, c) = before[c] + share * (after[c] - before[c]);
  }
}

/// Stretches or shrinks a series in time to the rows of `out`.
template <class T>
void resample(std::type_identity_t<ConstView<T>> series, View<T> out) {
  const auto last = static_cast<double>(series.rows - 1);
  if (out.rows == 1) return interpolate(series, last / 2, 0, out);
  interpolate(series, 0, last / static_cast<double>(out.rows - 1), out);
}

/// Reads samples, be they sequences or rows, as steps: gaps bridged, standardised if need be, and scaled.
template <class T>
struct SeriesReader {
  const InputMap<T>& input;  ///< of the channels; it may be empty while nothing is scaled
  Index channels;
  bool gaps, standardise;

  Index length(const Samples<T>& x, Index i) const { return x.length(i) * x.cols() / channels; }

  /// Sample i, in the user's units unless `scaled`. Throws DataError for an unusable entry.
  View<T> steps(const Samples<T>& x, Index i, bool scaled, Buffer<T>& buffer) const {
    Buffer<T> row(1, x.cols());
    return steps(row_of(x, i, row.data()), x, i, scaled, buffer);
  }

  /// Likewise, from entries that stand for that sample, such as an augmented image's.
  View<T> steps(ConstView<T> sample, const Samples<T>& x, Index i, bool scaled, Buffer<T>& buffer) const {
    const Index entries = sample.rows * sample.cols;
    const View<T> out = buffer.shape(entries / channels, channels);
    std::copy_n(sample.data, entries, out.data);
    if (!is_finite(kernel::squared_norm(out.data, entries))) bridge(x, i, out);
    if (standardise) standardise_entries(out.data, entries);
    if (!scaled) return out;
    const T *center = input.center().data(), *factor = input.factor().data();
    for (Index t = 0; t < out.rows; ++t) {
      for (Index c = 0; c < channels; ++c) out(t, c) = (out(t, c) - center[c]) * factor[c];
    }
    require<DataError>(is_finite(kernel::squared_norm(out.data, entries)), "sample ", x.source(i),
                       " holds values too large for the model's scalar type");
    return out;
  }

  Sequences<T> all(const Samples<T>& x, bool scaled) const {
    Sequences<T> sequences;
    Buffer<T> buffer;
    for (Index i = 0; i < x.size(); ++i) sequences.push_back(ConstView<T>(steps(x, i, scaled, buffer)));
    return sequences;
  }

 private:
  void bridge(const Samples<T>& x, Index i, View<T> out) const {
    for (Index j = 0; j < out.rows * channels; ++j) {
      if (is_finite(out.data[j])) continue;
      require_usable(x, i, j, out.data[j], gaps);
      require<DataError>(level_of(out.data[j]) < 0, place_of(x, i, j),
                         " is a category, but a series holds numbers");
    }
    for (Index c = 0; c < channels; ++c) bridge_gaps(out, c, input.columns() > 0 ? input.fill(c) : 0);
  }
};

}  // namespace lvq::detail
