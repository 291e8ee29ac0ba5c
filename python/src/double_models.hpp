#pragma once

// The catalog's models in double, which lvq::compiled lacks, and the analyses that must see those very
// numbers. They are compiled once, in double_models.cpp.

#include "lvq/analysis/explanation/columns.hpp"
#include "lvq/analysis/robustness/certify.hpp"
#include "lvq/catalog.hpp"

#ifndef LVQ_INSTANCE
#define LVQ_INSTANCE extern template
#endif

namespace lvq {

LVQ_INSTANCE class Model<double>;
LVQ_INSTANCE class PrototypeModel<double>;
LVQ_INSTANCE class VectorModel<double>;
LVQ_INSTANCE class Recipe<double>;
LVQ_INSTANCE List<detail::Variant<double>> detail::variants();
LVQ_INSTANCE ColumnRelevances column_relevances(const Model<double>&);
LVQ_INSTANCE Evaluation evaluate(const Model<double>&, const Samples<double>&, const Labels&);
LVQ_INSTANCE Certificates certify(const Model<double>&, const Samples<double>&, const Labels&,
                                  const CertifyOptions&);
LVQ_INSTANCE CrossValidation cross_validate(const Learner<double>&, const Samples<double>&, const Labels&,
                                            const FoldOptions&, const FitOptions&,
                                            const InspectFold<double>&);

}  // namespace lvq
