#include "reproduce/ablation.hpp"
#include "reproduce/colour.hpp"
#include "reproduce/components.hpp"
#include "reproduce/imagenet.hpp"
#include "reproduce/robustness.hpp"
#include "reproduce/sequences.hpp"
#include "reproduce/vectors.hpp"

std::vector<reproduce::Experiment> reproduce::all_experiments() {
  std::vector<Experiment> all;
  for (const auto& group :
       {vector_experiments(), component_experiments(), ablation_experiments(), colour_experiments(),
        imagenet_experiments(), sequence_experiments(), robustness_experiments()}) {
    all.insert(all.end(), group.begin(), group.end());
  }
  return all;
}
