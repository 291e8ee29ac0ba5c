#pragma once

#include "lvq/analysis/explanation/relevance.hpp"
#include "lvq/dissimilarity/quadratic.hpp"
#include "lvq/models/classifier.hpp"

namespace lvq {

struct IrmaOptions {
  Index rounds = 5;      ///< or until the features run out
  Index directions = 1;  ///< leading eigenvectors that each round removes
  double held_out = 0.25;
};

struct Irma {
  Matrix<double> directions;              ///< orthonormal, in scaled features, in the order found
  std::vector<double> balanced_accuracy;  ///< of each round, on held-out samples; at chance, nothing is left
  List<Relevance> relevances;             ///< of each round
};

/// Iterated relevance matrix analysis (arXiv 2401.12842). GMLVQ settles on a few directions that suffice;
/// this retrains it with those already found projected out, to show all that carry information on the class.
template <class T, class S, class O, class M>
Irma irma(const Classifier<Quadratic<T>, S, O, M>& gmlvq, const std::type_identity_t<Samples<T>>& x,
          const std::vector<int>& y, const IrmaOptions& options = {}, const FitOptions& fit = {}) {
  detail::require_labelled(x, std::ssize(y));
  require(options.rounds >= 1 && options.directions >= 1, "IRMA needs rounds >= 1 and directions >= 1");
  const Split split = stratified_split(y, options.held_out, fit.seed, group_rows(x));
  const Subset<T> training(x, y, split.training), held_out(x, y, split.held_out);
  auto settings = gmlvq.options();
  Irma result = {Matrix<double>(0, x.cols()), {}, {}};
  Random random(fit.seed);
  for (Index round = 0; round < options.rounds && result.directions.rows() < x.cols(); ++round) {
    settings.dissimilarity.excluded = result.directions;
    Classifier<Quadratic<T>, S, O, M> model(settings);
    model.fit(training.x(), training.y, detail::narrowed(fit, split.training, training.y));
    model.description().feature_names = gmlvq.description().feature_names;
    result.balanced_accuracy.push_back(evaluate(model, held_out.x(), held_out.y).balanced_accuracy);
    result.relevances.push_back(relevances(model, training.x())[0]);

    const Matrix<double>& vectors = result.relevances.back().eigen.vectors;
    const Index count = std::min({options.directions, vectors.rows(), x.cols() - result.directions.rows()});
    result.directions.conservativeResize(result.directions.rows() + count, x.cols());
    result.directions.bottomRows(count) = vectors.topRows(count);
    detail::gram_schmidt<double>(result.directions, random);
  }
  return result;
}

}  // namespace lvq
