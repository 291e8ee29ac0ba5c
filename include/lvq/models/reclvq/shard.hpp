#pragma once

#include <span>

#include "lvq/core/buffer.hpp"
#include "lvq/core/function_ref.hpp"
#include "lvq/core/parameter.hpp"
#include "lvq/kernel/rows.hpp"
#include "lvq/layers/step_order.hpp"

namespace lvq::detail {

/// Some sequences of a batch on their way through an encoder and back. The caller numbers them.
template <class T, class Encoder>
class SequenceShard {
 public:
  using Length = FunctionRef<Index(Index)>;
  /// Gives a sequence's scaled steps, and may use the buffer for them.
  using Load = FunctionRef<ConstView<T>(Index, Buffer<T>&)>;

  /// The numbers from `first` up to `end`, longest sequence first.
  static List<Index> by_length(Index first, Index end, Length length) {
    List<Index> order = indices(end - first);
    for (Index& i : order) i += first;
    std::sort(order.begin(), order.end(),
              [&](Index a, Index b) { return std::pair(length(b), a) < std::pair(length(a), b); });
    return order;
  }

  /// `members` come longest first. Writes sequence i's latent vector to row i - first of `latent`.
  void forward(const Encoder& encoder, std::span<const Index> members, Index channels, Length length,
               Load load, bool remember, View<T> latent, Index first) {
    members_.assign(members.begin(), members.end());
    List<Index> lengths;
    for (const Index i : members_) lengths.push_back(length(i));
    order_.assign(std::move(lengths));
    const View<T> input = input_.shape(order_.rows(), channels);
    for (Index m = 0; m < members_.size(); ++m) {
      const ConstView<T> steps = load(members_[m], scratch_);
      for (Index t = 0; t < steps.rows; ++t) std::copy_n(steps.row(t), channels, input.row(order_.row(t, m)));
    }
    const ConstView<T> vectors = encoder.forward(order_, input, tape_, remember);
    for (Index m = 0; m < members_.size(); ++m)
      std::copy_n(vectors.row(m), vectors.cols, latent.row(members_[m] - first));
  }

  /// Row i of `latent_slopes` is sequence i's. Adds the gradient of its steps to target(i), if not empty.
  void backward(const Encoder& encoder, ConstView<T> latent_slopes, GradientViews<T> gradients,
                FunctionRef<View<T>(Index)> target) {
    const View<T> slopes = scratch_.shape(members_.size(), latent_slopes.cols);
    bool wanted = false;
    for (Index m = 0; m < members_.size(); ++m) {
      std::copy_n(latent_slopes.row(members_[m]), slopes.cols, slopes.row(m));
      wanted = wanted || !target(members_[m]).empty();
    }
    const ConstView<T> input_slopes = encoder.backward(order_, slopes, tape_, gradients, wanted);
    for (Index m = 0; m < members_.size(); ++m) {
      const View<T> steps = target(members_[m]);
      for (Index t = 0; t < steps.rows; ++t)
        kernel::add_scaled(steps.row(t), T{1}, input_slopes.row(order_.row(t, m)), steps.cols);
    }
  }

 private:
  List<Index> members_;
  StepOrder order_;
  Buffer<T> input_, scratch_;
  typename Encoder::Tape tape_;
};

}  // namespace lvq::detail
