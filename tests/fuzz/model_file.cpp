// libFuzzer target: any input gives a working model or an lvq::Error. The checksum is mended first, so that
// changes reach the code behind it.

#include "lvq/io/model_file.hpp"

#include "common/models.hpp"

namespace {

template <class... Models>
void load_and_use(const lvq::Record<float>& record) {
  const std::unique_ptr<lvq::Model<float>> all[] = {std::make_unique<Models>()...};
  for (const auto& model : all) {
    if (!record.fields.contains("kind") || record.fields.at("kind") != lvq::Field(model->kind())) continue;
    model->from_record(record);
    model->predict(lvq::Matrix<float>::Ones(2, model->scaler().features()));
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) try {
  std::string bytes(reinterpret_cast<const char*>(data), size);
  const auto [at, digits] = lvq::io::model_file::checksum(bytes);
  const lvq::io::AnyRecord record = lvq::io::decode_record(bytes.replace(at, 8, digits));
  using namespace models;
  if (record.index() == 0) {
    load_and_use<Glvq, MinkowskiGlvq, Grlvq, Gmlvq, LocalGmlvq, Gtlvq, RestrictedGtlvq, CosineCbc,
                 GaussianCbc, EuclideanRecLvq, QuadraticRecLvq, TangentRecLvq>(std::get<0>(record));
  }
  return 0;
} catch (const lvq::Error&) {
  return 0;
}
