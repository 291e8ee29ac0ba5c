#pragma once

#include "lvq/core/random.hpp"
#include "lvq/linalg/point_set.hpp"

namespace lvq::detail {

/// k-means++ on a sample of the points: each seed is drawn by its squared distance to those before it.
template <class T>
Matrix<T> spread_seeds(const Matrix<T>& points, Index count, Random& random) {
  const Matrix<T> pool =
      select_rows(points, random.sample(indices(points.rows()), std::max<Index>(256, 6 * count)));
  Matrix<T> seeds(count, points.cols());
  List<double> gaps(pool.rows(), 1.0);
  for (Index k = 0; k < count; ++k) {
    double left = random.uniform() * std::accumulate(gaps.begin(), gaps.end(), 0.0);
    Index drawn = 0;
    while (drawn + 1 < pool.rows() && (left -= gaps[drawn]) >= 0) ++drawn;
    seeds.row(k) = pool.row(drawn);
    for (Index i = 0; i < pool.rows(); ++i) {
      const double gap = kernel::squared_distance(&pool(i, 0), &seeds(k, 0), pool.cols());
      gaps[i] = k == 0 ? gap : std::min(gaps[i], gap);
    }
  }
  return seeds;
}

/// Lloyd's algorithm. A centre without points stays where it is, so centres repeat if the points run out.
template <class T>
Matrix<T> kmeans(const Matrix<T>& points, Index count, Random& random) {
  constexpr int most_iterations = 5;
  Matrix<T> centres = spread_seeds(points, count, random);
  PointSet<T> packed;
  List<Index> owners;
  for (int iteration = 0; iteration < most_iterations; ++iteration) {
    packed.assign(centres);
    const List<Index> before = std::exchange(owners, packed.nearest(points, centres));
    if (owners == before) break;
    List<Index> sizes(count, 0);
    for (Index i = 0; i < points.rows(); ++i) {  // running means
      T* const centre = &centres(owners[i], 0);
      kernel::add_difference(centre, 1 / static_cast<T>(++sizes[owners[i]]), &points(i, 0), centre,
                             points.cols());
    }
  }
  return centres;
}

}  // namespace lvq::detail
