#pragma once

// Short names for the catalog's float models.

#include "lvq/catalog/models.hpp"

namespace models {

using Glvq = lvq::AnyClassifier<lvq::SquaredEuclidean<float>>;
using MinkowskiGlvq = lvq::AnyClassifier<lvq::Minkowski<float>>;
using Grlvq = lvq::AnyClassifier<lvq::Diagonal<float>>;
using Gmlvq = lvq::AnyClassifier<lvq::Quadratic<float>>;
using LocalGmlvq = lvq::AnyClassifier<lvq::LocalQuadratic<float>>;
using Gtlvq = lvq::AnyClassifier<lvq::Tangent<float>>;
using RestrictedGtlvq = lvq::AnyClassifier<lvq::RestrictedTangent<float>>;
using CosineCbc = lvq::AnyCbc<lvq::Cosine<float>>;
using GaussianCbc = lvq::AnyCbc<lvq::Gaussian<float>>;
using EuclideanRecLvq = lvq::AnyRecLvq<lvq::SquaredEuclidean<float>>;
using QuadraticRecLvq = lvq::AnyRecLvq<lvq::Quadratic<float>>;
using TangentRecLvq = lvq::AnyRecLvq<lvq::Tangent<float>>;

}  // namespace models
