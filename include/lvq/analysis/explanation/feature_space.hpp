#pragma once

// A vector model or a CBC as a function of its features. The explanations need nothing of it but its costs,
// their gradients and, if it has any, its prototypes.

#include "lvq/models/cbc/component_model.hpp"
#include "lvq/models/vector/vector_model.hpp"

namespace lvq::detail {

/// The two classes with the least costs, and the prototypes that stand for them; -1 in a CBC.
struct Contest {
  Index winner = 0, rival = 0;
  Index own_prototype = -1, rival_prototype = -1;
  double distance = 0;  ///< to the winning class, in scaled units
  double margin = 0;    ///< (c_2 - c_1) / (c_2 + c_1) of their costs
};

template <class T>
bool has_columns(const Model<T>& model) {
  return dynamic_cast<const VectorModel<T>*>(&model) != nullptr ||
         dynamic_cast<const ComponentModel<T>*>(&model) != nullptr;
}

/// Only to be read: listing them changes nothing.
template <class T>
Parameters<T> parameters_of(const Model<T>& model) {
  return const_cast<Model<T>&>(model).parameters();
}

template <class T>
class FeatureSpace {
 public:
  /// `purpose` names what needs it, for the error.
  FeatureSpace(const Model<T>& fitted, const char* purpose)
      : model(fitted), input(fitted.input()), vectors_(dynamic_cast<const VectorModel<T>*>(&fitted)) {
    require(model.fitted(), "the model is not fitted: call fit first");
    require(has_columns(model), "a model of kind ", model.kind(), " has no ", purpose);
    rule = model.decision().rule(classes());
    for (const Parameter<T>& p : parameters_of(model)) {
      if (p.role == Role::prototypes && landmarks.size() == 0) landmarks = *p.value;
    }
    if (const auto* const cbc = dynamic_cast<const ComponentModel<T>*>(&model)) {
      if (cbc->shapes().component != cbc->shapes().image) landmarks.resize(0, input.features());
      owners = classes_of(model.labels(), model.predict(Samples<T>::of_features(landmarks)), "component");
      return;
    }
    owners = vectors_->prototype_classes();
    starts_ = class_starts(owners);
    if (const std::optional<Geometry> geometry = model.geometry()) smooth = geometry->shape().p == 2;
  }

  bool has_prototypes() const { return vectors_ != nullptr; }
  Index classes() const { return model.labels().size(); }
  /// So many rows of features, or of distances, take a few megabytes.
  Index block() const {
    return std::clamp<Index>((1 << 19) / std::max({input.features(), landmarks.rows(), classes()}), 8, 384);
  }

  /// Throws for samples of the wrong shape, as predict() does.
  void check(const Samples<T>& x) const { model.predict(x.slice(0, std::min<Index>(x.size(), 1))); }
  Matrix<T> features(const Samples<T>& x) const {
    check(x);
    return Mapper<T>(input, x).all();
  }

  /// `visit` also sees each row's distances.
  List<Contest> contests(ConstView<T> z, VisitDistances<T> visit) const {
    List<Contest> all(z.rows);
    const Samples<T> rows = Samples<T>::of_features(z);
    model.visit_distances(rows, [&](Index i, const T* distances, Index winner) {
      const Index rival = next_class(distances, {&winner, 1});
      const double own = rule.cost(winner, distances[winner]), other = rule.cost(rival, distances[rival]);
      all[i] = {winner,
                rival,
                -1,
                -1,
                distances[winner],
                std::max(other - own, 0.0) / std::max(other + own, 1e-100)};
      visit(i, distances, winner);
    });
    if (vectors_ == nullptr) return all;
    const Matrix<T> distances = landmarks.rows() > classes() ? vectors_->distances(rows) : Matrix<T>();
    for (Index i = 0; i < z.rows; ++i) {
      const auto nearest = [&](Index c) {
        return distances.size() == 0
                   ? c
                   : starts_[c] + kernel::argmin(&distances(i, starts_[c]), starts_[c + 1] - starts_[c]);
      };
      all[i].own_prototype = nearest(all[i].winner);
      all[i].rival_prototype = nearest(all[i].rival);
    }
    return all;
  }
  List<Contest> contests(ConstView<T> z) const {
    return contests(z, [](Index /*i*/, const T* /*distances*/, Index /*c*/) {});
  }

  /// The class with the least cost but for those taken.
  Index next_class(const T* distances, std::span<const Index> taken) const {
    Index best = -1;
    double least = infinity;
    for (Index c = 0; c < classes(); ++c) {
      const double cost = rule.cost(c, distances[c]);
      if ((best >= 0 && cost >= least) || std::find(taken.begin(), taken.end(), c) != taken.end()) continue;
      best = c;
      least = cost;
    }
    return best;
  }

  /// The gradient of each row's lead, cost(rival) - cost(winner), for the classes that are given.
  Matrix<T> slopes(ConstView<T> z, const List<Contest>& pairs, List<double>& leads) const {
    leads.resize(z.rows);
    return model.cost_gradient(Samples<T>::of_features(z), [&](Index i, const T* costs, T* weights) {
      leads[i] = costs[pairs[i].rival] - costs[pairs[i].winner];
      weights[pairs[i].rival] = 1;
      weights[pairs[i].winner] = -1;
    });
  }

  /// Neutral ground: halfway between the two prototypes, and for a CBC the mean row.
  Matrix<T> midpoints(const List<Contest>& pairs) const {
    Matrix<T> points(pairs.size(), input.features());
    View<T>(points).fill(0);
    for (Index i = 0; i < pairs.size() && vectors_ != nullptr; ++i) {
      for (const Index k : {pairs[i].own_prototype, pairs[i].rival_prototype})
        kernel::add_scaled(&points(i, 0), T{0.5}, &landmarks(k, 0), points.cols());
    }
    return points;
  }

  const Model<T>& model;
  const InputMap<T>& input;
  Decision::Rule rule;
  /// The prototypes, or a CBC's components unless those are patches.
  Matrix<T> landmarks;
  List<Index> owners;  ///< their classes; a component's is the one that the model predicts for it
  bool smooth = true;  ///< the distances have no corners

 private:
  const VectorModel<T>* vectors_;
  List<Index> starts_;
};

}  // namespace lvq::detail
