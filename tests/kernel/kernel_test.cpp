#include "lvq/kernel/paired_product.hpp"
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
  const Sizes sizes = GENERATE(Sizes{1, 1, 1}, Sizes{2, 70, 3}, Sizes{5, 263, 14}, Sizes{14, 256, 11},
                               Sizes{7, 5, 17}, Sizes{13, 33, 65}, Sizes{49, 9, 129}, Sizes{193, 3, 47},
                               Sizes{25, 1031, 21}, Sizes{3, 4099, 5}, Sizes{3, 0, 2});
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
  if (a.rows() > 1) a.row(1).setUnit(5 + (sizes[1] + 1) / 2 / 3);  // and the largest in a pair of steps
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

TEST_CASE("a product in pairs equals the plain formula, beside large inputs and large weights too",
          "[kernel]") {
  using Sizes = std::array<Index, 4>;  // with how many of the inputs are small
  const Sizes sizes =
      GENERATE(Sizes{1, 32, 7, 32}, Sizes{13, 92, 70, 64}, Sizes{31, 191, 109, 191}, Sizes{11, 65, 96, 33});
  lvq::Random random(1);
  Matrix<float> a = random.uniform<float>(sizes[0], sizes[1], -1, 1);
  a.rightCols(sizes[1] - sizes[3]) *= 1e4F;
  const Matrix<float> turned = GENERATE(0.3F, 1e4F) * random.normal<float>(sizes[2], sizes[1]),
                      b = turned.transpose();
  const Matrix<double> expected = plain(a, b, [](double sum, double u, double v) { return sum + u * v; });
  test::with_each_instruction_set([&] {
    kernel::PairedPacked<float> packed;
    packed.pack(turned, sizes[3]);
    Matrix<float> c = Matrix<float>::Ones(sizes[0], sizes[2]);
    packed.multiply(a, c, c);
    CHECK(test::difference(c.array() - 1, expected) < 2e-6);
  });
}

TEST_CASE("threads cover a tall product once, band by band", "[kernel][threads][large]") {
  lvq::Random random(1);
  const Matrix<float> a = random.normal<float>(GENERATE(200, 505), 1030), b = random.normal<float>(1030, 300);
  const auto products = [&](int threads) {
    const test::PretendCores cores(threads);
    Matrix<float> c = Matrix<float>::Zero(a.rows(), b.cols());
    kernel::multiply_add<float>(a, b, c);
    kernel::QuickRows<float>(a, b.cols()).multiply_add(b, c);
    return c;
  };
  CHECK(products(5) == products(1));
}

TEMPLATE_TEST_CASE("columns are sorted at any height", "[kernel]", float, double) {
  for (const Index rows : {1, 2, 3, 5, 8, 13, 33, 100, 257}) {
    const Matrix<TestType> values = lvq::Random(1).normal<TestType>(rows, 16).array().round();
    Matrix<TestType> turned = values.transpose();
    for (Index j = 0; j < 16; ++j) std::sort(&turned(j, 0), &turned(j, 0) + rows);
    test::with_each_instruction_set([&] {
      Matrix<TestType> sorted = values;
      kernel::dispatch([&](auto cpu) { sort_columns(cpu, lvq::View<TestType>(sorted)); });
      CHECK(test::difference(sorted, turned.transpose()) == 0);
    });
  }
}

TEMPLATE_TEST_CASE("the first value that is not finite is found anywhere", "[kernel]", float, double) {
  using Limits = std::numeric_limits<TestType>;
  for (const Index at : {0, 63, 64, 127, 149, 150}) {
    lvq::List<TestType> values(151, Limits::lowest());
    values[at] = at % 2 == 0 ? Limits::quiet_NaN() : -Limits::infinity();
    CHECK(lvq::detail::first_non_finite(values.data(), 150) == at);
  }
}

}  // namespace kernel_test
