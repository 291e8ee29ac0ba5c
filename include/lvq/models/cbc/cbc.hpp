#pragma once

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

/// Classification-by-Components: detects learned components in a sample, and lets each class reason over
/// which must be there, which must not, and which do not matter. Samples and components pass through the same
/// extractor, which by default has no layers.
template <Detection D, Squashing S = Hinge, Optimizer O = Adam, class Extractor = Network<typename D::Scalar>>
class Cbc final : public Configured<Cbc<D, S, O, Extractor>, ComponentModel<typename D::Scalar>,
                                    CbcOptions<D, S, O, Extractor>, false> {
  using T = typename D::Scalar;
  using Base = typename Cbc::Configured;
  using Base::options_;
  using Pipeline = CbcPipeline<D, Extractor>;
  using Trainer = CbcTrainer<D, Extractor>;

 public:
  using Options = CbcOptions<D, S, O, Extractor>;

  Cbc() : Cbc(Options{}) {}
  /// Refuses an impossible geometry.
  explicit Cbc(const Options& options) : Base(options), pipeline_(options.detection) {
    if (!options.structure.image.empty()) configure_shapes();
  }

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

  /// May be changed between runs.
  void use_squared_error(bool on) { options_.squared_error = on; }

  const D& detection() const { return fitted_pipeline().detection; }
  const CbcShapes& shapes() const override { return fitted_pipeline().shapes; }
  ReasoningTables<T> reasoning() const override { return fitted_pipeline().reasoning.tables(); }
  /// What the extractor makes of the scaled components; computed once, after training.
  const Matrix<T>& component_features() const { return fitted_pipeline().features; }

  Matrix<T> components() const override {
    this->require_fitted();
    return this->scaler_.unscaled(components_, options_.box);
  }

  /// What the extractor makes of the scaled samples: images of shapes().features.
  Matrix<T> extract(const Samples<T>& x) const {
    Matrix<T> result(x.size(), shapes().features.size());
    for_each_group(x, [&](Index first, ConstView<T> images, typename Pipeline::Tape& tape) {
      pipeline_.extractor.forward(images, shapes().image, tape.extractor, false)
          .copy_to(View<T>(result).middle_rows(first, images.rows));
    });
    return result;
  }

  Matrix<T> detection_maps(const Samples<T>& x) const override {
    Matrix<T> result(x.size(), shapes().detections().size());
    for_each_group(x, [&](Index first, ConstView<T> images, typename Pipeline::Tape& tape) {
      pipeline_.detect(images, tape, false);
      tape.detections.view().copy_to(View<T>(result).middle_rows(first, images.rows));
    });
    return result;
  }

  ReasoningMatch<T> match(const Samples<T>& x, int label) const override {
    require(x.size() == 1, "match takes one sample, not ", x.size());
    ReasoningMatch<T> found;
    for_each_group(x, [&](Index /*first*/, ConstView<T> image, typename Pipeline::Tape& tape) {
      Matrix<T> possibilities(1, this->labels_.size());
      pipeline_.forward(image, tape, false, possibilities);
      const auto [place, row] =
          pipeline_.best_reasoning(tape, 0, classes_of(this->labels_, {label}, "sample")[0]);
      const Index across = shapes().window.output(shapes().pooled(), 1).width;
      found = {row, place / across, place % across, tape.windows.middle_rows(place, 1).copy()};
    });
    return found;
  }

  std::string kind() const override { return detail::concat("cbc/", D::name); }

  Parameters<T> parameters() override {
    const CbcShapes& s = pipeline_.shapes;
    // Pixels in [0, 1] vary less than z-scores.
    const double size = options_.structure.image.empty() ? 1 : 0.25;
    Parameters<T> all = {{.name = "components",
                          .value = &components_,
                          .rows = s.components * s.versions,
                          .cols = s.component.size(),
                          .role = Role::prototypes,
                          .entry_step = size,
                          .gradient_step = size * size * static_cast<double>(s.component.size())}};
    pipeline_.reasoning.add_parameters(all);
    places_.detection = all.size();
    pipeline_.detection.add_parameters(all);
    places_.extractor = all.size();
    pipeline_.extractor.add_parameters(all, "extractor.");
    places_.end = all.size();
    return all;
  }

 private:
  const Pipeline& fitted_pipeline() const {
    this->require_fitted();
    return pipeline_;
  }

  void configure_shapes() {
    const CbcStructure& s = options_.structure;
    const ImageShape image = s.image.empty() ? ImageShape{1, 1, this->features_} : s.image;
    require(image.valid(), "the image shape ", image, " is impossible");
    pipeline_.extractor.configure(options_.extractor, image);
    pipeline_.shapes = cbc_shapes(s, image, pipeline_.extractor);
  }

  /// Sizes what depends on the classes and on the components, of which `process` lists the owners.
  void configure(const List<Index>& process) {
    CbcShapes& s = pipeline_.shapes;
    require(s.image.size() == this->features_, "images of ", s.image, " have ", s.image.size(),
            " features, but the samples have ", this->features_);
    s.components = process.size();
    require(s.components >= 1, "a CBC needs a component");
    for (const Index p : process)
      require(p >= 0 && p < options_.structure.processes, "there is no process ", p);
    for (const Index k : options_.fixed_components)
      require(k >= 0 && k < s.components, "there is no component ", k, " to fix");
    classes_of(this->labels_, options_.fixed_classes, "fixed class");
    require(s.component == s.image || this->scaler_.uniform(),
            "patches need the same scaling of every pixel: peak or none");
    pipeline_.reasoning.configure(options_.structure, s, this->labels_.size(), process);
  }

  void start(const LabelledData<T>& data, Random random) override {
    this->check_shape(data.x);
    configure_shapes();
    if (options_.structure.image.size() == this->features_)
      this->description().image = options_.structure.image;
    const Scaling usual = options_.structure.image.empty() ? Scaling::per_column : Scaling::peak;
    this->scaler_.fit(data.x.rows(), data.rows,
                      options_.scaling == Scaling::automatic ? usual : options_.scaling);
    const CbcShapes& s = pipeline_.shapes;
    const Index classes = this->labels_.size(), given = options_.initial_components.rows(),
                processes = options_.structure.processes;
    const Index each = options_.structure.components.value_or(
        given > 0 ? detail::ceil_div(given, processes * s.versions) : classes);
    List<Index> process = detail::indices(each * processes);
    for (Index& k : process) k /= each;
    configure(process);

    CbcStart from = options_.start;
    require(given == 0 || from == CbcStart::automatic,
            "initial_components replace the start: leave that out");
    if (from == CbcStart::automatic)
      from = given == 0 && s.component == s.image ? CbcStart::kmeans : CbcStart::noise;
    require(given == 0 || given == s.components * s.versions, "there are ", given,
            " initial_components, but ", s.components * s.versions, " are needed");
    components_ = given > 0 ? scaled_components(options_.initial_components)
                            : start_components(from, s, each, classes, data, this->scaler_, random.fork(0));
    start_reasoning(from, s, each, classes, pipeline_.reasoning, random.fork(1));
    pipeline_.extractor.start(random.fork(2));
    this->constrain(with_gradients(parameters()));
    prepare();
    pipeline_.detection.start(pipeline_.usual_distance(
        scaled_sample(data.x, data.rows, 4 * Trainer::group_size(pipeline_), this->scaler_, random)));
  }

  Matrix<T> scaled_components(const Matrix<T>& given) const {
    const CbcShapes& s = pipeline_.shapes;
    require(given.rows() > 0 && given.rows() % s.versions == 0 && given.cols() == s.component.size(),
            "components must come as rows of ", s.component.size(), " entries, ", s.versions,
            " for each, but these are ", given.rows(), " x ", given.cols());
    require(detail::first_non_finite(given.data(), given.size()) == given.size(),
            "the given components hold NaN or infinity");
    return this->scaler_.scaled(given);
  }

  void fields(const Archive& archive) override {
    options_.fields(archive.within("options"));
    List<Index> process = pipeline_.reasoning.process();
    archive("component_processes", process);
    if (!archive.loading()) return;
    require(this->scaler_.features() == this->features_, "the scaling does not match the features");
    pipeline_.detection = D(options_.detection);
    configure_shapes();
    configure(process);
  }

  void change(FunctionRef<void(Cbc&)> edit) {
    this->require_fitted();
    this->atomically([&](Model<T>& next) {
      edit(static_cast<Cbc&>(next));
      static_cast<Cbc&>(next).run_.forget_parameters();
    });
  }

  void append(const Matrix<T>& given, Index owner) {
    const Matrix<T> added = scaled_components(given), old = components_;
    const Index count = added.rows() / pipeline_.shapes.versions;
    components_.resize(old.rows() + added.rows(), old.cols());
    components_.topRows(old.rows()) = old;
    components_.bottomRows(added.rows()) = added;
    append_components(pipeline_.reasoning, count);
    List<Index> process = pipeline_.reasoning.process();
    process.insert(process.end(), static_cast<std::size_t>(count), owner);
    configure(process);
  }

  void insert_class(int label, const Matrix<T>& given, const std::string& name) {
    require(find_class(this->labels_, label) < 0, "the model already has the class ", label);
    append(given, 0);
    const Index c =
        std::lower_bound(this->labels_.begin(), this->labels_.end(), label) - this->labels_.begin();
    const CbcShapes& s = pipeline_.shapes;
    insert_reasonings(pipeline_.reasoning, c * s.reasonings, s.reasonings, given.rows() / s.versions);
    this->labels_.insert(this->labels_.begin() + c, label);
    auto& names = this->description().class_names;
    if (!names.empty() || !name.empty()) {
      for (Index i = std::ssize(names); i + 1 < this->labels_.size(); ++i)
        names.push_back(detail::concat(this->labels_[i < c ? i : i + 1]));
      names.insert(names.begin() + c, name.empty() ? detail::concat(label) : name);
    }
    configure(pipeline_.reasoning.process());
  }

  void prepare() override {
    pipeline_.extractor.prepare();
    trainer_.extract_components(pipeline_, components_);
    pipeline_.prepare();
  }

  void finish() override { trainer_ = {}; }

  Tally accumulate(const Batch<T>& batch, GradientViews<T> gradients) override {
    const auto loss = [&](Index i, const T* p, T* pulls) {
      return possibility_loss(p, this->labels_.size(), batch.class_of(i), batch.weight(i), options_.squashing,
                              options_.squared_error, pulls);
    };
    const Tally tally = trainer_.accumulate(pipeline_, this->scaler_, batch, loss, gradients, places_,
                                            options_.gradient_stop);
    const auto hold = [&](Index parameter, Index item, Index rows) {
      if (!gradients[parameter].empty()) gradients[parameter].middle_rows(item * rows, rows).fill(0);
    };
    for (const Index k : options_.fixed_components) hold(0, k, pipeline_.shapes.versions);
    for (const int label : options_.fixed_classes) {
      for (Index table = 0; table < 3; ++table)
        hold(places_.reasoning + table, find_class(this->labels_, label), pipeline_.shapes.reasonings);
    }
    return tally;
  }

  void project(const Parameters<T>& parameters) override {
    if (options_.box && !parameters[0].frozen()) this->scaler_.clip(components_, *options_.box);
    pipeline_.reasoning.project();
  }

  /// Scales a few images at a time, in parallel, and calls visit(first sample, images, tape).
  void for_each_group(const Samples<T>& x,
                      FunctionRef<void(Index, ConstView<T>, typename Pipeline::Tape&)> visit) const {
    this->check(x);
    detail::parallel_for(x.size(), Trainer::group_size(pipeline_), [&](Index begin, Index end) {
      thread_local typename Pipeline::Tape tape;
      thread_local detail::Buffer<T> buffer;
      visit(begin, this->scaler_.apply_rows(x, begin, buffer.shape(end - begin, x.cols())), tape);
    });
  }

  void compute_costs(const Samples<T>& x, View<T> costs, const ChooseWeights<T>* choose,
                     View<T> gradient) const override {
    for_each_group(x, [&](Index first, ConstView<T> images, typename Pipeline::Tape& tape) {
      const View<T> own = costs.middle_rows(first, images.rows);
      pipeline_.forward(images, tape, choose != nullptr, own);
      for (Index i = 0; i < own.rows * own.cols; ++i) own.data[i] = 1 - own.data[i];
      if (choose == nullptr) return;
      Matrix<T> pulls = Matrix<T>::Zero(own.rows, own.cols);
      for (Index i = 0; i < own.rows; ++i) (*choose)(first + i, own.row(i), &pulls(i, 0));
      pulls = -pulls;
      pipeline_.backward(pulls, tape, {}, false, true).copy_to(gradient.middle_rows(first, own.rows));
      for (Index i = 0; i < own.rows; ++i) this->scaler_.unscale_gradient(gradient.row(first + i));
    });
  }

  Matrix<T> components_;  // scaled
  Pipeline pipeline_;
  Trainer trainer_;
  CbcParameterPlaces places_;
};

}  // namespace lvq
