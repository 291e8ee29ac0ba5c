#pragma once

// What the command line said, and the commands that act on it.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace cli {

using Count = std::optional<std::ptrdiff_t>;
using Number = std::optional<double>;
using Name = std::optional<std::string>;

struct DataSettings {
  std::string path, labels, label_column;
  std::vector<std::string> ignore;
  std::optional<bool> header;
  std::string decimal, separator;
};

struct ModelSettings {
  std::string name;
  Count prototypes, rank, tangents;
  Number minkowski, regularization, slope, hinge;
  Name squashing, margin, optimizer, scaling;
  Count components, patch, pool, reasonings;
  Name detection;
  bool cnn = false;
  Count units, layers, latent, channels;
  Name cell, readout, dissimilarity;
  bool standardise = false;
};

struct FitSettings {
  std::optional<int> epochs, patience;
  Count batch_size;
  std::uint64_t seed = 0;
  Number rate, metric_rate, encoder_rate, validation;
  bool balance = false;
  int shift = 0;
  double degrees = 0;
  std::vector<std::ptrdiff_t> search_prototypes;
  std::ptrdiff_t folds = 5, repeats = 1;
};

struct PredictSettings {
  bool probabilities = false, prototype = false, margin = false, radius = false, reject_all = false;
  Number reject_margin, reject_radius, reject_possibility, reject_gap, reject_rate;
};

struct CertifySettings {
  double epsilon = 0;
  std::string norm = "2";
  std::vector<double> box;
  Number margin;
  bool each = false;
};

struct Settings {
  DataSettings data;
  ModelSettings model;
  FitSettings fit;
  PredictSettings predict;
  CertifySettings certify;
  std::string model_file, out, prefix = "model", resume;
  int threads = 0;
  bool json = false, calibrate = false, keep_state = false;
};

/// Each returns the exit status.
int train(const Settings& settings);
int cross_validate(const Settings& settings);
int predict(const Settings& settings);
int evaluate(const Settings& settings);
int certify(const Settings& settings);
int report(const Settings& settings);
int export_c(const Settings& settings);

}  // namespace cli
