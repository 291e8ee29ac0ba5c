#define LVQ_INSTANCE template
#include "double_models.hpp"
