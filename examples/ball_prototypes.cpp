// Trains with the dissimilarity in ball.hpp.

#include <iostream>
#include <lvq/analysis/metrics.hpp>
#include <lvq/analysis/toy_data.hpp>
#include <lvq/models/classifier.hpp>

#include "ball.hpp"

int main() try {
  const auto [x, y] = lvq::spiral<double>(500, 1);
  const auto [new_x, new_y] = lvq::spiral<double>(500, 2);

  lvq::Classifier<Ball<double>> model({.prototypes_per_class = 8, .dissimilarity = {.tangents = 1}});
  model.fit(x, y);
  std::cout << "accuracy " << lvq::accuracy(model.predict(new_x), new_y) << '\n';
} catch (const lvq::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
