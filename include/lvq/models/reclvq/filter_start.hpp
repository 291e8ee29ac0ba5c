#pragma once

// The start of fixed filters, in closed form. Each feature gets a relevance, and the map is the ridge
// regression from the features to the corners of a simplex, one for each class: a metric under which each
// class gathers at its prototype. A large set is dealt into blocks whose maps are averaged, so the time grows
// linearly.

#include "lvq/layers/filter_encoder.hpp"
#include "lvq/linalg/ridge.hpp"
#include "lvq/training/groups.hpp"
#include "lvq/training/splits.hpp"
#include "lvq/training/training_set.hpp"

namespace lvq::detail {

/// The first of that many folds, until they hold out enough rows. Groups and twins stay together, and a class
/// with one group only is never held out.
template <class T>
List<Split> first_folds(const LabelledRows<T>& data, Index classes, Index folds, Index enough,
                        Random random) {
  const List<Index> fold_of =
      deal_folds(data.classes, grouping_of(data.x, row_hashes(data.x, true)).of_row, folds, random);
  List<Split> splits;
  for (Index f = 0, held = 0; f < folds && held < enough; ++f) {
    List<Index> trained(classes, 0);
    for (Index i = 0; i < data.size(); ++i) trained[data.classes[i]] += fold_of[i] != f ? 1 : 0;
    Split split;
    for (Index i = 0; i < data.size(); ++i)
      (fold_of[i] == f && trained[data.classes[i]] != 0 ? split.held_out : split.training).push_back(i);
    held += split.held_out.size();
    if (!split.held_out.empty()) splits.push_back(std::move(split));
  }
  return splits;
}

/// Of the first block, which has some of each class.
template <class T>
struct FilterStart {
  List<Index> rows = {};
  Matrix<T> features = {};
  /// The latent vector of each row. For those at the positions `held_out`, it is from a map that has not seen
  /// them.
  Matrix<T> latent = {};
  List<Index> held_out = {};
  double penalty = 0.01;  ///< the ridge's
  double error = 0;       ///< the mean squared distance of the held-out vectors from their corners
};

template <class T>
class FilterStarter {
 public:
  /// `series` are the scaled training series.
  static FilterStart<T> run(FilterEncoder<T>& encoder, const LabelledRows<T>& data,
                            const Sequences<T>& series, Random random, Index block_rows = 4096) {
    const List<List<Index>> blocks = deal(data.classes, ceil_div(data.size(), block_rows), random.fork(0));
    FilterStart<T> found =
        validate(encoder, data.select(blocks[0]), select_rows(series, blocks[0]), random.fork(1));
    found.rows = blocks[0];
    Matrix<T> later;
    for (Index b = 0; b < blocks.size(); ++b) {
      later.resize(b > 0 ? blocks[b].size() : 0, encoder.features());
      parallel_for(later.rows(), 1, [&](Index i, Index /*end*/) {
        encoder.measure(series.steps(blocks[b][i]), &later(i, 0));
      });
      const FilterStarter block(encoder, data.select(blocks[b]), b == 0 ? found.features : later);
      const List<Index> all = indices(blocks[b].size());
      const Ridge<T> ridge = block.ridge_for(all);
      const auto [map, bias] = ridge.map(ridge.solve(all, block.corners_, block.weights_, found.penalty));
      encoder.add_map(map, bias, 1 / static_cast<T>(blocks.size()));
    }
    for (Index i = 0; i < found.rows.size(); ++i) {
      if (std::binary_search(found.held_out.begin(), found.held_out.end(), i)) continue;
      encoder.map(ConstView<T>(found.features).middle_rows(i, 1), View<T>(found.latent).middle_rows(i, 1));
    }
    return found;
  }

  /// Draws the filters, and on inner folds raises the penalty while the error falls, as it does where labels
  /// are noisy.
  static FilterStart<T> validate(FilterEncoder<T>& encoder, const LabelledRows<T>& data,
                                 const Sequences<T>& series, Random random) {
    FilterStart<T> found = {.features = encoder.start(series, random.fork(0))};
    const FilterStarter block(encoder, data, found.features);
    const List<Split> splits = first_folds(data, encoder.latent_size(), 5, 500, random.fork(1));
    List<Ridge<T>> ridges;
    for (const Split& split : splits) {
      ridges.push_back(block.ridge_for(split.training));
      found.held_out.insert(found.held_out.end(), split.held_out.begin(), split.held_out.end());
    }
    std::sort(found.held_out.begin(), found.held_out.end());
    found.latent.setZero(data.size(), encoder.latent_size());
    Matrix<T> latent = found.latent;
    for (double penalty = found.penalty; penalty < 50 && !splits.empty(); penalty *= 5) {
      double error = 0;
      for (Index f = 0; f < splits.size(); ++f)
        error += block.hold_out(ridges[f], splits[f], penalty, latent) /
                 static_cast<double>(found.held_out.size());
      if (penalty > found.penalty && error > 0.99 * found.error) break;
      found.latent = latent;
      found.penalty = penalty;
      found.error = error;
    }
    return found;
  }

 private:
  FilterStarter(const FilterEncoder<T>& encoder, const LabelledRows<T>& data, const Matrix<T>& features)
      : encoder_(encoder),
        z_(features),
        classes_(data.classes),
        corners_(Matrix<double>::Zero(data.size(), encoder.latent_size())) {
    for (Index i = 0; i < data.size(); ++i) {
      corners_(i, data.classes[i]) = 1;
      weights_.push_back(data.weight(i));
    }
  }

  /// Writes the held-out rows' latent vectors, and returns their weighted squared error.
  double hold_out(const Ridge<T>& ridge, const Split& split, double penalty, Matrix<T>& latent) const {
    const Matrix<double> found = ridge.predict(split.held_out, split.training,
                                               ridge.solve(split.training, corners_, weights_, penalty));
    double error = 0;
    for (Index i = 0; i < found.rows(); ++i) {
      const Index row = split.held_out[i];
      error += weights_[row] * kernel::squared_distance(&found(i, 0), &corners_(row, 0), found.cols());
      for (Index c = 0; c < found.cols(); ++c) latent(row, c) = static_cast<T>(found(i, c));
    }
    return error;
  }

  /// For each feature, the share of its variance among those rows that lies between the classes.
  List<T> shares_between(const List<Index>& rows) const {
    const Index count = z_.cols();
    const auto n = static_cast<T>(rows.size());
    List<T> between(count, 0), total(count, 0);
    const auto add_squares = [&](List<T>& sum, T factor) {
      kernel::multiply_entries(sum.data(), sum.data(), sum.data(), count);
      kernel::add_scaled(between.data(), factor, sum.data(), count);
    };
    for (const List<Index>& members : group_by_class(select_rows(classes_, rows), corners_.cols())) {
      List<T> sum(count, 0);
      for (const Index i : members) kernel::add_scaled(sum.data(), T{1}, &z_(rows[i], 0), count);
      kernel::add_scaled(total.data(), T{1}, sum.data(), count);
      add_squares(sum, 1 / (static_cast<T>(members.size()) * n));
    }
    add_squares(total, -1 / (n * n));
    return between;
  }

  /// A feature's relevance is (r + mean r)^2, for that share r beyond chance. It is noisy, so two thirds of
  /// it come from the like features of its bank. Those of a part of the series are noise unless the series
  /// are aligned, and count less.
  Ridge<T> ridge_for(const List<Index>& rows) const {
    constexpr Index alike = kernel::FilterBank<T>::filters;
    List<T> r = shares_between(rows);
    const T chance = static_cast<T>(corners_.cols() - 1) / static_cast<T>(rows.size() - 1);
    for (Index first = 0; first < r.size(); first += alike) {
      const T usual = std::accumulate(&r[first], &r[first] + alike, T{0}) / alike;
      for (Index j = first; j < first + alike; ++j) r[j] = std::max<T>(0, (r[j] + 2 * usual) / 3 - chance);
    }
    const T mean =
        std::accumulate(r.begin(), r.end(), T{0}) / static_cast<T>(r.size()) + static_cast<T>(1e-4);
    for (Index j = 0; j < r.size(); ++j)
      r[j] = (r[j] + mean) * (r[j] + mean) * (encoder_.is_local(j) ? T{0.25} : 1);
    kernel::scale(r.data(), 1 / std::accumulate(r.begin(), r.end(), T{0}), r.data(), r.size());
    return {z_, std::move(r)};
  }

  /// A class that is too small to reach every block is in all of them, whole.
  static List<List<Index>> deal(const List<Index>& classes, Index count, Random random) {
    const List<Index> block_of = deal_folds(classes, {}, count, random);
    List<Index> sizes(*std::max_element(classes.begin(), classes.end()) + 1, 0);
    for (const Index c : classes) ++sizes[c];
    List<List<Index>> blocks(count);
    for (Index i = 0; i < classes.size(); ++i) {
      for (Index b = 0; b < count; ++b) {
        if (b == block_of[i] || sizes[classes[i]] < count) blocks[b].push_back(i);
      }
    }
    return blocks;
  }

  const FilterEncoder<T>& encoder_;
  const Matrix<T>& z_;
  List<Index> classes_;
  Matrix<double> corners_;
  List<double> weights_;
};

}  // namespace lvq::detail
