#include "support/zoo.hpp"

namespace test {

template <class T>
Zoo<T> vector_models(Index prototypes_per_class, lvq::Scaling scaling, const lvq::AnySquashing& squashing,
                     const lvq::AnyMargin& margin) {
  Zoo<T> zoo;
  const auto add = [&]<class D>(std::type_identity<D> /*type*/, const typename D::Options& options) {
    zoo.push_back(std::make_unique<lvq::AnyClassifier<D>>(
        typename lvq::AnyClassifier<D>::Options{.prototypes_per_class = prototypes_per_class,
                                                .dissimilarity = options,
                                                .squashing = squashing,
                                                .margin = margin,
                                                .scaling = scaling}));
  };
  add(std::type_identity<lvq::SquaredEuclidean<T>>(), {});
  for (const double p : {1.0, 3.0, lvq::infinity}) add(std::type_identity<lvq::Minkowski<T>>(), {p});
  add(std::type_identity<lvq::Diagonal<T>>(), {});
  add(std::type_identity<lvq::Quadratic<T>>(), {});
  add(std::type_identity<lvq::Quadratic<T>>(), {.rank = 3, .regularization = 0.001});
  add(std::type_identity<lvq::LocalQuadratic<T>>(), {});
  add(std::type_identity<lvq::LocalQuadratic<T>>(),
      {.rank = 3, .regularization = 0.001, .start = lvq::Directions::random, .per_class = true});
  add(std::type_identity<lvq::Tangent<T>>(), {});
  add(std::type_identity<lvq::RestrictedTangent<T>>(), {.tangents = 2, .start = lvq::Directions::random});
  add(std::type_identity<lvq::Angle<T>>(), {});
  return zoo;
}

template Zoo<float> vector_models(Index, lvq::Scaling, const lvq::AnySquashing&, const lvq::AnyMargin&);
template Zoo<double> vector_models(Index, lvq::Scaling, const lvq::AnySquashing&, const lvq::AnyMargin&);

}  // namespace test
