#include "cli/factory.hpp"

#include <iostream>

#include "common/models.hpp"
#include "lvq/io/model_file.hpp"

namespace cli {
namespace {

/// Hands out each setting once, so that those left over can be refused.
class Builder {
 public:
  Builder(ModelSettings settings, const lvq::io::Dataset<float>& data)
      : s_(std::move(settings)), x_(data.x), image_(data.image) {}

  ModelPointer build() {
    ModelPointer model = choose();
    const std::pair<const char*, bool> left[] = {{"prototypes", !!s_.prototypes},
                                                 {"rank", !!s_.rank},
                                                 {"tangents", !!s_.tangents},
                                                 {"minkowski", !!s_.minkowski},
                                                 {"regularization", !!s_.regularization},
                                                 {"margin", !!s_.margin},
                                                 {"components", !!s_.components},
                                                 {"patch", !!s_.patch},
                                                 {"pool", !!s_.pool},
                                                 {"reasonings", !!s_.reasonings},
                                                 {"detection", !!s_.detection},
                                                 {"cnn", s_.cnn},
                                                 {"units", !!s_.units},
                                                 {"layers", !!s_.layers},
                                                 {"latent", !!s_.latent},
                                                 {"channels", !!s_.channels},
                                                 {"cell", !!s_.cell},
                                                 {"readout", !!s_.readout},
                                                 {"dissimilarity", !!s_.dissimilarity},
                                                 {"standardise", s_.standardise}};
    for (const auto& [option, given] : left)
      lvq::require(!given, "--", option, " does not apply to --model ", s_.name);
    return model;
  }

 private:
  template <class Value>
  static Value take(Value& setting) {
    return std::exchange(setting, {});
  }

  template <class Enum>
  static Enum named(const lvq::List<std::string>& names, const std::string& name) {
    return static_cast<Enum>(std::find(names.begin(), names.end(), name) - names.begin());
  }

  ModelPointer choose() {
    if (s_.name == "glvq") return s_.minkowski ? vector<models::MinkowskiGlvq>() : vector<models::Glvq>();
    if (s_.name == "grlvq") return vector<models::Grlvq>();
    if (s_.name == "gmlvq") return vector<models::Gmlvq>();
    if (s_.name == "local-gmlvq") return vector<models::LocalGmlvq>();
    if (s_.name == "gtlvq") return vector<models::Gtlvq>();
    if (s_.name == "restricted-gtlvq") return vector<models::RestrictedGtlvq>();
    if (s_.name == "cbc") {
      // The cosine of z-scores cannot see a class that lies near the table's centre.
      const std::string detection = take(s_.detection).value_or(image_.empty() ? "gaussian" : "cosine");
      return detection == "gaussian" ? cbc<models::GaussianCbc>() : cbc<models::CosineCbc>();
    }
    const Name latent = take(s_.dissimilarity);
    if (latent == "quadratic") return reclvq<models::QuadraticRecLvq>();
    return latent == "tangent" ? reclvq<models::TangentRecLvq>() : reclvq<models::EuclideanRecLvq>();
  }

  template <class M>
  typename M::Options common(const char* usual_squashing, double usual_hinge = lvq::Hinge().margin) {
    typename M::Options options;
    const std::string squashing = s_.squashing.value_or(s_.hinge ? "hinge" : usual_squashing);
    options.squashing.select(squashing);
    options.squashing.visit([&](auto& chosen) {
      if constexpr (requires { chosen.slope; }) chosen.slope = take(s_.slope).value_or(chosen.slope);
      if constexpr (requires { chosen.margin; }) chosen.margin = take(s_.hinge).value_or(usual_hinge);
    });
    lvq::require(!s_.slope && !s_.hinge, s_.slope ? "--slope" : "--hinge", " does not apply to --squashing ",
                 squashing);
    options.optimizer.select(s_.optimizer.value_or("adam"));
    options.scaling = named<lvq::Scaling>(lvq::names_of(lvq::Scaling{}),
                                          s_.scaling.value_or(image_.empty() ? "per-column" : "automatic"));
    if constexpr (requires { options.dissimilarity; }) {
      options.prototypes_per_class = take(s_.prototypes).value_or(1);
      auto& metric = options.dissimilarity;
      if constexpr (requires { metric.p; }) metric.p = take(s_.minkowski).value_or(metric.p);
      if constexpr (requires { metric.tangents; }) metric.tangents = take(s_.tangents);
      if constexpr (requires { metric.rank; }) {
        metric.rank = take(s_.rank);
        metric.regularization = take(s_.regularization).value_or(0);
      }
    }
    return options;
  }

  template <class M>
  ModelPointer vector() {
    auto options = common<M>("softplus");
    options.margin.select(take(s_.margin).value_or("relative"));
    return std::make_unique<M>(options);
  }

  template <class M>
  ModelPointer cbc() {
    lvq::require(!image_.empty() || !(s_.patch || s_.pool || s_.cnn),
                 "--patch, --pool and --cnn need images");
    auto options = common<M>("hinge", image_.empty() ? 0.1 : lvq::Hinge().margin);
    const lvq::Index patch = take(s_.patch).value_or(0);
    options.structure = {.components = take(s_.components),
                         .image = image_,
                         .patch = {patch, patch},
                         .pool = take(s_.pool).value_or(1),
                         .reasonings = take(s_.reasonings).value_or(1)};
    if (!image_.empty() && x_.minCoeff() < x_.maxCoeff())
      options.box = {x_.minCoeff(), x_.maxCoeff()};  // components stay images
    if (take(s_.cnn)) options.extractor = lvq::four_layer_cnn();
    return std::make_unique<M>(options);
  }

  template <class M>
  ModelPointer reclvq() {
    auto options = common<M>("softplus");
    lvq::RecurrentOptions& encoder = options.encoder;
    encoder.cell = take(s_.cell) == "gru" ? lvq::Cell::gru : lvq::Cell::lstm;
    encoder.units = take(s_.units).value_or(encoder.units);
    encoder.layers = take(s_.layers).value_or(encoder.layers);
    encoder.latent = take(s_.latent);
    if (const Name readout = take(s_.readout))
      encoder.readout = named<lvq::Readout>(lvq::names_of(lvq::Readout{}), *readout);
    options.channels = take(s_.channels);
    if (!options.channels && !image_.empty()) options.channels = image_.width * image_.channels;
    options.standardise = take(s_.standardise);
    return std::make_unique<M>(options);
  }

  ModelSettings s_;
  const lvq::Matrix<float>& x_;
  lvq::ImageShape image_;
};

template <class... Models>
ModelPointer of_kind(const std::string& kind) {
  ModelPointer candidates[] = {std::make_unique<Models>()...};
  for (ModelPointer& model : candidates) {
    if (model->kind() == kind) return std::move(model);
  }
  lvq::detail::fail("this program has no model of kind ", lvq::io::detail::shown(kind), "; open it from C++");
}

/// Refuses a model whose data lie so far from 0 that float would blur them.
lvq::Record<float> rounded(const lvq::Record<double>& record) {
  lvq::Record<float> single = {record.fields, {}};
  for (const auto& [name, tensor] : record.tensors) single.tensors[name] = tensor.cast<float>();
  const lvq::Matrix<float>&center = single.tensors["scaling.center"],
        &scale = single.tensors["scaling.scale"];
  lvq::require(
      center.size() == scale.size() && center.rows() == scale.rows() &&
          (center.array().abs() <= 1000 * scale.array()).all(),
      "it is in double, and its data need more digits than this program's float has; open it from C++");
  std::cerr << "lvq: the model is in double; the results are those of the model rounded to float\n";
  return single;
}

}  // namespace

ModelPointer make_model(const ModelSettings& settings, const lvq::io::Dataset<float>& data) {
  return Builder(settings, data).build();
}

ModelPointer open_model(const std::string& path) {
  using namespace models;
  ModelPointer model;
  lvq::io::with_record(path, [&](const lvq::io::AnyRecord& stored) {
    const lvq::Record<float> record =
        stored.index() == 0 ? std::get<0>(stored) : rounded(std::get<1>(stored));
    std::string kind;
    lvq::Archive::reading(record.fields)("kind", kind);
    model = of_kind<Glvq, MinkowskiGlvq, Grlvq, Gmlvq, LocalGmlvq, Gtlvq, RestrictedGtlvq, CosineCbc,
                    GaussianCbc, EuclideanRecLvq, QuadraticRecLvq, TangentRecLvq>(kind);
    model->from_record(record);
  });
  return model;
}

}  // namespace cli
