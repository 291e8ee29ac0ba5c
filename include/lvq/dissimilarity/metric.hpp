#pragma once

// A dissimilarity behind virtual calls, which come once per block of samples. So the models are compiled once
// for each scalar, and a further dissimilarity costs only its own code.

#include "lvq/core/cloned.hpp"
#include "lvq/dissimilarity/concept.hpp"

namespace lvq::detail {

struct MetricTraits {
  std::string_view name;
  int degree;
  bool learns_scales, keeps_origin, quadratic_form, rotates, bounds_rounding;
};

template <class T>
class Metric {
 public:
  virtual ~Metric() = default;
  virtual std::unique_ptr<Metric> clone() const = 0;
  virtual MetricTraits traits() const = 0;

  // See DissimilarityBase.
  virtual void configure(const Layout& layout) = 0;
  virtual void start(const MetricStart<T>& start) = 0;
  virtual void add_parameters(Parameters<T>& parameters) = 0;
  virtual void fields(const Archive& archive) = 0;
  virtual void prepare(ConstView<T> prototypes) = 0;
  virtual void finish(ConstView<T> prototypes) = 0;
  virtual Index code_size() const = 0;
  virtual void encode(ConstView<T> samples, View<T> codes) const = 0;
  virtual T distance(const T* x, const T* w, Index k, T* scratch) const = 0;
  virtual void distances(const Block<T>& block) const = 0;
  virtual void bound_rounding(const Block<T>& block) const = 0;
  virtual bool screen(const Block<T>& block) const = 0;
  virtual void add_gradients(const Backward<T>& backward) const = 0;
  virtual double penalty(GradientViews<T> gradients) const = 0;
  virtual void project() = 0;
  virtual std::optional<MetricShape> shape() const = 0;
};

template <Dissimilarity D, class T = typename D::Scalar>
class MetricOf final : public Metric<T> {
 public:
  explicit MetricOf(const typename D::Options& options) : policy(options) {}

  static const D& in(const Metric<T>& metric) { return static_cast<const MetricOf&>(metric).policy; }

  std::unique_ptr<Metric<T>> clone() const override { return std::make_unique<MetricOf>(*this); }
  MetricTraits traits() const override {
    return {D::name,           D::degree,  D::learns_scales,  D::keeps_origin,
            D::quadratic_form, D::rotates, D::bounds_rounding};
  }

  void configure(const Layout& layout) override { policy.configure(layout); }
  void start(const MetricStart<T>& start) override { policy.start(start); }
  void add_parameters(Parameters<T>& parameters) override { policy.add_parameters(parameters); }
  void fields(const Archive& archive) override { policy.fields(archive); }
  void prepare(ConstView<T> prototypes) override { policy.prepare(prototypes); }
  void finish(ConstView<T> prototypes) override { policy.finish(prototypes); }
  Index code_size() const override { return policy.code_size(); }
  void encode(ConstView<T> samples, View<T> codes) const override { policy.encode(samples, codes); }
  T distance(const T* x, const T* w, Index k, T* scratch) const override {
    return policy.distance(x, w, k, scratch);
  }
  void distances(const Block<T>& block) const override { policy.distances(block); }
  void bound_rounding(const Block<T>& block) const override { policy.bound_rounding(block); }
  bool screen(const Block<T>& block) const override { return policy.screen(block); }
  void add_gradients(const Backward<T>& backward) const override { policy.add_gradients(backward); }
  double penalty(GradientViews<T> gradients) const override { return policy.penalty(gradients); }
  void project() override { policy.project(); }
  std::optional<MetricShape> shape() const override {
    if constexpr (requires { policy.shape(); }) return policy.shape();
    return std::nullopt;
  }

  D policy;
};

/// Saves, loads, checks, lists or sets a dissimilarity's options, which its own fields() declares.
template <Dissimilarity D>
void dissimilarity_fields(const Archive& archive, typename D::Options& options) {
  D policy(options);
  policy.fields(archive.within("dissimilarity"));
  if constexpr (requires { policy.options(); }) options = policy.options();
}

}  // namespace lvq::detail
