#pragma once

#include <bit>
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

  /// Cuts that order into shards of about the same number of steps, and returns where each starts, and the
  /// end. Their number is a power of two, which suits any number of cores, and does not depend on those.
  static List<Index> cut(const List<Index>& order, Length length, Index least) {
    const auto parts = static_cast<Index>(
        std::bit_floor(static_cast<std::size_t>(std::clamp<Index>(order.size() / least, 2, 64))));
    Index total = 0, sum = 0;
    for (const Index i : order) total += length(i);
    List<Index> starts = {0};
    for (Index i = 0; i < order.size(); ++i) {
      if ((sum += length(order[i])) * parts >= total * starts.size() || i + 1 == order.size())
        starts.push_back(i + 1);
    }
    return starts;
  }

  /// `members` come longest first. Writes sequence i's latent vector to row i - first of `latent`.
  void forward(const Encoder& encoder, std::span<const Index> members, Index channels, Length length,
               Load load, bool remember, View<T> latent, Index first) {
    members_.assign(members.begin(), members.end());
    List<Index> lengths;
    for (const Index i : members_) lengths.push_back(length(i));
    order_.assign(std::move(lengths));
    const View<T> input = input_.shape(order_.rows(), channels);
    for (Index m = 0; m < members_.size(); ++m) order_.scatter(load(members_[m], scratch_), m, input);
    const ConstView<T> vectors = encoder.forward(order_, input, tape_, remember);
    for (Index m = 0; m < members_.size(); ++m)
      std::copy_n(vectors.row(m), vectors.cols, latent.row(members_[m] - first));
  }

  /// Row i of `latent_slopes` is sequence i's. Adds the gradient of its steps to target(i), if not empty.
  void backward(const Encoder& encoder, ConstView<T> latent_slopes, GradientViews<T> gradients,
                FunctionRef<View<T>(Index)> target) {
    const View<T> slopes = scratch_.shape(members_.size(), latent_slopes.cols);
    List<char> wanted;
    for (Index m = 0; m < members_.size(); ++m) {
      std::copy_n(latent_slopes.row(members_[m]), slopes.cols, slopes.row(m));
      wanted.push_back(target(members_[m]).empty() ? 0 : 1);
    }
    const ConstView<T> input_slopes = encoder.backward(order_, slopes, tape_, gradients, wanted);
    for (Index m = 0; m < members_.size(); ++m) {
      const View<T> steps = target(members_[m]);
      order_.gather(input_slopes, m, scratch_.shape(steps.rows, steps.cols));
      kernel::add_scaled(steps.data, T{1}, scratch_.data(), steps.rows * steps.cols);
    }
  }

 private:
  List<Index> members_;
  StepOrder order_;
  Buffer<T> input_, scratch_;
  typename Encoder::Tape tape_;
};

}  // namespace lvq::detail
