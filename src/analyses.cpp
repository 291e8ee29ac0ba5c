// lvq::compiled: the analyses of float models that take long to compile.

#include "lvq/analysis/cross_validation.hpp"
#include "lvq/analysis/robustness/certify.hpp"

namespace lvq {

template Certificates certify(const Model<float>&, const Samples<float>&, const Labels&,
                              const CertifyOptions&);
template Evaluation evaluate(const Model<float>&, const Samples<float>&, const Labels&);
template CrossValidation cross_validate(const Learner<float>&, const Samples<float>&, const Labels&,
                                        const FoldOptions&, const FitOptions&, const InspectFold<float>&);

}  // namespace lvq
