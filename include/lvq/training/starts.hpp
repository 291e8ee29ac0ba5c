#pragma once

#include "lvq/dissimilarity/concept.hpp"
#include "lvq/linalg/kmeans.hpp"
#include "lvq/training/training_set.hpp"

namespace lvq {

/// Where each class's prototypes start.
enum class Start {
  kmeans,       ///< at the centres of k-means; for one prototype, that is the class mean
  class_means,  ///< at the class mean
  samples,      ///< on random samples
};

inline std::vector<std::string> names_of(Start /*choice*/) { return {"kmeans", "class-means", "samples"}; }

namespace detail {

/// How many prototypes each class has, as each prototype's class.
inline List<Index> prototype_classes(const List<int>& labels, Index per_class,
                                     const std::map<int, int>& counts, Index samples) {
  for (const auto& entry : counts) {
    require(find_class(labels, entry.first) >= 0, "`prototype_counts` names the label ", entry.first,
            ", which is not one of the classes");
  }
  const Index most = std::max<Index>(10'000, 4 * samples);
  List<Index> classes;
  for (Index c = 0; c < labels.size(); ++c) {
    const Index count = counts.contains(labels[c]) ? counts.at(labels[c]) : per_class;
    require(count >= 1, "class ", labels[c], " needs a prototype");
    require(count <= most - classes.size(), "`prototypes_per_class` is too large: ", samples,
            " samples take at most ", most, " prototypes in all");
    classes.insert(classes.end(), static_cast<std::size_t>(count), c);
  }
  return classes;
}

/// The scaled training samples of each class, from which prototypes and metrics start.
template <class T>
class Starter {
 public:
  Starter(const TrainingSet<T>& data, Index classes, Random random)
      : data_(data), groups_(group_by_class(data.classes, classes)), random_(random) {}

  /// A row for each entry of `classes`, which ascends.
  Matrix<T> prototypes(const List<Index>& classes, Start start) const {
    const List<Index> starts = class_starts(classes);
    Matrix<T> all(classes.size(), data_.features());
    parallel_for(starts.size() - 1, 1, [&](Index i, Index /*end*/) {
      const Index count = starts[i + 1] - starts[i];
      all.middleRows(starts[i], count) = of_class(classes[starts[i]], count, start);
    });
    return all;
  }

  Matrix<T> of_class(Index c, Index count, Start start) const {
    const List<Index>& group = groups_[c];
    Random random = random_.fork(c);
    Matrix<T> chosen;
    if (start == Start::samples) {
      chosen = data_.sample(random.sample(group, count), count, random);
    } else if (start == Start::kmeans && count > 1) {
      const Matrix<T> points = data_.sample(group, std::max<Index>(2048, 32 * count), random);
      chosen = kmeans(points, std::min(count, group.size()), random);
    } else {
      chosen = mean_of(group);
    }
    // Those left over repeat the others, nudged apart so that each can win.
    Matrix<T> all = random.normal<T>(chosen.rows() < count ? count : 0, chosen.cols());
    if (chosen.rows() == count) return chosen;
    const auto nudge =
        static_cast<T>(data_.is_scaled() ? 0.01 : 1e-3 * kernel::largest(chosen.data(), chosen.size()));
    for (Index k = 0; k < count; ++k) {
      kernel::scale(&all(k, 0), k < chosen.rows() ? 0 : nudge, &all(k, 0), all.cols());
      kernel::add_scaled(&all(k, 0), T{1}, &chosen(k % chosen.rows(), 0), all.cols());
    }
    return all;
  }

  /// Starts the metric, offering it each prototype's share of its class.
  template <class D>
  void start_metric(D& metric, ConstView<T> prototypes, const List<Index>& classes,
                    bool neutral = false) const {
    constexpr Index most = 1024;
    const List<Index> starts = class_starts(classes);
    List<List<Index>> shares(prototypes.rows);
    List<std::once_flag> shared(groups_.size());
    const auto members = [&](Index k) {
      const Index c = classes[k];
      std::call_once(shared[c], [&] {
        share_out(c, prototypes.middle_rows(starts[c], starts[c + 1] - starts[c]), &shares[starts[c]]);
      });
      Random random = random_.fork(-2).fork(k);
      return data_.sample(shares[k], most, random);
    };
    const auto samples = [&] {
      Random random = random_.fork(-3);
      return data_.sample(indices(data_.size()), 4 * most, random);
    };
    metric.start(MetricStart<T>{prototypes, members, samples, random_.fork(-1), neutral});
  }

 private:
  Matrix<T> mean_of(const List<Index>& rows) const {
    Matrix<T> mean = Matrix<T>::Zero(1, data_.features()), row = mean;
    for (Index i = 0; i < rows.size(); ++i) {
      data_.load(rows[i], row.data(), rows[std::min(i + 2, rows.size() - 1)]);
      kernel::add_difference(mean.data(), 1 / static_cast<T>(i + 1), row.data(), mean.data(), mean.cols());
    }
    return mean;
  }

  void share_out(Index c, ConstView<T> prototypes, List<Index>* shares) const {
    Random random = random_.fork(-4).fork(c);
    const List<Index> rows = random.sample(groups_[c], 512 * (prototypes.rows + 1));
    if (prototypes.rows == 1) {
      shares[0] = rows;
      return;
    }
    PointSet<T> points;
    points.assign(prototypes);
    const Matrix<T> sample = data_.sample(rows, rows.size(), random);
    const List<Index> owners = points.nearest(sample, prototypes);
    for (Index i = 0; i < rows.size(); ++i) shares[owners[i]].push_back(rows[i]);
  }

  const TrainingSet<T>& data_;
  List<List<Index>> groups_;
  Random random_;
};

}  // namespace detail
}  // namespace lvq
