// Trains restricted GTLVQ on two spiral arms, prints its accuracy, and writes its report.

#include <iostream>
#include <lvq/analysis/toy_data.hpp>
#include <lvq/io/file.hpp>
#include <lvq/plot/report.hpp>
#include <lvq/restricted_gtlvq.hpp>

int main(int argc, char** argv) try {
  const char* const page = argc > 1 ? argv[1] : "spiral.html";
  const auto [x, y] = lvq::spiral<float>(500, 1);
  const auto [new_x, new_y] = lvq::spiral<float>(5000, 2);

  lvq::RestrictedGtlvq<float> model({.prototypes_per_class = 6, .dissimilarity = {.tangents = 1}});
  model.fit(x, y, {.epochs = 100, .batch_size = 24});
  std::cout << "accuracy on 10,000 fresh points: " << lvq::accuracy(model.predict(new_x), new_y) << '\n';

  model.description() = {.class_names = {"first arm", "second arm"}, .feature_names = {"x", "y"}};
  lvq::io::write_file(page, lvq::plot::report(lvq::plot::Subject(model, new_x, new_y), "the spiral"));
  std::cout << "report: " << page << '\n';
} catch (const lvq::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
