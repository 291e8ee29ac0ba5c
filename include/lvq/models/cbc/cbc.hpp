#pragma once

// Classification-by-Components (Saralajew et al. 2019). It detects learned components in a sample, and lets
// each class reason over which must be there, which must not, and which do not matter. Samples and components
// pass through the same extractor, which by default has no layers. What it can do is in Model and
// ComponentModel.
//
//     lvq::Cbc<lvq::Cosine<float>> model({.structure = {.image = {28, 28, 1}},
//                                         .extractor = lvq::four_layer_cnn()});
//     model.fit(x, y);

#include "lvq/layers/network.hpp"
#include "lvq/models/cbc/component_model.hpp"
#include "lvq/models/cbc/growth.hpp"
#include "lvq/models/cbc/loss.hpp"
#include "lvq/models/cbc/starts.hpp"
#include "lvq/models/cbc/trainer.hpp"
#include "lvq/models/configured.hpp"
#include "lvq/optimizer/adam.hpp"
#include "lvq/squashing/hinge.hpp"

namespace lvq {

template <Detection D, Squashing S = Hinge, Optimizer O = Adam, class Extractor = Network<typename D::Scalar>>
class Cbc final : public detail::Configured<Cbc<D, S, O, Extractor>, ComponentModel<typename D::Scalar>,
                                            CbcOptions<D, S, O, Extractor>, false> {
  using T = typename D::Scalar;
  using Base = typename Cbc::Configured;
  using Base::options_;
  using Pipeline = detail::CbcPipeline<D, Extractor>;
  using Step = detail::CbcStep<D, Extractor>;
  using WorstCase = detail::WorstCase<D, Extractor>;

 public:
  using Options = CbcOptions<D, S, O, Extractor>;

  Cbc() : Cbc(Options{}) {}
  /// Refuses an impossible geometry.
  explicit Cbc(const Options& options);
  Cbc(const Cbc&) = default;
  Cbc(Cbc&&) noexcept = default;
  Cbc& operator=(const Cbc&) = default;
  Cbc& operator=(Cbc&&) noexcept = default;
  ~Cbc() override;

  /// Adds components, in the user's units and with all their versions, to a process.
  void add_components(const Matrix<T>& components, Index process = 0) {
    change([&](Cbc& next) { next.append(components, process); });
  }

  /// Adds a class that is recognised by new components of the first process. Train on with `warm_start`.
  void add_class(int label, const Matrix<T>& components, const std::string& name = {}) {
    change([&](Cbc& next) { next.insert_class(label, components, name); });
  }

  /// From now on, training leaves these components and the reasoning of these labels alone.
  void fix(const std::vector<Index>& components, const std::vector<int>& labels = {}) {
    change([&](Cbc& next) {
      next.options_.fixed_components = components;
      next.options_.fixed_classes = labels;
      next.configure(next.pipeline_.reasoning.process());
    });
  }

  /// These may be changed between runs.
  void use_squared_error(bool on) { options_.squared_error = on; }
  void use_soft_rival(double sharpness) { options_.soft_rival = sharpness; }

  const D& detection() const { return fitted_pipeline().detection; }
  const CbcShapes& shapes() const override { return fitted_pipeline().shapes; }
  ReasoningTables<T> reasoning() const override { return fitted_pipeline().reasoning.tables(); }
  /// What the extractor makes of the scaled components; computed once, after training.
  const Matrix<T>& component_features() const { return fitted_pipeline().features; }

  Matrix<T> components() const override {
    this->require_fitted();
    return this->input().unscaled(components_, box_);
  }

  /// What the extractor makes of the scaled samples: images of shapes().features.
  Matrix<T> extract(const Samples<T>& x) const {
    Matrix<T> result(x.size(), shapes().features.size());
    for_each_group(x, [&](Index first, ConstView<T> images, typename Pipeline::Tape& tape) {
      pipeline_.extractor.forward(images, shapes().image, tape.extractor, LayerMode::predict)
          .copy_to(View<T>(result).middle_rows(first, images.rows));
    });
    return result;
  }

  Matrix<T> detection_maps(const Samples<T>& x) const override {
    Matrix<T> result(x.size(), shapes().detections().size());
    for_each_group(x, [&](Index first, ConstView<T> images, typename Pipeline::Tape& tape) {
      pipeline_.detect(images, tape, LayerMode::predict);
      tape.detections.view().copy_to(View<T>(result).middle_rows(first, images.rows));
    });
    return result;
  }

  ReasoningMatch<T> match(const Samples<T>& x, int label) const override {
    require(x.size() == 1, "match takes one sample, not ", x.size());
    ReasoningMatch<T> found;
    for_each_group(x, [&](Index /*first*/, ConstView<T> image, typename Pipeline::Tape& tape) {
      Matrix<T> possibilities(1, this->labels().size());
      pipeline_.forward(image, tape, LayerMode::predict, possibilities);
      const auto [place, row] =
          pipeline_.best_reasoning(tape, 0, detail::classes_of(this->labels(), {label}, "sample")[0]);
      const Index across = shapes().window.output(shapes().pooled(), 1).width;
      found = {row, place / across, place % across, tape.windows.middle_rows(place, 1).copy()};
    });
    return found;
  }

  std::function<double(const double*, Index)> safe_radius() const override {
    if (!WorstCase::suits(fitted_pipeline())) return {};
    return [this, worst = WorstCase(pipeline_)](const double* z, Index c) mutable {
      return worst.safe_radius(z, c, this->rule());
    };
  }

  std::string kind() const override { return detail::concat("cbc/", D::name); }

  Parameters<T> parameters() override {
    const CbcShapes& s = pipeline_.shapes;
    // Pixels in [0, 1] vary less than z-scores.
    const double size = images_ ? 0.25 : 1;
    Parameters<T> all = {{.name = "components",
                          .value = &components_,
                          .rows = s.components * s.versions,
                          .cols = s.component.size(),
                          .role = Role::prototypes,
                          .entry_step = size,
                          .gradient_step = size * size * static_cast<double>(s.component.size()),
                          .stiffness = 1}};
    pipeline_.reasoning.add_parameters(all);
    pipeline_.detection.add_parameters(all);
    pipeline_.extractor.add_parameters(all, "extractor.");
    return all;
  }

 private:
  const Pipeline& fitted_pipeline() const {
    this->require_fitted();
    return pipeline_;
  }

  detail::InputOptions input_options() const override {
    return {options_.scaling, Scaling::per_column, Scaling::per_column, options_.structure.image,
            options_.gaps};
  }

  detail::TrainingDefaults training_defaults(Index samples) const override {
    detail::TrainingDefaults defaults = Base::training_defaults(samples);
    defaults.searches = options_.initial_components.size() == 0;
    return defaults;
  }

  /// Components of images stay within the data's range, and so stay images.
  void fit_input(const detail::LabelledRows<T>& rows, const detail::InputOptions& given) override {
    detail::InputOptions options = given;
    images_ = !options.image.empty();
    if (images_) options.for_pixels = Scaling::peak;
    Base::fit_input(rows, options);
    box_ = options_.box;
    if (box_ || !images_ || !this->input().plain()) return;
    Box range = {infinity, -infinity};
    for (const detail::ColumnSummary& column : detail::summarise_columns(rows.x))
      range = {std::min(range.low, column.low), std::max(range.high, column.high)};
    if (range.low < range.high) box_ = range;
  }

  /// An empty image is a table's row.
  void configure_shapes(const ImageShape& image) {
    const CbcStructure& s = options_.structure;
    require(!image.empty() || (s.patch.whole() && s.pool == 1), "`patch` and `pool` need images");
    const ImageShape shape = image.empty() ? ImageShape{1, 1, this->input().features()} : image;
    require(shape.valid(), "the image shape ", shape, " is impossible");
    pipeline_.extractor.configure(options_.extractor, shape);
    pipeline_.shapes = detail::cbc_shapes(s, shape, pipeline_.extractor);
  }

  /// Sizes what depends on the classes and on the components, of which `process` lists the owners.
  void configure(const List<Index>& process) {
    CbcShapes& s = pipeline_.shapes;
    require(s.image.size() == this->input().features(), "images of ", s.image, " have ", s.image.size(),
            " features, but the samples have ", this->input().features());
    s.components = process.size();
    require(s.components >= 1, "a CBC needs a component");
    for (const Index p : process)
      require(p >= 0 && p < options_.structure.processes, "there is no process ", p);
    for (const Index k : options_.fixed_components)
      require(k >= 0 && k < s.components, "there is no component ", k, " to fix");
    detail::classes_of(this->labels(), options_.fixed_classes, "fixed class");
    require(s.component == s.image || this->input().uniform(),
            "patches need the same scaling of every pixel: peak or none");
    pipeline_.reasoning.configure(options_.structure, s, this->labels().size(), process);
  }

  void configure(const detail::TrainingSet<T>& /*data*/) override {
    configure_shapes(images_ ? this->description().image : ImageShape{});
    const Index given = options_.initial_components.rows(), processes = options_.structure.processes;
    const Index each = options_.structure.components.value_or(
        given > 0 ? detail::ceil_div(given, processes * pipeline_.shapes.versions) : this->labels().size());
    require(each * processes <= (1 << 20), "a CBC takes at most 1,048,576 components");
    List<Index> process = detail::indices(each * processes);
    for (Index& k : process) k /= each;
    configure(process);
  }

  void start(const detail::TrainingSet<T>& data, Random random, bool /*weighs_classes*/) override {
    const CbcShapes& s = pipeline_.shapes;
    const Index classes = this->labels().size(), given = options_.initial_components.rows(),
                each = s.components / options_.structure.processes;
    CbcStart from = options_.start;
    require(given == 0 || from == CbcStart::automatic,
            "initial_components replace the start: leave that out");
    if (from == CbcStart::automatic)
      from = given == 0 && s.component == s.image ? CbcStart::kmeans : CbcStart::noise;
    require(given == 0 || given == s.components * s.versions, "there are ", given,
            " initial_components, but ", s.components * s.versions, " are needed");
    components_ = given > 0 ? scaled_components(options_.initial_components)
                            : detail::start_components(from, s, each, classes, data, random.fork(0));
    detail::start_reasoning(from, s, each, classes, pipeline_.reasoning, random.fork(1));
    pipeline_.extractor.start(random.fork(2));
    this->constrain(with_gradients(parameters()));
    const Matrix<T> some = data.sample(detail::indices(data.size()), Step::start_size(pipeline_), random);
    pipeline_.extractor.observe(some, s.image);
    prepare();
    finish();
    const double usual = pipeline_.usual_distance(some);
    pipeline_.detection.start(usual);
    if constexpr (requires { pipeline_.detection.start_on_table(usual); }) {
      if (this->input().is_table() && !this->input().uniform()) pipeline_.detection.start_on_table(usual);
    }
  }

  Matrix<T> scaled_components(const Matrix<T>& given) const {
    const CbcShapes& s = pipeline_.shapes;
    require(given.rows() > 0 && given.rows() % s.versions == 0 && given.cols() == s.component.size(),
            "components must come as rows of ", s.component.size(), " entries, ", s.versions,
            " for each, but these are ", given.rows(), " x ", given.cols());
    require(detail::first_non_finite(given.data(), given.size()) == given.size(),
            "the given components hold NaN or infinity");
    return this->input().scaled(given);
  }

  void fields(const Archive& archive) override {
    options_.fields(archive.within("options"));
    List<Index> process = pipeline_.reasoning.process();
    archive("component_processes", process);
    archive("component_box", box_);
    ImageShape image = images_ ? pipeline_.shapes.image : ImageShape{};
    archive("component_image", image);
    if (!archive.loading()) return;
    images_ = !image.empty();
    require(this->input().columns() == this->features(), "the scaling does not match the features");
    pipeline_.detection = D(options_.detection);
    configure_shapes(image);
    configure(process);
  }

  void change(FunctionRef<void(Cbc&)> edit) {
    this->require_fitted();
    this->atomically([&](Model<T>& next) {
      edit(static_cast<Cbc&>(next));
      static_cast<Cbc&>(next).state.run.forget_parameters();
    });
  }

  void append(const Matrix<T>& given, Index owner) {
    const Matrix<T> added = scaled_components(given), old = components_;
    const Index count = added.rows() / pipeline_.shapes.versions;
    components_.resize(old.rows() + added.rows(), old.cols());
    components_.topRows(old.rows()) = old;
    components_.bottomRows(added.rows()) = added;
    detail::append_components(pipeline_.reasoning, count);
    List<Index> process = pipeline_.reasoning.process();
    process.insert(process.end(), static_cast<std::size_t>(count), owner);
    configure(process);
  }

  void insert_class(int label, const Matrix<T>& given, const std::string& name) {
    require(detail::find_class(this->labels(), label) < 0, "the model already has the class ", label);
    append(given, 0);
    const Index c =
        std::lower_bound(this->labels().begin(), this->labels().end(), label) - this->labels().begin();
    const CbcShapes& s = pipeline_.shapes;
    detail::insert_reasonings(pipeline_.reasoning, c * s.reasonings, s.reasonings, given.rows() / s.versions);
    this->state.labels.insert(this->state.labels.begin() + c, label);
    this->state.decision = {};
    this->state.provenance = {};
    auto& names = this->description().class_names;
    if (!names.empty() || !name.empty()) {
      for (Index i = std::ssize(names); i + 1 < this->labels().size(); ++i)
        names.push_back(detail::concat(this->labels()[i < c ? i : i + 1]));
      names.insert(names.begin() + c, name.empty() ? detail::concat(label) : name);
    }
    configure(pipeline_.reasoning.process());
  }

  void prepare() override { pipeline_.extractor.prepare(); }
  void finish() override { const Step extracts_the_components(pipeline_, components_); }

  /// In scaled units, along the column that scaling stretches most.
  double worst_case_radius() const {
    if (options_.worst_case == 0) return 0;
    require(WorstCase::suits(pipeline_) && !options_.squared_error,
            "training for a radius needs whole components, no extractor and no `squared_error`");
    double stretch = 0;
    for (Index f = 0; f < this->input().features(); ++f) {
      if (this->input().is_number(f)) stretch = std::max<double>(stretch, this->input().factor()(f));
    }
    return stretch * options_.worst_case;
  }

  detail::LossSums accumulate(const detail::Batch<T>& batch, GradientViews<T> gradients) override {
    const auto loss = [&](Index right, double weight, const T* p, T* slopes) {
      return detail::possibility_loss(p, this->labels().size(), right, weight, options_.squashing,
                                      options_.squared_error, options_.soft_rival, slopes);
    };
    const detail::LossSums sums =
        Step(pipeline_, components_)
            .accumulate(batch, loss, gradients, options_.gradient_stop, worst_case_radius());
    const auto hold = [&](const Matrix<T>& parameter, Index item, Index rows) {
      if (const View<T> gradient = gradients.of(parameter); !gradient.empty())
        gradient.middle_rows(item * rows, rows).fill(0);
    };
    for (const Index k : options_.fixed_components) hold(components_, k, pipeline_.shapes.versions);
    for (const int label : options_.fixed_classes) {
      for (const Matrix<T>* table :
           {&pipeline_.reasoning.a, &pipeline_.reasoning.b, &pipeline_.reasoning.pixel_logits})
        hold(*table, detail::find_class(this->labels(), label), pipeline_.shapes.reasonings);
    }
    return sums;
  }

  void project(const Parameters<T>& parameters) override {
    if (box_ && !parameters[0].frozen()) this->input().keep_inside(components_, *box_);
    pipeline_.reasoning.project();
  }

  /// Maps a few images at a time, in parallel, and calls visit(first sample, images, tape).
  void for_each_group(const Samples<T>& x,
                      FunctionRef<void(Index, ConstView<T>, typename Pipeline::Tape&)> visit) const {
    this->check(x);
    const detail::Mapper<T> mapper(this->input(), x);
    detail::parallel_for(x.size(), Step::group_size(pipeline_), [&](Index begin, Index end) {
      typename Pipeline::Tape tape;
      detail::Buffer<T> images(end - begin, pipeline_.shapes.image.size());
      visit(begin, mapper.rows(begin, images.view()), tape);
    });
  }

  /// A class's distance is one minus its possibility.
  View<T> distances_of(ConstView<T> images, typename Pipeline::Tape& tape, LayerMode mode,
                       detail::Buffer<T>& buffer) const {
    const View<T> distances = buffer.shape(images.rows, this->labels().size());
    pipeline_.forward(images, tape, mode, distances);
    for (Index i = 0; i < distances.rows * distances.cols; ++i) distances.data[i] = 1 - distances.data[i];
    return distances;
  }

  void compute_class_distances(const Samples<T>& x, VisitDistances<T> visit) const override {
    for_each_group(x, [&](Index first, ConstView<T> images, typename Pipeline::Tape& tape) {
      detail::Buffer<T> buffer;
      const View<T> d = distances_of(images, tape, LayerMode::predict, buffer);
      for (Index i = 0; i < d.rows; ++i) visit(first + i, d.row(i), this->rule().winner(d.row(i), d.cols));
    });
  }

  void compute_gradient(const Samples<T>& x, ChooseWeights<T> choose, View<T> gradient) const override {
    const detail::Mapper<T> mapper(this->input(), x);
    for_each_group(x, [&](Index first, ConstView<T> images, typename Pipeline::Tape& tape) {
      detail::Buffer<T> buffer, weights;
      const View<T> d = distances_of(images, tape, LayerMode::differentiate, buffer),
                    slopes = weights.zeros(d.rows, d.cols);
      for (Index i = 0; i < d.rows; ++i) choose(first + i, d.row(i), slopes.row(i));
      kernel::scale(slopes.data, T{-1}, slopes.data, d.rows * d.cols);
      const View<T> by_features = pipeline_.backward(slopes, tape, {}, false, true);
      for (Index i = 0; i < d.rows; ++i)
        mapper.unscale_gradient(first + i, images.row(i), by_features.row(i), gradient.row(first + i));
    });
  }

  Matrix<T> components_;  // scaled
  Pipeline pipeline_;
  bool images_ = false;
  std::optional<Box> box_;
};

// Outside the class, so that lvq::compiled can stand in for them.
template <Detection D, Squashing S, Optimizer O, class Extractor>
Cbc<D, S, O, Extractor>::Cbc(const Options& options) : Base(options), pipeline_(options.detection) {
  if (options.structure.image.empty()) return;
  this->check_options();
  configure_shapes(options.structure.image);
}
template <Detection D, Squashing S, Optimizer O, class Extractor>
Cbc<D, S, O, Extractor>::~Cbc() = default;

}  // namespace lvq
