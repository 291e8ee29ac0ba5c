#include "lvq/kernel/quick_product.hpp"
#include "support/data.hpp"

namespace kernel_test {

using lvq::Index, lvq::Matrix;
namespace kernel = lvq::kernel;

template <class T>
constexpr double tolerance = 100 * std::numeric_limits<T>::epsilon();

template <class T, class Fold>
Matrix<double> plain(const Matrix<T>& a, const Matrix<T>& b, const Fold& fold) {
  Matrix<double> c = Matrix<double>::Zero(a.rows(), b.cols());
  for (Index i = 0; i < c.size() && a.cols() > 0; ++i) {
    const T *left = a.data() + i / c.cols() * a.cols(), *right = b.data() + i % c.cols();
    for (Index k = 0, depth = a.cols(), step = b.cols(); k < depth; ++k)
      c.data()[i] = fold(c.data()[i], left[k], right[k * step]);
  }
  return c;
}

TEMPLATE_TEST_CASE("products equal the plain formula at awkward sizes", "[kernel]", float, double) {
  using T = TestType;
  using Sizes = std::array<Index, 3>;
  const Sizes sizes =
      GENERATE(Sizes{1, 1, 1}, Sizes{2, 70, 3}, Sizes{5, 263, 14}, Sizes{14, 256, 11}, Sizes{7, 5, 17},
               Sizes{13, 33, 65}, Sizes{49, 9, 129}, Sizes{193, 3, 47}, Sizes{25, 1031, 21}, Sizes{3, 0, 2});
  lvq::Random random(1);
  const Matrix<T> a = random.normal<T>(sizes[0], sizes[1]), b = random.normal<T>(sizes[1], sizes[2]),
                  start = random.normal<T>(sizes[0], sizes[2]);
  const Matrix<T> at = a.transpose(), bt = b.transpose();
  const Matrix<double> expected = plain(a, b, [](double sum, double u, double v) { return sum + u * v; });
  const Matrix<double> sums =
      plain(a, b, [](double sum, double u, double v) { return sum + std::abs(u - v); });
  const Matrix<double> largest =
      plain(a, b, [](double most, double u, double v) { return std::max(most, std::abs(u - v)); });
  test::with_each_instruction_set([&] {
    CHECK(test::difference(kernel::product<T>(a, b), expected) < tolerance<T>);
    CHECK(test::difference(kernel::product<T>(a, kernel::transposed(bt)), expected) < tolerance<T>);
    Matrix<T> c = start;
    kernel::multiply_add<T>(kernel::transposed(at), b, c);
    CHECK(test::difference(c - start, expected) < tolerance<T>);
    kernel::Packed<T> packed;
    packed.pack(b);
    packed.template multiply<kernel::Fold::sum_of_gaps>(a, c);
    CHECK(test::difference(c, sums) < tolerance<T>);
    packed.template multiply<kernel::Fold::largest_gap>(a, c);
    CHECK(test::difference(c, largest) < tolerance<T>);
  });
}

TEMPLATE_TEST_CASE("row operations equal the plain formula at every tail length", "[kernel]", float, double) {
  using T = TestType;
  test::with_each_instruction_set([] {
    for (const Index n : {1, 3, 4, 7, 8, 15, 16, 17, 33, 64, 67, 131}) {
      lvq::Random random(2);
      const Matrix<T> a = 3 * random.normal<T>(1, n), b = random.normal<T>(1, n);
      CHECK(kernel::dot(a.data(), b.data(), n) == Approx(a.cwiseProduct(b).sum()).margin(1e-4));
      CHECK(kernel::squared_distance(a.data(), b.data(), n) == Approx((a - b).squaredNorm()));
      CHECK(kernel::argmin(a.data(), n) == std::min_element(a.data(), a.data() + n) - a.data());
      Matrix<T> c = b;
      kernel::add_difference(c.data(), T{2}, a.data(), b.data(), n);
      CHECK(test::difference(c, 2 * a - b) < tolerance<T>);
      c = a;
      kernel::dispatch([&](auto cpu) { activate(cpu, true, c.data(), static_cast<T*>(nullptr), n); });
      CHECK(test::difference(c, a.unaryExpr([](T x) { return x / (1 + std::exp(-x)); })) < tolerance<T>);
    }
  });
}

TEST_CASE("a product in 16 bits stays within its bound, whichever way its factors lie", "[kernel]") {
  using Sizes = std::array<lvq::Index, 3>;
  const Sizes sizes =
      GENERATE(Sizes{1, 128, 48}, Sizes{7, 131, 77}, Sizes{70, 2101, 50}, Sizes{401, 129, 65});
  lvq::Random random(1);
  lvq::Matrix<float> a = random.normal<float>(sizes[0], sizes[1]),
                     b = random.normal<float>(sizes[1], sizes[2]);
  a.row(0).setConstant(3e9F);  // with the next line, the largest sum that there can be
  b.col(0).setConstant(-1e-9F);
  b.col(1).setZero();
  b.col(2).setUnit(5);
  const lvq::Matrix<float> a_turned = a.transpose(), b_turned = b.transpose();
  const lvq::Matrix<double> plain = lvq::kernel::product<double>(lvq::Matrix<double>(a.cast<double>()),
                                                                 lvq::Matrix<double>(b.cast<double>()));
  const lvq::Matrix<double> lengths =
      a.rowwise().norm().cast<double>().lazyProduct(b.colwise().norm().cast<double>());
  test::with_each_instruction_set([&] {
    for (const bool turned : {false, true}) {
      lvq::kernel::QuickPacked<float> packed;
      packed.pack(turned ? lvq::kernel::transposed(b_turned) : b);
      if (!packed.is_narrow()) continue;
      lvq::Matrix<float> c = lvq::Matrix<float>::Zero(sizes[0], sizes[2]);
      for (int times = 0; times < 2; ++times)
        packed.multiply(turned ? lvq::kernel::transposed(a_turned) : a, c, c);
      CHECK(((c.cast<double>() / 2 - plain).cwiseAbs() - 2.01 * packed.error() * lengths).maxCoeff() <= 0);
    }
  });
}

}  // namespace kernel_test
