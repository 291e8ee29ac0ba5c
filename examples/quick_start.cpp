// Trains GMLVQ on generated points, and reads its prototypes.

#include <iostream>
#include <lvq/analysis/metrics.hpp>
#include <lvq/analysis/toy_data.hpp>
#include <lvq/gmlvq.hpp>

int main() try {
  const auto [x, y] = lvq::circle<float>(500, 1);  // an Eigen matrix with a sample per row, and int labels
  const auto [new_x, new_y] = lvq::circle<float>(500, 2);

  lvq::Gmlvq<float> model({.prototypes_per_class = 4});
  model.fit(x, y);

  std::cout << "accuracy " << lvq::accuracy(model.predict(new_x), new_y) << '\n';
  std::cout << "prototypes, in the data's units:\n" << model.prototypes() << '\n';
} catch (const lvq::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
