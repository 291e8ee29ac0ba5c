#pragma once

#include "lvq/models/cbc/reasoning.hpp"
#include "lvq/models/model.hpp"

namespace lvq {

/// The reasoning and the place that gave one sample its possibility of one class.
template <class T>
struct ReasoningMatch {
  Index row = 0;            ///< in the ReasoningTables
  Index top = 0, left = 0;  ///< of the window among the pooled detections
  RowVector<T> detections;  ///< inside the window, in the order of the tables' columns
};

/// Any CBC, whatever its policies.
template <class T>
class ComponentModel : public Model<T> {
 public:
  /// Each class's hypothesis probability, a column per class. A row need not sum to 1.
  Matrix<T> possibilities(const Samples<T>& x) const {
    Matrix<T> p(x.size(), this->labels().size());
    this->visit_distances(x, [&](Index i, const T* distances, Index /*predicted*/) {
      for (Index c = 0; c < p.cols(); ++c) p(i, c) = 1 - distances[c];
    });
    return p;
  }

  /// The possibilities times the classes' priors, equal by default, normalised to sum to 1.
  Matrix<T> probabilities(const Samples<T>& x, const List<double>& class_priors = {}) const {
    Matrix<T> p = possibilities(x).cwiseMax(static_cast<T>(1e-12));
    require(class_priors.empty() || class_priors.size() == p.cols(), "there are ", p.cols(), " classes but ",
            class_priors.size(), " priors");
    for (Index c = 0; c < class_priors.size(); ++c) {
      require(class_priors[c] > 0 && detail::is_finite(class_priors[c]),
              "class priors must be > 0 and finite");
      p.col(c) *= static_cast<T>(class_priors[c]);
    }
    for (Index i = 0; i < p.rows(); ++i) p.row(i) /= p.row(i).sum();
    return p;
  }

  /// The highest possibility less the second highest.
  std::vector<T> gaps(const Samples<T>& x) const {
    std::vector<T> result(static_cast<std::size_t>(x.size()));
    this->visit_distances(x, [&](Index i, const T* distances, Index /*predicted*/) {
      const auto [first, second] = detail::two_least(distances, this->labels().size());
      result.data()[i] = static_cast<T>(second - first);
    });
    return result;
  }

  virtual const CbcShapes& shapes() const = 0;
  /// Images of shapes().component in the user's units: row component * versions + version.
  virtual Matrix<T> components() const = 0;
  virtual ReasoningTables<T> reasoning() const = 0;
  /// For each sample, an image of shapes().detections(): the probability of each component at each place.
  virtual Matrix<T> detection_maps(const Samples<T>& x) const = 0;
  /// For the one sample in x.
  virtual ReasoningMatch<T> match(const Samples<T>& x, int label) const = 0;
};

}  // namespace lvq
