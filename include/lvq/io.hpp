#pragma once

// Data files, model files, the C export, pictures and the report.
//
//     const lvq::Dataset<float> data = lvq::io::read_dataset<float>("patients.csv");
//     model.fit(data);
//     lvq::io::save_model("patients.lvq", model);
//
// A file that is unreadable, unwritable or damaged throws FileError, and unusable content DataError. Link
// lvq::io, which needs nlohmann_json, zlib, stb, fast_float and utf8proc.

#include "lvq/io/c_export.hpp"
#include "lvq/io/csv_field.hpp"
#include "lvq/io/dataset.hpp"
#include "lvq/io/model_data.hpp"
#include "lvq/io/model_file.hpp"
#include "lvq/io/open_model.hpp"
#include "lvq/plot/report.hpp"
#include "lvq/plot/series.hpp"
