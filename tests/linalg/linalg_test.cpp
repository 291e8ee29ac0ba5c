#include "lvq/linalg/bounded_search.hpp"
#include "lvq/linalg/kmeans.hpp"
#include "lvq/linalg/orthonormalise.hpp"
#include "lvq/linalg/principal_directions.hpp"
#include "lvq/linalg/procrustes.hpp"
#include "support/data.hpp"

namespace linalg_test {

using lvq::Index;
using Matrix = lvq::Matrix<double>;

Matrix outer(const Matrix& a, const Matrix& b) {
  return lvq::kernel::product<double>(a, lvq::kernel::transposed(b));
}

TEST_CASE("Procrustes gives the polar factor after small and large steps", "[linalg]") {
  lvq::Random random(1);
  const Matrix moved = lvq::detail::random_orthonormal<double>(5, 11, random) +
                       GENERATE(1e-4, 0.02, 3.0) * random.normal<double>(5, 11);
  Matrix basis = moved;
  lvq::procrustes<double>(basis);
  CHECK(test::difference(outer(basis, basis), Matrix::Identity(5, 5)) < 1e-12);
  const Matrix stretch = outer(moved, basis);  // moved = stretch * basis, with a symmetric stretch
  CHECK(test::difference(stretch, stretch.transpose()) < 1e-10);
  CHECK(test::difference(lvq::kernel::product<double>(stretch, basis), moved) < 1e-10);
  CHECK(stretch.diagonal().minCoeff() > 0);
}

TEST_CASE("Procrustes restores a collapsed rank", "[linalg]") {
  Matrix basis = Matrix::Ones(3, 6);
  lvq::procrustes<double>(basis);
  CHECK(test::difference(outer(basis, basis), Matrix::Identity(3, 3)) < 1e-12);
}

TEST_CASE("principal directions are those of the largest spread", "[linalg]") {
  lvq::Random random(1);
  Matrix x = random.normal<double>(400, 9);
  x.col(4) *= 20;
  x.col(7) *= 6;
  const Matrix directions = lvq::principal_directions(x, 2, random);
  CHECK(std::abs(directions(0, 4)) > 0.99);
  CHECK(std::abs(directions(1, 7)) > 0.99);
}

TEST_CASE("k-means finds the means of separate clusters", "[linalg]") {
  const auto data = test::blobs<double>(300, 4, 3, 30);
  lvq::Random random(1);
  const Matrix centres = lvq::detail::kmeans(data.x, 3, random);
  for (Index i = 0; i < 3; ++i) CHECK((centres.rowwise() - data.x.row(i)).rowwise().norm().minCoeff() < 4);
}

TEST_CASE("the bounded search finds the dense winner, or declines", "[linalg]") {
  const bool low_rank = GENERATE(true, false);
  lvq::Random random(1);
  lvq::Matrix<float> all = random.normal<float>(530, 420);
  if (low_rank)
    all = 0.05F * all +
          lvq::kernel::product<float>(random.normal<float>(530, 10), random.normal<float>(10, 420));
  const lvq::ConstView<float> points = lvq::ConstView<float>(all).middle_rows(0, 500),
                              samples = lvq::ConstView<float>(all).middle_rows(495, 35);
  lvq::detail::BoundedSearch<float> search;
  search.assign(points);
  lvq::Matrix<float> found(35, 500);
  lvq::List<float> slack(35);
  REQUIRE(search.distances(samples, points, found, slack.data()) == low_rank);
  for (Index i = 0; low_rank && i < samples.rows; ++i) {
    lvq::List<float> dense(500);
    for (Index k = 0; k < 500; ++k)
      dense[k] = lvq::kernel::squared_distance(samples.row(i), points.row(k), 420);
    CHECK(lvq::kernel::argmin(&found(i, 0), 500) == lvq::kernel::argmin(dense.data(), 500));
  }
}

TEST_CASE("coordinates in a span keep distances, with dependent rows and with others", "[linalg]") {
  lvq::Random random(1);
  Matrix rows = random.normal<double>(27, 530);
  rows.row(4) = rows.row(1) - 2 * rows.row(3);
  const Matrix others = random.normal<double>(3, 530);
  const lvq::detail::RowSpan<double> span(rows);
  REQUIRE(span.size() == 26);
  const Matrix basis = span.basis(), found = span.coordinates(others);
  CHECK(test::difference(outer(basis, basis), Matrix::Identity(26, 26)) < 1e-12);
  CHECK(test::difference(span.coordinates(), outer(rows, basis)) < 1e-12);
  CHECK(test::difference(found.leftCols(26), outer(others, basis)) < 1e-12);
  CHECK(test::difference(found.rowwise().norm(), others.rowwise().norm()) < 1e-12);
}

TEST_CASE("in float, a span's basis gives the coordinates of nearly dependent rows", "[linalg]") {
  lvq::Matrix<float> rows = 3e-4F * lvq::Random(1).normal<float>(6, 300);
  rows.array() += 1;
  const lvq::detail::RowSpan<float> span(rows);
  REQUIRE(span.size() == 6);
  CHECK(test::difference(outer(rows.cast<double>(), span.basis().cast<double>()), span.coordinates()) < 2e-7);
}

TEST_CASE("long rows become orthonormal, and span what they did", "[linalg][large]") {
  lvq::Random random(1);
  Matrix rows = random.normal<double>(40, 1700);
  rows.row(13) = rows.row(0) + 1e-13 * rows.row(13);
  rows.row(30).setZero();
  Matrix basis = rows;
  lvq::detail::orthonormalise<double>(basis, random);
  CHECK(test::difference(outer(basis, basis), Matrix::Identity(40, 40)) < 1e-13);
  CHECK(test::difference(lvq::kernel::product<double>(outer(rows, basis), basis), rows) < 1e-13);
}

TEST_CASE("the principal directions of a few long rows come first, and random ones fill up", "[linalg]") {
  lvq::Random random(1);
  const Matrix axes = lvq::detail::random_orthonormal<double>(3, 1100, random);
  const Matrix weights{{0, 0, 1}, {100, 0, 0}, {0, 10, 0}, {0, 0, 0}};
  const Matrix found = lvq::principal_directions(lvq::kernel::product<double>(weights, axes), 7, random);
  CHECK(test::difference(outer(found, found), Matrix::Identity(7, 7)) < 1e-12);
  CHECK(test::difference(outer(found, axes).topRows(3).cwiseAbs(), Matrix::Identity(3, 3)) < 1e-9);
}

}  // namespace linalg_test
