#include "lvq/core/parallel.hpp"

#include <cfenv>
#include <set>

#include "lvq/core/random.hpp"
#include "support/data.hpp"

namespace parallel_test {

using lvq::Index;

TEST_CASE("parallel_for covers each item once, in chunks that do not depend on the threads",
          "[core][threads]") {
  const test::PretendCores cores(8);
  const lvq::ThreadLimit limit(GENERATE(1, 2, 8));
  lvq::List<Index> chunk_of(1003, -1);
  lvq::detail::parallel_for(chunk_of.size(), 10, [&](Index begin, Index end) {
    lvq::detail::parallel_for(end - begin, 3, [&](Index first, Index last) {
      for (Index i = begin + first; i < begin + last; ++i) chunk_of[i] += begin + 1;
    });
  });
  lvq::List<Index> expected = lvq::detail::indices(1003);
  for (Index& i : expected) i -= i % 10;
  CHECK(chunk_of == expected);
}

TEST_CASE("the earliest chunk's exception comes back to the caller", "[core][threads]") {
  const auto work = [] {
    lvq::detail::parallel_for(100, 1, [](Index i, Index /*end*/) { lvq::require(i < 40, "chunk ", i); });
  };
  CHECK_THROWS_WITH(work(), "chunk 40");
}

TEST_CASE("tasks flush denormals and round to nearest, and the caller's mode comes back", "[core][threads]") {
  volatile float tiny = 1e-30F, third = 3;
  const float nearest = 1 / third;
  std::fesetround(FE_DOWNWARD);
  lvq::List<float> products(64), thirds(64);
  lvq::detail::parallel_for(64, 1, [&](Index i, Index /*end*/) {
    products[i] = tiny * 1e-10F;
    thirds[i] = 1 / third;
  });
  const int after = std::fegetround();
  std::fesetround(FE_TONEAREST);
  CHECK(after == FE_DOWNWARD);
  CHECK(products == lvq::List<float>(64, 0));
  CHECK(thirds == lvq::List<float>(64, nearest));
  CHECK(tiny * 1e-10F > 0);
}

TEST_CASE("random numbers are SplitMix64's on every platform", "[core]") {
  lvq::Random random(1234567);
  CHECK(random.bits() == 6457827717110365317U);
  const lvq::Matrix<double> values = random.normal<double>(100, 100);
  CHECK(values.mean() == Approx(0).margin(0.04));
  CHECK(values.squaredNorm() / 10000 == Approx(1).margin(0.05));
}

}  // namespace parallel_test
