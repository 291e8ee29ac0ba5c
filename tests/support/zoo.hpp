#pragma once

#include "common/models.hpp"
#include "support/data.hpp"

namespace test {

template <class T>
using Zoo = std::vector<std::unique_ptr<lvq::VectorModel<T>>>;

/// Every kind of vector model, unfitted, for data of at least 4 features. It is compiled once, in zoo.cpp.
template <class T>
Zoo<T> vector_models(Index prototypes_per_class = 1, lvq::Scaling scaling = lvq::Scaling::automatic,
                     const lvq::AnySquashing& squashing = {}, const lvq::AnyMargin& margin = {});

}  // namespace test
