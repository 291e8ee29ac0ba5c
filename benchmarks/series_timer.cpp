// lvq-series-timer TRAIN TEST MODEL [ENCODER]: the test accuracy of a model with default options, and its
// seconds to train and to predict without those of reading, as JSON. Short runs are repeated, and the fastest
// counts.

#include <chrono>
#include <iostream>

#include "lvq/catalog.hpp"
#include "lvq/io/model_data.hpp"

namespace {

double least_seconds(lvq::FunctionRef<void()> work) {
  double least = lvq::infinity, total = 0;
  for (int round = 0; round < 5 && total < 1; ++round) {
    const auto start = std::chrono::steady_clock::now();
    work();
    const double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    least = std::min(least, seconds);
    total += seconds;
  }
  return least;
}

}  // namespace

int main(int count, char** words) try {
  lvq::require(count == 4 || count == 5, "usage: lvq-series-timer TRAIN TEST MODEL [ENCODER]");
  const lvq::Recipe<float> recipe(words[3],
                                  count == 5 ? lvq::Settings{{"encoder", words[4]}} : lvq::Settings{});
  const lvq::Dataset<float> data = lvq::io::read_dataset<float>(words[1]);
  std::unique_ptr<lvq::Model<float>> model;
  const double training = least_seconds([&] { model = recipe.fit(data).model; });
  const auto test = lvq::io::read_for(*model, words[2]);
  std::vector<int> predicted;
  const double prediction = least_seconds([&] { predicted = model->predict(test.data); });
  std::cout << R"({"accuracy": )" << 100 * lvq::accuracy(predicted, test.y) << R"(, "train": )" << training
            << R"(, "predict": )" << prediction << "}\n";
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
