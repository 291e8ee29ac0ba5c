// lvq::compiled: the attacks on float models.

#include "lvq/analysis/robustness/audit.hpp"

template lvq::Audit<float> lvq::audit(const Model<float>&, const Samples<float>&, const Labels&,
                                      const AuditOptions&);
