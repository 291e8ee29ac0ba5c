#pragma once

#include "lvq/core/buffer.hpp"
#include "lvq/core/parallel.hpp"
#include "lvq/dissimilarity/shape.hpp"
#include "lvq/linalg/gram_schmidt.hpp"
#include "lvq/linalg/minkowski_length.hpp"
#include "lvq/linalg/rounding.hpp"

namespace lvq::detail {

/// c = a b', and c += a b, row by row: no tiles to compile, for code that sees one sample at a time.
struct RowProducts {
  static void project(ConstView<double> a, ConstView<double> b, View<double> c) {
    parallel_for(c.cols, grain_for(c.rows * a.cols / 8), [&](Index begin, Index end) {
      for (Index j = begin; j < end; ++j) {
        for (Index i = 0; i < c.rows; ++i) c(i, j) = kernel::dot(a.row(i), b.row(j), a.cols);
      }
    });
  }
  static void combine(ConstView<double> a, ConstView<double> b, View<double> c) {
    parallel_for(c.cols, 2048, [&](Index begin, Index end) {
      for (Index i = 0; i < c.rows; ++i) {
        for (Index j = 0; j < b.rows; ++j)
          kernel::add_scaled(c.row(i) + begin, a(i, j), b.row(j) + begin, end - begin);
      }
    });
  }
};

/// The plain formula of a MetricShape, in double. It defines a model's labels: prediction settles every close
/// call by it, and certificates are proved for it.
class PlainMetric {
 public:
  [[gnu::cold]] PlainMetric(MetricShape parts, int power, Matrix<double> points)
      : shape(std::move(parts)), degree(power), prototypes(std::move(points)) {
    check();
    roots_ = shape.relevances;
    for (Index j = 0; j < roots_.size(); ++j) roots_(j) = std::sqrt(roots_(j));
    stretch = shape.matrices.empty() ? 1 : 0;
    for (const Matrix<double>& q : shape.matrices)
      stretch = std::max(stretch, std::sqrt(kernel::squared_norm(q.data(), q.size())));
    if (roots_.size() > 0) stretch *= kernel::largest(roots_.data(), roots_.size());
    if (shape.p < 2) stretch *= std::pow(static_cast<double>(width()), 1 / shape.p - 0.5);
    if (shape.has_map() || shape.angular) centers_.resize(size(), width());
    List<double> squares(size()), defects(size(), 0.0);
    parallel_each(
        size(), features() * (shape.has_map() ? width() : 1 + tangents() * tangents()), [&](Index k) {
          const ConstView<double> w = ConstView<double>(prototypes).middle_rows(k, 1);
          squares[k] = kernel::squared_norm(w.data, w.cols);
          Buffer<double> scratch(1, features() + width());
          if (centers_.size() > 0)
            map<RowProducts>(w, k, scratch.data()).copy_to(View<double>(centers_).middle_rows(k, 1));
          if (shape.has_sets()) defects[k] = orthonormalise(shape.bases[k]);
        });
    longest = std::sqrt(kernel::largest(squares.data(), size()));
    defect = kernel::largest(defects.data(), size());
  }

  Index size() const { return prototypes.rows(); }
  Index features() const { return prototypes.cols(); }
  /// Of a sample after the map.
  Index width() const { return shape.matrices.empty() ? features() : shape.matrices[0].rows(); }
  Index tangents() const { return shape.bases.empty() ? 0 : shape.bases[0].rows(); }
  /// Entries of working memory for each row.
  Index scratch_size() const { return features() + 2 * width() + tangents(); }

  /// In the scalar T, the formula's unsquared distance is off by at most this times stretch (|x| + |w|), for
  /// a shape that is not angular. Each of the map, the r coordinates, the residual and the norm is a sum of
  /// at most n + r terms, whose magnitudes Cauchy and Schwarz bound by that product.
  template <class T>
  double relative_rounding() const {
    return static_cast<double>(2 * tangents() + 4) * rounding_bound<T>(features() + width() + 16);
  }

  double power(double length) const {
    double product = 1;
    for (int i = 0; i < degree; ++i) product *= length;
    return product;
  }

  /// Step 1 for the rows: they themselves, or rows in `scratch`, which holds features() + width() for each.
  template <class Products>
  ConstView<double> map(ConstView<double> z, Index k, double* scratch, bool to_unit_length = true) const {
    if (!shape.has_map() && !shape.angular) return z;
    View<double> out(scratch, z.rows, z.cols);
    for (Index i = 0; i < z.rows; ++i) {
      if (roots_.size() > 0) kernel::multiply_entries(out.row(i), z.row(i), roots_.data(), z.cols);
      if (roots_.size() == 0) std::copy_n(z.row(i), z.cols, out.row(i));
    }
    if (!shape.matrices.empty()) {
      const View<double> mapped(out.row(z.rows), z.rows, width());
      Products::project(out, shape.matrices[shape.map_of(k)], mapped);
      out = mapped;
    }
    for (Index i = 0; shape.angular && to_unit_length && i < out.rows; ++i) to_unit(out.row(i), out.cols);
    return out;
  }

  /// Steps 2 and 3 for mapped rows; `scratch` holds width() + tangents() for each.
  template <class Products>
  View<double> residuals(ConstView<double> mapped, Index k, double* scratch) const {
    const View<double> v(scratch, mapped.rows, width()), theta(v.row(v.rows), v.rows, tangents());
    for (Index i = 0; i < v.rows; ++i) kernel::difference(v.row(i), 1.0, mapped.row(i), center(k), v.cols);
    if (!shape.has_sets()) return v;
    Products::project(v, shape.bases[k], theta);
    for (Index i = 0; i < theta.rows; ++i) {
      for (Index j = 0; j < theta.cols; ++j) {
        const double bound = shape.bounds.size() > 0 ? shape.bounds(k, j) : std::abs(theta(i, j));
        theta(i, j) = -std::max(-bound, std::min(theta(i, j), bound));
      }
    }
    Products::combine(theta, shape.bases[k], v);
    return v;
  }

  /// Calls visit(row, prototype, unsquared distance) for the prototypes that are wanted.
  template <class Products>
  void lengths(ConstView<double> z, FunctionRef<bool(Index)> wanted, double* scratch,
               FunctionRef<void(Index, Index, double)> visit) const {
    ConstView<double> mapped;
    for (Index k = 0, mapped_by = -1; k < size(); ++k) {
      if (!wanted(k)) continue;
      if (std::exchange(mapped_by, shape.map_of(k)) != shape.map_of(k)) mapped = map<Products>(z, k, scratch);
      const bool sets = shape.has_sets();
      const View<double> v =
          sets ? residuals<Products>(mapped, k, scratch + z.rows * (features() + width())) : View<double>();
      for (Index i = 0; i < z.rows; ++i)
        visit(i, k, sets ? norm(v.row(i)) : minkowski_length(mapped.row(i), center(k), width(), shape.p));
    }
  }

  /// The transpose of the linear map: from a row of width() entries to one of features().
  RowVector<double> map_back(const double* v, Index k) const {
    RowVector<double> u(features());
    std::fill_n(u.data(), u.size(), 0.0);
    if (shape.matrices.empty()) {
      std::copy_n(v, u.size(), u.data());
    } else {
      RowProducts::combine({v, 1, width()}, shape.matrices[shape.map_of(k)], {u.data(), 1, u.size()});
    }
    if (roots_.size() > 0) kernel::multiply_entries(u.data(), u.data(), roots_.data(), u.size());
    return u;
  }

  /// Prototype k after the map.
  const double* center(Index k) const { return centers_.size() > 0 ? &centers_(k, 0) : &prototypes(k, 0); }

  MetricShape shape;  ///< with the bases orthonormal in double
  int degree;
  Matrix<double> prototypes;
  double stretch =
      1;  ///< no unsquared distance changes by more than this times the Euclidean length of a change
  double longest = 0;  ///< the largest Euclidean length of a prototype
  double defect = 0;   ///< the largest |B B' - I| of the bases as they were given

 private:
  void check() const {
    const auto shaped = [](const List<Matrix<double>>& all, Index cols) {
      return std::all_of(all.begin(), all.end(),
                         [&](const auto& m) { return m.rows() == all[0].rows() && m.cols() == cols; });
    };
    const auto owned = [&](Index m) { return m >= 0 && m < shape.matrices.size(); };
    const double* const r = shape.relevances.data();
    require((shape.relevances.size() == 0 ||
             (shape.relevances.size() == features() && kernel::least(r, features()) >= 0)) &&
                shaped(shape.matrices, features()) &&
                (shape.has_one_map() || (shape.owner.size() == size() &&
                                         std::all_of(shape.owner.begin(), shape.owner.end(), owned))) &&
                (shape.bases.empty() || shape.bases.size() == size()) && shaped(shape.bases, width()) &&
                (shape.bounds.size() == 0 ||
                 (shape.bounds.rows() == size() && shape.bounds.cols() == tangents())) &&
                shape.p >= 1 && (shape.p == 2 || !(shape.has_sets() || shape.angular)),
            "the metric's shape does not fit the model: relevances must be >= 0, every part needs the "
            "model's sizes, "
            "and subspaces and angles need p = 2");
  }

  static double orthonormalise(Matrix<double>& basis) {
    const double defect = orthonormality_defect<double>(basis);
    Random random(0);
    gram_schmidt<double>(basis, random);
    return defect;
  }

  static void to_unit(double* v, Index n) {
    const double square = kernel::squared_norm(v, n);
    kernel::scale(v, square > 1e-30 ? 1 / std::sqrt(square) : 0, v, n);
  }

  double norm(const double* v) const { return std::sqrt(kernel::squared_norm(v, width())); }

  RowVector<double> roots_;
  Matrix<double> centers_;
};

}  // namespace lvq::detail
