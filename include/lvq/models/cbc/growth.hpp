#pragma once

// Growing a trained CBC's reasoning. The old classes are indefinite about new components, and classes do not
// share reasoning, so their outputs stay as they were.

#include "lvq/models/cbc/reasoning.hpp"

namespace lvq::detail {

/// Appends `count` components to every pixel of a, b and the priors.
template <class T>
void append_components(Reasoning<T>& reasoning, Index count) {
  const Index old = reasoning.components(), pixels = reasoning.width() / old;
  for (Matrix<T>* table : {&reasoning.a, &reasoning.b}) {
    Matrix<T> wider = Matrix<T>::Zero(table->rows(), pixels * (old + count));
    ConstView<T>(*table).reshaped(old).copy_to(View<T>(wider).reshaped(old + count));
    table->swap(wider);
  }
  Matrix<T> priors = Matrix<T>::Constant(1, old + count, reasoning.prior_logits.maxCoeff());
  priors.leftCols(old) = reasoning.prior_logits;
  reasoning.prior_logits = priors;
}

/// Inserts `count` reasonings before row `first` that ask for the last `own` components and nothing else.
/// They take their pixel probabilities from the first row.
template <class T>
void insert_reasonings(Reasoning<T>& reasoning, Index first, Index count, Index own) {
  List<Index> rows = indices(reasoning.rows());
  rows.insert(rows.begin() + first, static_cast<std::size_t>(count), 0);
  for (Matrix<T>* table : {&reasoning.a, &reasoning.b, &reasoning.pixel_logits})
    *table = select_rows(*table, rows);
  const View<T> a = View<T>(reasoning.a).middle_rows(first, count).reshaped(reasoning.components());
  a.fill(0);
  a.middle_cols(a.cols - own, own).fill(1);
  View<T>(reasoning.b).middle_rows(first, count).fill(0);
}

}  // namespace lvq::detail
