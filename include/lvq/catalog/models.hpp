#pragma once

// The models that the catalog makes by name: those whose training policies are chosen at run time.

#include "lvq/cbc.hpp"
#include "lvq/dissimilarity/diagonal.hpp"
#include "lvq/dissimilarity/local_quadratic.hpp"
#include "lvq/dissimilarity/minkowski.hpp"
#include "lvq/dissimilarity/quadratic.hpp"
#include "lvq/dissimilarity/squared_euclidean.hpp"
#include "lvq/dissimilarity/tangent.hpp"
#include "lvq/margin/any.hpp"
#include "lvq/models/classifier.hpp"
#include "lvq/optimizer/any.hpp"
#include "lvq/reclvq.hpp"
#include "lvq/squashing/any.hpp"

namespace lvq {

template <class D>
using AnyClassifier = Classifier<D, AnySquashing, AnyOptimizer, AnyMargin>;
template <class D>
using AnyCbc = Cbc<D, AnySquashing, AnyOptimizer>;
template <class D>
using AnyRecLvq = RecLvq<D, AnySquashing, AnyOptimizer>;

#ifdef LVQ_COMPILED
extern template class Classifier<SquaredEuclidean<float>, AnySquashing, AnyOptimizer, AnyMargin>;
extern template class Classifier<Minkowski<float>, AnySquashing, AnyOptimizer, AnyMargin>;
extern template class Classifier<Diagonal<float>, AnySquashing, AnyOptimizer, AnyMargin>;
extern template class Classifier<Quadratic<float>, AnySquashing, AnyOptimizer, AnyMargin>;
extern template class Classifier<Angle<float>, AnySquashing, AnyOptimizer, AnyMargin>;
extern template class Classifier<LocalQuadratic<float>, AnySquashing, AnyOptimizer, AnyMargin>;
extern template class Classifier<Tangent<float>, AnySquashing, AnyOptimizer, AnyMargin>;
extern template class Classifier<RestrictedTangent<float>, AnySquashing, AnyOptimizer, AnyMargin>;
extern template class Cbc<Cosine<float>, AnySquashing, AnyOptimizer>;
extern template class Cbc<Gaussian<float>, AnySquashing, AnyOptimizer>;
extern template class RecLvq<SquaredEuclidean<float>, AnySquashing, AnyOptimizer>;
extern template class RecLvq<Quadratic<float>, AnySquashing, AnyOptimizer>;
extern template class RecLvq<Tangent<float>, AnySquashing, AnyOptimizer>;
#endif

namespace detail {

/// One type of model under a name of the catalog. A name's first variant is its default.
template <class T>
struct Variant {
  std::string_view model;
  std::string_view flag,
      value;  ///< the choice that selects it; without a value, that the flag is given at all
  /// `image` is that of the data, on which a CBC's defaults depend.
  std::unique_ptr<Model<T>> (*make)(const ImageShape& image, bool cnn);
};

template <class M>
std::unique_ptr<Model<typename M::Scalar>> make_default(const ImageShape& image, bool cnn) {
  if constexpr (requires(typename M::Options options) { options.extractor; }) {
    return std::make_unique<M>(cnn ? cnn_options<M>(image)
                                   : typename M::Options{.structure = {.image = image}});
  } else {
    return std::make_unique<M>();
  }
}

template <class T>
List<Variant<T>> variants() {
  return {{"glvq", "", "", make_default<AnyClassifier<SquaredEuclidean<T>>>},
          {"glvq", "minkowski", "", make_default<AnyClassifier<Minkowski<T>>>},
          {"grlvq", "", "", make_default<AnyClassifier<Diagonal<T>>>},
          {"gmlvq", "dissimilarity", "quadratic", make_default<AnyClassifier<Quadratic<T>>>},
          {"gmlvq", "dissimilarity", "angle", make_default<AnyClassifier<Angle<T>>>},
          {"local-gmlvq", "", "", make_default<AnyClassifier<LocalQuadratic<T>>>},
          {"gtlvq", "", "", make_default<AnyClassifier<Tangent<T>>>},
          {"restricted-gtlvq", "", "", make_default<AnyClassifier<RestrictedTangent<T>>>},
          {"cbc", "detection", "cosine", make_default<AnyCbc<Cosine<T>>>},
          {"cbc", "detection", "gaussian", make_default<AnyCbc<Gaussian<T>>>},
          {"reclvq", "dissimilarity", "euclidean", make_default<AnyRecLvq<SquaredEuclidean<T>>>},
          {"reclvq", "dissimilarity", "quadratic", make_default<AnyRecLvq<Quadratic<T>>>},
          {"reclvq", "dissimilarity", "tangent", make_default<AnyRecLvq<Tangent<T>>>}};
}

#ifdef LVQ_COMPILED
extern template List<Variant<float>> variants();
#endif

}  // namespace detail
}  // namespace lvq
