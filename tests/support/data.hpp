#pragma once

#include "lvq/analysis/metrics.hpp"
#include "lvq/analysis/toy_data.hpp"
#include "lvq/kernel/dispatch.hpp"
#include "support/catch.hpp"

namespace test {

using lvq::Index;

/// Normal clusters of deviation 1 around centres that depend only on the sizes. Row i has label i mod
/// classes.
template <class T = float>
lvq::ToyData<T> blobs(Index rows, Index features, int classes = 3, double spread = 2,
                      std::uint64_t seed = 1) {
  const lvq::Matrix<T> centres = static_cast<T>(spread) * lvq::Random(99).normal<T>(classes, features);
  lvq::ToyData<T> data = {lvq::Random(seed).normal<T>(rows, features), {}};
  for (Index i = 0; i < rows; ++i) {
    data.y.push_back(static_cast<int>(i % classes));
    data.x.row(i) += centres.row(i % classes);
  }
  return data;
}

/// Noisy images in [0, 1] with one bright line: across for label 0, down for 1, diagonal for 2.
template <class T = float>
lvq::ToyData<T> strokes(Index rows, const lvq::ImageShape& shape, std::uint64_t seed = 1) {
  lvq::ToyData<T> data = {lvq::Random(seed).uniform<T>(rows, shape.size(), 0, 0.3), {}};
  for (Index i = 0; i < rows; ++i) {
    data.y.push_back(static_cast<int>(i % 3));
    for (Index j = 0; j < shape.size(); ++j) {
      const Index y = j / shape.channels / shape.width, x = j / shape.channels % shape.width;
      if (i % 3 == 0 ? y == shape.height / 2 : (i % 3 == 1 ? x == shape.width / 2 : x == y))
        data.x(i, j) += static_cast<T>(0.7);
    }
  }
  return data;
}

template <class T>
struct Waves {
  lvq::Sequences<T> x;
  std::vector<int> y;
};

/// Two channels and 3 to 9 steps; the first channel rises for label 0 and falls for 1.
template <class T = float>
Waves<T> waves(Index count, std::uint64_t seed = 1) {
  lvq::Random random(seed);
  Waves<T> data;
  for (Index i = 0; i < count; ++i) {
    lvq::Matrix<T> steps = static_cast<T>(0.2) * random.normal<T>(3 + random.below(7), 2);
    data.y.push_back(static_cast<int>(i % 2));
    for (Index t = 0; t < steps.rows(); ++t)
      steps(t, 0) += static_cast<T>((i % 2 == 0 ? 1 : -1) * (2 * t - steps.rows())) / 4;
    data.x.push_back(steps);
  }
  return data;
}

template <class M, class Data>
double accuracy(const M& model, const Data& data) {
  return lvq::accuracy(model.predict(data.x), data.y);
}

/// The largest difference, relative to the largest entry of b or to 1.
template <class A, class B>
double difference(const A& a, const B& b) {
  REQUIRE((a.rows() == b.rows() && a.cols() == b.cols()));
  double largest = 1, gap = 0;
  const auto& left = a.eval();
  const auto& right = b.eval();
  for (Index i = 0; i < a.rows(); ++i) {
    for (Index j = 0; j < a.cols(); ++j) {
      const double here = std::abs(static_cast<double>(left(i, j)) - static_cast<double>(right(i, j)));
      if (!lvq::detail::is_finite(here)) return lvq::infinity;
      gap = std::max(gap, here);
      largest = std::max(largest, std::abs(static_cast<double>(right(i, j))));
    }
  }
  return gap / largest;
}

template <class T>
bool same_parameters(const lvq::Model<T>& a, const lvq::Model<T>& b) {
  return a.to_record().tensors == b.to_record().tensors;
}

/// For its lifetime, the pool starts threads as if the machine had that many cores.
struct PretendCores {
  explicit PretendCores(int count) { lvq::detail::ThreadPool::instance().assume_cores(count); }
  PretendCores(const PretendCores&) = delete;
  PretendCores& operator=(const PretendCores&) = delete;
  ~PretendCores() { lvq::detail::ThreadPool::instance().assume_cores(0); }
};

/// Runs the body under each instruction set that this processor has.
inline void with_each_instruction_set(lvq::FunctionRef<void()> body) {
  struct Restore {
    ~Restore() { lvq::kernel::active_set = lvq::kernel::best_instruction_set(); }
  } const restore;
  for (int set = 0; set <= static_cast<int>(lvq::kernel::best_instruction_set()); ++set) {
    CAPTURE(set);
    lvq::kernel::use_instruction_set(static_cast<lvq::kernel::InstructionSet>(set));
    body();
  }
}

}  // namespace test
