// libFuzzer target: any input gives a working model or an lvq::Error. The checksum is mended first, so that
// changes reach the code behind it.

#include "lvq/io/open_model.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) try {
  std::string bytes(reinterpret_cast<const char*>(data), size);
  const auto [at, digits] = lvq::io::detail::checksum(bytes);
  const lvq::io::AnyRecord record = lvq::io::decode_record(bytes.replace(at, 8, digits));
  if (record.index() != 0) return 0;
  const auto model = lvq::model_from(std::get<0>(record));
  model->predict(lvq::Matrix<float>::Ones(2, std::max(model->features(), model->input().columns())));
  return 0;
} catch (const lvq::Error&) {
  return 0;
}
