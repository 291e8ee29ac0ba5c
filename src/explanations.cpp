// lvq::compiled: the explanations of float models.

#include "lvq/analysis/explanation/assessment.hpp"
#include "lvq/analysis/explanation/irma.hpp"
#include "lvq/analysis/explanation/rows.hpp"
#include "lvq/analysis/explanation/summary.hpp"

namespace lvq {

template ColumnRelevances column_relevances(const Model<float>&);
template ColumnRelevances column_relevances(const Model<float>&, const Samples<float>&);
template ColumnRelevances column_relevances(const Model<float>&, const Samples<float>&, const Labels&,
                                            const FoldOptions&, const Learner<float>&);
template List<RowExplanation> explain_rows(const Model<float>&, const Samples<float>&, const ExplainOptions&);
template DecisionPlane decision_plane(const Model<float>&, const Samples<float>&);
template ModelSummary summarise(const Model<float>&);
template Irma irma(const Model<float>&, const Samples<float>&, const Labels&, const IrmaOptions&,
                   const FitOptions&);
template Assessment assess(const Model<float>&, const Samples<float>&, const Labels&, const AssessOptions&,
                           const Learner<float>&);

}  // namespace lvq
