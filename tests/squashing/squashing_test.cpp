#include "lvq/squashing/any.hpp"
#include "support/data.hpp"

namespace squashing_test {

TEST_CASE("every squashing's derivative matches finite differences, and extremes stay finite",
          "[squashing]") {
  for (const std::string& name : lvq::AnySquashing::names()) {
    lvq::AnySquashing f;
    REQUIRE(f.select(name));
    CAPTURE(name);
    for (const double x : {-0.9, -0.2, 0.01, 0.7})
      CHECK(f(x).derivative == Approx((f(x + 1e-6).value - f(x - 1e-6).value) / 2e-6).margin(1e-7));
    for (const double x : {-1e6, 1e6}) CHECK(lvq::detail::is_finite(f(x).value + f(x).derivative));
  }
}

TEST_CASE("softplus on many margins at once equals the plain formula", "[squashing]") {
  const lvq::List<double> margins = {-1e6, -60, -3, -0.9, -0.2, -1e-9, 0, 1e-9, 0.01, 0.7, 40, 1e6, 0.3};
  test::with_each_instruction_set([&] {
    lvq::List<double> values = margins, slopes = margins;
    const lvq::Softplus f;
    lvq::detail::squash_all(f, values.data(), slopes.data(), values.size());
    for (lvq::Index i = 0; i < margins.size(); ++i) {
      CHECK(values[i] == Approx(f(margins[i]).value).epsilon(1e-12).margin(1e-300));
      CHECK(slopes[i] == Approx(f(margins[i]).derivative).epsilon(1e-12).margin(1e-300));
    }
  });
}

TEST_CASE("a squashing that derives from softplus keeps its own formula", "[squashing]") {
  struct Doubled : lvq::Softplus {
    lvq::Squashed operator()(double x) const { return {2 * x, 2}; }
  };
  double value = 3, slope = 0;
  lvq::detail::squash_all(Doubled{}, &value, &slope, 1);
  CHECK((value == 6 && slope == 2));
}

TEST_CASE("squashings have their published values", "[squashing]") {
  CHECK(lvq::Softplus{10}(0).value == Approx(std::log(2) / 10));
  CHECK(lvq::Sigmoid{2}(0.5).value == Approx(1 / (1 + std::exp(-1))));
  CHECK(lvq::Swish{2}(0.5).value == Approx(0.5 / (1 + std::exp(-1))));
  CHECK(lvq::Hinge{0.3}(-0.1).value == Approx(0.2));
  CHECK(lvq::Hinge{0.3}(-0.4).value == 0);
  CHECK(lvq::Elu{}(-1).value == Approx(std::exp(-1) - 1));
}

}  // namespace squashing_test
