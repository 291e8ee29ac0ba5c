#pragma once

// Data files, model files, the C export, pictures and the report. Link lvq::io.

#include "lvq/io/c_export.hpp"
#include "lvq/io/csv_field.hpp"
#include "lvq/io/dataset.hpp"
#include "lvq/io/model_data.hpp"
#include "lvq/io/model_file.hpp"
#include "lvq/io/open_model.hpp"
#include "lvq/plot/report.hpp"
#include "lvq/plot/series.hpp"
