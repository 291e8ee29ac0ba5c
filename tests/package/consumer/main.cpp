#include <lvq/glvq.hpp>

#ifdef WITH_IO
#include <lvq/io.hpp>
#include <lvq/lvq.hpp>
#endif

std::string header_of(const lvq::Model<float>& model);

int main() {
  lvq::Matrix<float> x{{0, 0}, {0, 1}, {5, 5}, {5, 6}};
  const std::vector<int> y = {-1, -1, 7, 7};
  lvq::Glvq<float> model({.prototypes_per_class = 2});
  try {
    model.fit(x, y, {.epochs = 5, .batch_size = 128, .seed = 1, .threads = 2});
    if (model.predict(x) != y) return 1;
#ifdef WITH_IO
    if (header_of(model).empty()) return 2;
#endif
    x(1, 1) = std::bit_cast<float>(0x7FC00000U);  // NaN must be found under -ffast-math too
    model.predict(x);
  } catch (const lvq::Error& error) {
    return std::string_view(error.what()).starts_with("row 1, column 1") ? 0 : 3;
  }
  return 4;
}
