#pragma once

// The checks that the library's own models and policies pass, for yours. Each returns if all is well, and
// otherwise throws lvq::Error with what failed, so it fits any test framework.
//
//     lvq::check::dissimilarity<MyDistance<double>>();
//     lvq::check::squashing(MySquashing{});
//     lvq::check::layer(MyLayer{});

#include "lvq/analysis/geometry.hpp"
#include "lvq/checks/gradients.hpp"
#include "lvq/dissimilarity/squared_euclidean.hpp"
#include "lvq/models/classifier.hpp"

namespace lvq {
namespace detail {

/// Three overlapping classes.
inline std::pair<Matrix<double>, std::vector<int>> check_data(Index rows, Index features) {
  Random random(1);
  const Matrix<double> centres = 0.6 * random.normal<double>(3, features);
  std::pair<Matrix<double>, std::vector<int>> data = {random.normal<double>(rows, features), {}};
  for (Index i = 0; i < rows; ++i) {
    data.first.row(i) += centres.row(i % 3);
    data.second.push_back(static_cast<int>(i % 3));
  }
  return data;
}

}  // namespace detail

namespace check {

/// That a vector model's distances and winners are those of the plain formula that its shape() describes.
template <class T>
void shape(const PrototypeModel<T>& model, const std::type_identity_t<Samples<T>>& x) {
  const detail::Geometry geometry = detail::geometry_of(model, "shape");
  const Matrix<double> lengths = detail::plain_lengths(*geometry.metric, detail::features_of(model, x));
  const Matrix<T> distances = model.distances(x);
  const List<Index> winners = model.winners(x);
  const double unit = geometry.metric->power(model.input().unit()),
               tolerance =
                   100 * std::numeric_limits<T>::epsilon() * std::max<double>(1, distances.maxCoeff());
  for (Index i = 0; i < lengths.rows(); ++i) {
    for (Index k = 0; k < lengths.cols(); ++k) {
      const double plain = unit * geometry.metric->power(lengths(i, k));
      require<Error>(std::abs(distances(i, k) - plain) <= tolerance, "a distance is ", distances(i, k),
                     ", but the formula of the shape gives ", plain);
      require<Error>(
          geometry.cost(winners[i], lengths(i, winners[i])) <= (1 + 1e-12) * geometry.cost(k, lengths(i, k)),
          "the winner of sample ", i, " is not its nearest prototype");
    }
  }
}

/// Fits copies of any model, and checks what every model promises. In double, that includes its gradients.
template <class T>
void model(const Model<T>& unfitted, const std::type_identity_t<Samples<T>>& x, const Labels& y,
           FitOptions options = {.epochs = 3, .pull = 1, .calibrate = false}) {
  const std::unique_ptr<Model<T>> alone = unfitted.clone(), fitted = unfitted.clone(),
                                  loaded = unfitted.clone();
  fitted->fit(x, y, options);
  options.threads = 1;
  alone->fit(x, y, options);
  const Matrix<T> costs = fitted->costs(x);
  require<Error>(alone->costs(x) == costs, "the same seed gives another model on another number of threads");
  loaded->from_record(fitted->to_record());
  require<Error>(loaded->costs(x) == costs, "the model computes other costs after saving and loading");
  const List<int> predicted = fitted->predict(x);
  for (Index i = 0; i < x.size(); ++i) {
    require<Error>(kernel::least(&costs(i, 0), costs.cols()) >= 0, "sample ", i, " has a negative cost");
    require<Error>(fitted->labels()[kernel::argmin(&costs(i, 0), costs.cols())] == predicted[i],
                   "the prediction for sample ", i, " is not the class with the least cost");
    require<Error>(i % 8 != 1 || fitted->predict(x.slice(i, 1))[0] == predicted[i], "sample ", i,
                   " gets another label when it comes alone");
  }
  if (fitted->geometry()) shape(static_cast<const PrototypeModel<T>&>(*fitted), x);
  if constexpr (std::is_same_v<T, double>) {
    gradients(*fitted, x, y);
    if (!x.ragged() && fitted->input().plain()) input_gradient(*fitted, detail::to_matrix(x));
  }
}

/// A dissimilarity in a classifier with two prototypes per class. Its fast path, if it has one, is also
/// compared with its distance().
template <Dissimilarity D>
void dissimilarity(const typename D::Options& options = {}, Index features = 7) {
  using T = typename D::Scalar;
  const auto [x, y] = detail::check_data(45, features);
  Classifier<D> classifier({.prototypes_per_class = 2, .dissimilarity = options, .scaling = Scaling::none});
  const Matrix<T> samples = x.template cast<T>();
  model<T>(classifier, samples, y);
  classifier.fit(samples, y, {.epochs = 3, .pull = 0, .calibrate = false});
  const Matrix<T> distances = classifier.distances(samples), points = classifier.prototypes();
  List<T> scratch(features);
  for (Index i = 0; i < distances.size(); ++i) {
    const Index k = i % points.rows();
    const T plain =
        classifier.dissimilarity().distance(&samples(i / points.rows(), 0), &points(k, 0), k, scratch.data());
    require<Error>(std::abs(distances.data()[i] - plain) <= 1e-4 * distances.maxCoeff(), "distances() gives ",
                   distances.data()[i], " where distance() gives ", plain);
  }
}

/// The derivative, for margins from -1 to 1.
template <Squashing S>
void squashing(const S& squash) {
  Matrix<double> margin(1, 1);
  Parameter<double> p = {.name = "squashing", .value = &margin, .rows = 1, .cols = 1};
  for (int i = -20; i <= 20; ++i) {
    margin(0) = 0.0493 * i + 0.0071;
    p.gradient = Matrix<double>::Constant(1, 1, squash(margin(0)).derivative);
    gradient(p, [&] { return squash(margin(0)).value; });
  }
}

/// A margin in GLVQ with two prototypes per class.
template <Margin M>
void margin(const M& policy) {
  const auto [x, y] = detail::check_data(45, 7);
  using Glvq = Classifier<SquaredEuclidean<double>, Softplus, Adam, M>;
  model<double>(Glvq({.prototypes_per_class = 2, .margin = policy}), x, y);
}

/// An optimizer in GLVQ: it must also lower the loss at its default rate.
template <Optimizer O>
void optimizer(const O& policy) {
  const auto [x, y] = detail::check_data(45, 7);
  Classifier<SquaredEuclidean<double>, Softplus, O> glvq({.optimizer = policy});
  model<double>(glvq, x, y);
  const History history = glvq.fit(x, y, {.epochs = 30, .pull = 0, .calibrate = false});
  require<Error>(history.loss.back() < history.loss.front(), "the optimizer does not lower the loss");
}

}  // namespace check
}  // namespace lvq
