#pragma once

// The options of the C export: lvq::CExport(model, {.prefix = "flower", .precision = lvq::Precision::int8}).

#include "lvq/training/decision.hpp"

namespace lvq {

enum class Precision {
  floating,  ///< the model's own scalar
  int16,     ///< integers alone, with two bytes for each weight
  int8,      ///< the same with one byte
};
inline std::vector<std::string> names_of(Precision /*choice*/) { return {"float", "int16", "int8"}; }

struct ExportOptions {
  std::string prefix = "model";
  Precision precision = Precision::floating;
  bool adapt = false;
  /// The thresholds of the flags `close` and `unlike`; by default those that training stored.
  std::optional<Doubt> doubt = {};

  void fields(const Archive& archive) {
    archive("prefix", prefix, {"name", "The prefix of PREFIX_predict and of all other names"});
    archive("precision", precision, {"precision", "The integer forms use no floating point and no division"});
    archive("adapt", adapt,
            {"adapt", "Adds PREFIX_adapt, which trains prototypes in RAM, a sample at a time"});
    if (doubt) doubt->fields(archive.within("doubt"));
  }
};

}  // namespace lvq
