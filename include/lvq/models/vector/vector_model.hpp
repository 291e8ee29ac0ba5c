#pragma once

// Any of the vector models, whatever its policies: prototypes that are points, or sets of points, among the
// samples.

#include "lvq/models/prototype_model.hpp"
#include "lvq/training/sharded_gradients.hpp"
#include "lvq/training/starts.hpp"

namespace lvq {

template <class T>
class VectorModel : public PrototypeModel<T> {
 public:
  /// The label of one sample of features() numbers. For a small model, whose working memory fits into 4,096
  /// scalars, it allocates nothing.
  int predict_one(std::span<const T> x) const;

  /// One per row, in the user's columns and units.
  Matrix<T> prototypes() const;
  /// For each sample, the nearest point of that prototype's set; a plain prototype is a set of one point.
  Matrix<T> best_approximation(const Samples<T>& x, Index prototype) const;
  /// Random points of that prototype's set: uniform in an orthotope, and in a subspace normal, with the given
  /// deviation in the user's units along each tangent.
  Matrix<T> draw(Index prototype, Index count, double deviation = 1, std::uint64_t seed = 0) const;
  /// Drops all prototypes but those listed, in ascending order. Each class must keep one.
  void keep_prototypes(const List<Index>& kept);

  std::optional<detail::Geometry> geometry() const final {
    this->require_fitted();
    return codebook_.geometry();
  }

  Parameters<T> parameters() final;

 protected:
  using PrototypeModel<T>::codebook_;

  /// The options that do not depend on the policies.
  struct Plan {
    Index per_class;
    const std::map<int, int>& counts;
    Start start;
    const Matrix<T>& given;
    const std::vector<int>& given_labels;
    std::optional<Box> box;
    std::optional<double> samples_per_prototype;

    bool is_given() const { return given.size() > 0 || !given_labels.empty(); }
  };

  virtual Plan plan() const = 0;
  virtual std::unique_ptr<detail::Metric<T>> make_metric() const = 0;
  virtual detail::LossSums compete(const detail::Round<T>& round) const = 0;
  /// The start of the margin's own parameters, if it has any; `from` measures what they may need.
  virtual std::vector<double> start_margin(FunctionRef<MarginStart()> from) const = 0;

  void codebook_fields(const Archive& archive);

 private:
  void configure(const detail::TrainingSet<T>& data) final;
  void start(const detail::TrainingSet<T>& data, Random random, bool weighs_classes) final;
  void restart_class(const detail::TrainingSet<T>& data, Index c, Random random) final;
  void leave_span(ConstView<T> span) final;
  detail::LossSums accumulate(const detail::Batch<T>& batch, GradientViews<T> gradients) final;
  void for_each_block(const Samples<T>& x, typename PrototypeModel<T>::VisitBlock visit) const final;
  void compute_gradient(const Samples<T>& x, ChooseWeights<T> choose, View<T> gradient) const final;

  void prepare() final { codebook_.prepare(); }

  void finish() final {
    codebook_.finish(this->rule());
    work_ = 0;
    for (const Parameter<T>& p : parameters()) work_ += p.rows * p.cols;
  }

  double penalty(GradientViews<T> gradients) const final {
    return codebook_.metric->penalty(gradients.from(1));
  }

  void project(const Parameters<T>& all) final {
    if (const std::optional<Box> box = plan().box; box && !all[0].frozen())
      this->input().keep_inside(codebook_.points, *box);
    codebook_.project(all);
  }

  double distance_unit() const final {
    return std::pow(this->input().unit(), codebook_.metric->traits().degree);
  }

  /// Keeps the metric's parameters, and what it has settled.
  void reconfigure(Layout layout) {
    codebook_.configure(std::move(codebook_.metric), std::move(layout), this->labels().size());
  }
  MarginStart measure_start(const detail::TrainingSet<T>& data, Random random, bool weighs_classes);
  /// The plain formula, if the prototypes are sets among the samples. Throws if there is no such prototype.
  std::shared_ptr<const detail::PlainMetric> sets(Index prototype) const;

  Matrix<T> margin_parameters_;
  Index margin_parameter_count_ = 0;
  Index work_ = 0;  // the parameters' size: about the products that one sample needs
};

#ifdef LVQ_COMPILED
extern template class VectorModel<float>;
#endif

}  // namespace lvq

#include "lvq/models/vector/training.hpp"
#include "lvq/models/vector/use.hpp"
