#pragma once

// All models, policies and analyses. It needs Eigen alone; files and pictures are in lvq/io.hpp.
//
//     lvq::Gmlvq<float> model;
//     model.fit(x, y);     // a sample per row, and whole numbers or texts as labels
//     const lvq::Evaluation figures = lvq::evaluate(model, test_x, test_y);
//
// All errors derive from lvq::Error, and leave the model as it was. docs/api.md lists every public name.

#include "lvq/analysis/cross_validation.hpp"
#include "lvq/analysis/explanation/assessment.hpp"
#include "lvq/analysis/explanation/cbc_maps.hpp"
#include "lvq/analysis/explanation/explanation.hpp"
#include "lvq/analysis/explanation/irma.hpp"
#include "lvq/analysis/explanation/prototype_use.hpp"
#include "lvq/analysis/explanation/relevance.hpp"
#include "lvq/analysis/explanation/rows.hpp"
#include "lvq/analysis/explanation/series.hpp"
#include "lvq/analysis/explanation/tables.hpp"
#include "lvq/analysis/metrics.hpp"
#include "lvq/analysis/robustness/audit.hpp"
#include "lvq/analysis/robustness/certify.hpp"
#include "lvq/analysis/robustness/hypothesis_margin.hpp"
#include "lvq/analysis/robustness/rejection.hpp"
#include "lvq/analysis/toy_data.hpp"
#include "lvq/analysis/validation/calibration.hpp"
#include "lvq/analysis/validation/splits.hpp"
#include "lvq/analysis/validation/subspace_dimension.hpp"
#include "lvq/catalog.hpp"
#include "lvq/cbc.hpp"
#include "lvq/dissimilarity/minkowski.hpp"
#include "lvq/glvq.hpp"
#include "lvq/gmlvq.hpp"
#include "lvq/grlvq.hpp"
#include "lvq/gtlvq.hpp"
#include "lvq/local_gmlvq.hpp"
#include "lvq/margin/any.hpp"
#include "lvq/optimizer/any.hpp"
#include "lvq/reclvq.hpp"
#include "lvq/restricted_gtlvq.hpp"
#include "lvq/squashing/any.hpp"
