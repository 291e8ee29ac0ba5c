#pragma once

// The experiments of the RecLVQ paper, and two on sequences that it did not try.

#include "reproduce/task.hpp"

namespace reproduce {

inline Experiment on_files(std::string name, std::optional<double> published, const char* train,
                           const char* test, std::uint64_t seeds, const Recipe& recipe) {
  return {std::move(name), published, [=](const Context& context) {
            const Task task = from_files(context, train, test);
            return over_seeds(seeds, [&](std::uint64_t seed) {
              lvq::FitOptions options = recipe.options;
              options.seed = seed;
              return task.fit_and_score(*recipe.model->clone(), options);
            });
          }};
}

inline std::vector<Experiment> sequence_experiments() {
  using RecLvq = models::EuclideanRecLvq;
  const RecLvq rows({.encoder = {.units = 64, .layers = 2, .readout = lvq::Readout::last_state},
                     .channels = 28,
                     .scaling = lvq::Scaling::common});
  const RecLvq spectra({.encoder = {.units = 16, .readout = lvq::Readout::last_state, .latent = 2},
                        .squashing = lvq::Identity{},
                        .channels = 10,
                        .standardise = true});
  return {
      on_mnist("mnist-reclvq", 0.985, {rows, {.epochs = 6}}),
      on_files("tecator-reclvq", 1.0, "tecator/train.csv", "tecator/test.csv", 5, {spectra, {.epochs = 100}}),
      on_files("vowels-reclvq", {}, "sequences/JapaneseVowels_TRAIN.ts", "sequences/JapaneseVowels_TEST.ts",
               5, {RecLvq(), {}}),
      on_files("splice-reclvq", {}, "sequences/splice_train.fasta", "sequences/splice_test.fasta", 1,
               {RecLvq({.squashing = lvq::Identity{}}), {}})};
}

}  // namespace reproduce
