#pragma once

#include "lvq/margin/relative_difference.hpp"
#include "lvq/models/classifier_options.hpp"
#include "lvq/models/competition.hpp"
#include "lvq/models/configured.hpp"
#include "lvq/models/prototype_model.hpp"
#include "lvq/optimizer/adam.hpp"
#include "lvq/squashing/softplus.hpp"
#include "lvq/training/sharded_gradients.hpp"

namespace lvq {

/// Learning vector quantisation: a sample gets the label of its nearest prototype under D, and O minimises
/// the mean of S(M(distances)). The six vector models are aliases of this.
template <Dissimilarity D, Squashing S = Softplus, Optimizer O = Adam, Margin M = RelativeDifference>
class Classifier final : public Configured<Classifier<D, S, O, M>, VectorModel<typename D::Scalar>,
                                           ClassifierOptions<D, S, O, M>, D::smooth> {
  using T = typename D::Scalar;
  using Base = typename Classifier::Configured;
  using Base::options_;

  static_assert(
      D::quadratic_form || !ProbingMargin<M>,
      "BoundaryDistance needs a dissimilarity that is a quadratic form: use HypothesisMargin with this one.");

 public:
  using Options = ClassifierOptions<D, S, O, M>;

  Classifier() : Classifier(Options{}) {}
  explicit Classifier(const Options& options) : Base(options), codebook_(options.dissimilarity) {}

  /// The label of one sample of features() entries. For a small model, whose working memory fits into
  /// 4,096 scalars, it allocates nothing; a large one allocates once per thread.
  int predict_one(std::span<const T> x) const {
    const Samples<T> sample(ConstView<T>(x.data(), 1, std::ssize(x)));
    this->check(sample);
    const detail::FloatMode mode;
    constexpr Index small = 4096;
    alignas(64) T stack[small];
    T* memory = stack;
    if (const Index needed = sample.cols() + codebook_.room(1); needed > small) {
      thread_local detail::Buffer<T> buffer;
      memory = buffer.shape(1, needed).data;
    }
    const View<T> scaled(memory, 1, sample.cols());
    this->scaler_.apply(sample, 0, scaled, 0);
    Index winner = 0;
    codebook_.nearest(codebook_.block(scaled, scaled.row(1)), &winner);
    return this->labels_[codebook_.classes()[winner]];
  }

  Matrix<T> prototypes() const override {
    this->require_fitted();
    return this->scaler_.unscaled(codebook_.points, options_.box);
  }

  Matrix<T> best_approximation(const Samples<T>& x, Index prototype) const override {
    this->check(x);
    Matrix<T> points = copies_of(prototype, x.size());
    if constexpr (has_sets) {
      Matrix<T> scaled(1, x.cols()), residual(1, x.cols());
      for (Index i = 0; i < x.size(); ++i) {
        this->scaler_.apply(x, i, scaled, i);
        codebook_.metric.distance(scaled.data(), &points(i, 0), prototype, residual.data());
        points.row(i) = scaled - residual;
      }
    }
    return this->scaler_.unscaled(std::move(points));
  }

  Matrix<T> draw(Index prototype, Index count, double deviation = 1, std::uint64_t seed = 0) const override {
    Matrix<T> points = copies_of(prototype, count);
    if constexpr (has_sets) {
      Random random(seed);
      RowVector<T> offset(points.cols());
      for (Index i = 0; i < count; ++i) {
        codebook_.metric.draw(prototype, deviation / this->scaler_.unit(), random, offset.data());
        points.row(i) += offset;
      }
    }
    return this->scaler_.unscaled(std::move(points));
  }

  void keep_prototypes(const List<Index>& kept) override {
    this->require_fitted();
    this->atomically([&](Model<T>& next) { static_cast<Classifier&>(next).drop_all_but(kept); });
  }

  /// The fitted metric, with its relevances, matrices or bases.
  const D& dissimilarity() const {
    this->require_fitted();
    return codebook_.metric;
  }
  const List<Index>& prototype_classes() const override { return codebook_.classes(); }

  std::string kind() const override { return detail::concat("lvq/", D::name); }

  std::optional<Geometry> geometry() const override {
    this->require_fitted();
    if constexpr (Describable<D>) {
      const Scaler<T>& scaler = this->scaler_;
      return Geometry{codebook_.metric.shape(),
                      codebook_.points.template cast<double>(),
                      codebook_.classes(),
                      this->labels_,
                      scaler.center().template cast<double>(),
                      scaler.scale().template cast<double>(),
                      scaler.scaling() != Scaling::per_column,
                      std::numeric_limits<T>::epsilon()};
    }
    return std::nullopt;
  }

  Parameters<T> parameters() override {
    Parameters<T> all = {{.name = "prototypes",
                          .value = &codebook_.points,
                          .rows = codebook_.size(),
                          .cols = codebook_.features(),
                          .role = Role::prototypes,
                          .gradient_step = units().features,
                          .per_prototype = true}};
    codebook_.metric.add_parameters(all);
    return all;
  }

 private:
  /// A dissimilarity with set-prototypes can draw from them, and its distance() leaves the residual behind.
  static constexpr bool has_sets = requires(const D& d, Random& random, T* row) {
    d.draw(Index{}, 1.0, random, row);
  };

  struct alignas(64) Workspace {
    detail::Buffer<T> samples;
    Competition<D> competition;
    Tally tally;
  };

  void check_options() const override {
    Base::check_options();

    require(D::quadratic_form ||
                !detail::with_policy(options_.margin,
                                     []<class Chosen>(const Chosen&) { return ProbingMargin<Chosen>; }),
            "the boundary margin needs a dissimilarity that is a quadratic form, which ", D::name, " is not");
  }

  void start(const LabelledData<T>& data, Random random) override {
    this->check_shape(data.x);
    const bool given = options_.initial_prototypes.size() > 0 || !options_.initial_labels.empty();
    const List<Index> order = given ? order_of_given() : List<Index>();
    List<Index> classes =
        lvq::prototype_classes(this->labels_, options_.prototypes_per_class, options_.prototype_counts);
    if (given) {
      classes = classes_of(this->labels_, options_.initial_labels, "initial prototype");
      std::sort(classes.begin(), classes.end());
    }
    codebook_.configure({data.x.cols(), classes}, this->labels_.size());

    const Scaling usual = D::learns_scales ? Scaling::per_column : Scaling::common;
    this->scaler_.fit(data.x.rows(), data.rows,
                      options_.scaling == Scaling::automatic ? usual : options_.scaling);
    const Starter<T> starter(data, this->scaler_, this->labels_.size(), random);
    codebook_.points = given ? this->scaler_.scaled(select_rows(options_.initial_prototypes, order))
                             : starter.prototypes(classes, options_.start);
    starter.start_metric(codebook_.metric, codebook_.points, classes);
  }

  List<Index> order_of_given() const {
    const Matrix<T>& points = options_.initial_prototypes;
    const List<int> labels = options_.initial_labels;
    require(options_.prototypes_per_class == 1 && options_.prototype_counts.empty() &&
                options_.start == Start::kmeans,
            "initial_prototypes replace prototypes_per_class, prototype_counts and start: leave those out");
    require(points.rows() == labels.size() && points.cols() == this->features_, "initial_prototypes is ",
            points.rows(), " x ", points.cols(), ", but there are ", labels.size(), " initial_labels and ",
            this->features_, " features");
    require(detail::first_non_finite(points.data(), points.size()) == points.size(),
            "initial_prototypes holds NaN or infinity");
    List<Index> order = detail::indices(labels.size());
    std::sort(order.begin(), order.end(),
              [&](Index a, Index b) { return std::pair(labels[a], a) < std::pair(labels[b], b); });
    return order;
  }

  void fields(const Archive& archive) override {
    options_.fields(archive.within("options"));
    codebook_.fields(archive, options_.dissimilarity);

    List<Index> classes = codebook_.classes();
    archive("prototype_classes", classes);
    require(this->scaler_.features() == this->features_, "the scaling does not match the features");
    codebook_.configure({this->features_, classes}, this->labels_.size());
  }

  void drop_all_but(const List<Index>& kept) {
    List<Index> classes;
    for (Index i = 0; i < kept.size(); ++i) {
      require(kept[i] > (i == 0 ? -1 : kept[i - 1]) && kept[i] < codebook_.size(),
              "the prototypes to keep must exist and ascend");
      classes.push_back(codebook_.classes()[kept[i]]);
    }
    for (const Parameter<T>& p : parameters()) {
      if (!p.per_prototype) continue;
      const Index each = p.rows / codebook_.size();
      List<Index> rows;
      for (Index i = 0; i < kept.size() * each; ++i) rows.push_back(kept[i / each] * each + i % each);
      *p.value = select_rows(*p.value, rows);
    }
    codebook_.configure({this->features_, classes}, this->labels_.size());
    this->run_.forget_parameters();
  }

  void prepare() override { codebook_.metric.prepare(codebook_.points); }

  void finish() override {
    codebook_.metric.finish(codebook_.points);
    workspaces_ = {};
    shards_ = {};
    work_ = 0;
    for (const Parameter<T>& p : parameters()) work_ += p.rows * p.cols;
  }

  double penalty(GradientViews<T> gradients) const override {
    return codebook_.metric.penalty(gradients.from(1));
  }

  /// A large model's stages each run in parallel. For a small one, moving the samples between cores would
  /// cost more than the stages, so each core takes some samples through all of them.
  Tally accumulate(const Batch<T>& batch, GradientViews<T> gradients) override {
    constexpr Index shard = 64;
    const auto compete = [&](const Batch<T>& part, GradientViews<T> own, Workspace& space) {
      const View<T> samples = space.samples.shape(part.size(), this->features_);
      part.gather(this->scaler_, 0, samples);
      space.tally = space.competition(
          codebook_, options_.squashing, options_.margin, units(), this->scaler_, part,
          {.samples = samples, .prototype_gradient = own[0], .metric_gradient = own.from(1)});
    };
    const List<View<T>> targets = gradients.all();
    Index entries = 0;
    for (const View<T>& target : targets) entries += target.rows * target.cols;
    const bool small = gradients.wanted() && entries <= 32768 && this->features_ >= 128;
    const Index shards = small ? detail::ceil_div(batch.size(), shard) : 1;
    workspaces_.resize(std::max(shards, workspaces_.size()));
    if (shards == 1) {
      compete(batch, gradients, workspaces_[0]);
    } else {
      shards_.run(shards, targets, [&](Index s, GradientViews<T> own) {
        compete(batch.part(s * shard, shard), own, workspaces_[s]);
      });
    }
    Tally total;
    for (Index s = 0; s < shards; ++s) total += workspaces_[s].tally;
    return total;
  }

  void project(const Parameters<T>& parameters) override {
    if (options_.box && !parameters[0].frozen()) this->scaler_.clip(codebook_.points, *options_.box);
    codebook_.project(parameters, 1);
  }

  /// Scales the samples block by block, in parallel, and calls visit(first sample, block).
  void for_each_block(const Samples<T>& x, FunctionRef<void(Index, const Block<T>&)> visit) const {
    constexpr Index block = 96;
    detail::parallel_for(x.size(), block * detail::grain_for(4 * work_), [&](Index begin, Index end) {
      thread_local detail::Buffer<T> sample_buffer;
      thread_local detail::Buffer<T> memory;
      for (Index first = begin; first < end; first += block) {
        const View<T> samples = sample_buffer.shape(std::min(block, end - first), x.cols());
        visit(first, codebook_.block(this->scaler_.apply_rows(x, first, samples), memory));
      }
    });
  }

  void compute_winners(const Samples<T>& x, Index* out) const override {
    for_each_block(x, [&](Index first, const Block<T>& block) { codebook_.nearest(block, out + first); });
  }

  void compute_distances(const Samples<T>& x, View<T> out) const override {
    for_each_block(x, [&](Index first, const Block<T>& block) {
      codebook_.distances(block, user_distance(), out.middle_rows(first, block.samples.rows));
    });
  }

  void compute_costs(const Samples<T>& x, View<T> costs, const ChooseWeights<T>* choose,
                     View<T> gradient) const override {
    for_each_block(x, [&](Index first, const Block<T>& block) {
      const Index rows = block.samples.rows, classes = costs.cols;
      codebook_.costs(block, user_distance(), costs.middle_rows(first, rows));
      if (choose == nullptr) return;
      List<Pair<T>> pairs;
      for (Index i = 0; i < rows; ++i) {
        List<T> weights(classes, T{0});
        (*choose)(first + i, costs.row(first + i), weights.data());
        for (Index c = 0; c < classes; ++c) {
          if (weights[c] != 0)
            pairs.push_back(
                {i, codebook_.nearest_of_class(block.distances.row(i), c), weights[c] * user_distance()});
        }
      }
      PairSorter<T> sorter;
      codebook_.metric.add_gradients({.samples = block.samples,
                                      .codes = block.codes,
                                      .measured = true,
                                      .prototypes = block.prototypes,
                                      .pairs = sorter(pairs, codebook_.size()),
                                      .sample_gradient = gradient.middle_rows(first, rows)});
      for (Index i = 0; i < rows; ++i) this->scaler_.unscale_gradient(gradient.row(first + i));
    });
  }

  Matrix<T> copies_of(Index prototype, Index count) const {
    this->require_fitted();
    require(prototype >= 0 && prototype < codebook_.size(), "there is no prototype ", prototype);
    require(count >= 0, "the count must be >= 0, but is ", count);
    return select_rows(codebook_.points, List<Index>(count, prototype));
  }

  Units units() const {
    return {D::degree, this->fitted() ? this->scaler_.unit() : 1, static_cast<double>(this->features_)};
  }
  T user_distance() const { return static_cast<T>(std::pow(this->scaler_.unit(), D::degree)); }

  Codebook<D> codebook_;
  List<Workspace> workspaces_;
  ShardedGradients<T> shards_;
  Index work_ = 0;  // the parameters' size: about the products that one sample needs
};

}  // namespace lvq
