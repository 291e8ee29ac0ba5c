#include "lvq/io/model_file.hpp"

#include "lvq/analysis/explanation/prototype_use.hpp"
#include "support/files.hpp"
#include "support/zoo.hpp"

namespace model_file_test {

namespace io = lvq::io;

lvq::Record<float> through_bytes(const lvq::Model<float>& model, bool state = false) {
  return std::get<0>(io::decode_record(io::encode_record(model.to_record(state))));
}

/// A run that is stopped in mid-epoch, saved, loaded and resumed must equal one that never stopped.
void check_round_trip(const lvq::Model<float>& unfitted, const lvq::Samples<float>& x,
                      const std::vector<int>& y, const lvq::FitOptions& options) {
  CAPTURE(unfitted.kind());
  const auto whole = unfitted.clone(), stopped = unfitted.clone(), loaded = unfitted.clone();
  whole->fit(x, y, options);
  loaded->from_record(through_bytes(*whole));
  CHECK(loaded->costs(x) == whole->costs(x));
  CHECK(loaded->to_record().fields == whole->to_record().fields);
  lvq::FitOptions brief = options;
  brief.on_step = [](const lvq::Progress& progress) { return progress.step < 3; };
  REQUIRE(stopped->fit(x, y, brief).interrupted);
  loaded->from_record(through_bytes(*stopped, true));
  CHECK(loaded->resume(x, y, options).loss == whole->history().loss);
  CHECK(test::same_parameters(*loaded, *whole));
}

TEST_CASE("a loaded model predicts bit for bit, and a resumed run equals an uninterrupted one",
          "[model_file]") {
  const auto data = test::blobs(40, 6, 3, 1);
  const lvq::FitOptions options = {.epochs = 4, .batch_size = 16, .validation_fraction = 0.25, .patience = 2};
  for (const auto& model : test::vector_models<float>(2)) check_round_trip(*model, data.x, data.y, options);
  check_round_trip(models::Gmlvq({.optimizer = lvq::Lbfgs{}}), data.x, data.y, {.epochs = 8});
  check_round_trip(models::Glvq({.optimizer = lvq::Sgd{}, .box = lvq::Box{-1, 1}}), data.x, data.y, options);
  check_round_trip(models::GaussianCbc({.detection = {.learn_sigma = true}}), data.x, data.y, options);
  const auto images = test::strokes(40, {6, 6, 1});
  check_round_trip(models::CosineCbc(
                       {.structure = {.image = {6, 6, 1}, .patch = {4, 4}, .learn_pixel_probabilities = true},
                        .extractor = {lvq::layer::Convolution{3}, lvq::layer::Relu{}}}),
                   images.x, images.y, {.epochs = 3, .batch_size = 20, .augmentation = {{6, 6, 1}, 1, 10}});
  const auto waves = test::waves(40);
  check_round_trip(models::TangentRecLvq({.encoder = {.cell = lvq::Cell::gru, .units = 3, .latent = 4}}),
                   waves.x, waves.y, options);
}

TEST_CASE("prune, save, load, resume", "[model_file][faults]") {
  const auto data = test::blobs(40, 6);
  models::Gtlvq model({.prototypes_per_class = 5}), loaded;
  model.fit(data.x, data.y, {.epochs = 5, .on_epoch = [](const lvq::History& h) { return h.epochs() < 2; }});
  const lvq::Index kept = lvq::prune(model, data.x.topRows(6)).size();
  loaded.from_record(through_bytes(model, true));
  CHECK(loaded.resume(data.x, data.y, {.epochs = 5}).epochs() == 5);
  CHECK((loaded.prototypes().rows() == kept && kept < 15));
}

struct Saved {
  Saved() {
    model.fit(data.x, data.y, {.epochs = 2});
    model.description().class_names = {R"("crc32":"x)", "\xCE\xB2", ""};
    io::save_model(path, model);
    bytes = io::read_file(path);
  }

  test::TemporaryDirectory folder;
  std::filesystem::path path = folder.path() / "model.lvq";
  lvq::ToyData<float> data = test::blobs(12, 3);
  models::Gmlvq model;
  std::string bytes;
};

TEST_CASE_METHOD(Saved, "any instantiation with the same dissimilarity and scalar opens a file",
                 "[model_file]") {
  const auto other = io::load_model<lvq::Classifier<lvq::Quadratic<float>, lvq::Sigmoid, lvq::Sgd>>(path);
  CHECK(other.distances(data.x) == model.distances(data.x));
  CHECK(other.class_names() == model.class_names());
  CHECK_THROWS_WITH(io::load_model<models::Glvq>(path),
                    contains("model.lvq") && contains("lvq/quadratic, not lvq/squared-euclidean"));
  CHECK_THROWS_WITH(io::load_model<lvq::AnyClassifier<lvq::Quadratic<double>>>(path),
                    contains("float, not double"));
}

TEST_CASE_METHOD(Saved, "a cut, altered or newer file is refused", "[model_file]") {
  lvq::Random random(1);
  for (int trial = 0; trial < 150; ++trial) {
    const auto at = static_cast<std::size_t>(random.below(std::ssize(bytes)));
    CHECK_THROWS_AS(io::decode_record(bytes.substr(0, at)), lvq::Error);
    std::string altered = bytes;
    altered[at] = static_cast<char>(altered[at] ^ (1 << random.below(8)));
    CHECK_THROWS_AS(io::decode_record(altered), lvq::Error);
  }
  CHECK_THROWS_WITH(io::decode_record(bytes.substr(0, bytes.size() - 1)), contains("cut short"));
  CHECK_THROWS_WITH(io::decode_record(bytes.substr(0, bytes.size() - 1) + 'x'), contains("checksum"));
  CHECK_THROWS_WITH(io::decode_record("length,width,label\n"), contains("not a model file"));
  CHECK_THROWS_WITH(io::decode_record(bytes.replace(bytes.find(R"(_version":"2)") + 11, 1, "3")),
                    contains("newer"));
}

TEST_CASE_METHOD(Saved, "a failed save leaves the old file whole", "[model_file]") {
  CHECK_THROWS_WITH(io::save_model(path, models::Gmlvq()), contains("not fitted"));
  model.description().class_names[0] = "\xFF";
  CHECK_THROWS_WITH(io::save_model(path, model), contains("UTF-8"));
  CHECK(io::read_file(path) == bytes);
}

TEST_CASE_METHOD(Saved,
                 "a record with any one part missing or resized loads or is refused, and never half loads",
                 "[model_file]") {
  const lvq::Record<float> record = model.to_record(true);
  const auto attempt = [&](const lvq::Record<float>& changed) {
    models::Gmlvq target = model;
    try {
      target.from_record(changed);
    } catch (const lvq::Error& error) {
      CHECK(*error.what() != '\0');
    }
    CHECK(target.distances(data.x) == model.distances(data.x));
  };
  for (const auto& field : record.fields) {
    lvq::Record<float> changed = record;
    changed.fields.erase(field.first);
    attempt(changed);
  }
  for (const auto& tensor : record.tensors) {
    lvq::Record<float> changed = record;
    changed.tensors[tensor.first] = lvq::Matrix<float>::Ones(7, 2);
    attempt(changed);
  }
}

}  // namespace model_file_test
