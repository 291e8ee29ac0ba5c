#pragma once

#include <Eigen/Eigenvalues>

#include "lvq/core/error.hpp"
#include "lvq/core/matrix.hpp"

namespace lvq {

struct EigenPairs {
  RowVector<double> values;  ///< descending
  Matrix<double> vectors;    ///< one per row, orthonormal
};

namespace detail {

/// Always in double, so that the solver is compiled once; a template, so that only its users compile it.
template <class T>
EigenPairs symmetric_eigen(const Matrix<T>& symmetric) {
  using Dense = Eigen::Matrix<std::common_type_t<T, double>, Eigen::Dynamic, Eigen::Dynamic>;
  if (symmetric.rows() == 0) return {};
  const Eigen::SelfAdjointEigenSolver<Dense> solver{Dense(symmetric.template cast<double>())};
  require(solver.info() == Eigen::Success, "an eigen-decomposition failed to converge");
  return {solver.eigenvalues().reverse().transpose(), solver.eigenvectors().transpose().colwise().reverse()};
}

}  // namespace detail
}  // namespace lvq
