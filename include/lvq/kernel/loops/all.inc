// In order of dependence.
#include "lvq/kernel/loops/vector.inc"
//
#include "lvq/kernel/loops/rows.inc"
//
#include "lvq/kernel/loops/activations.inc"
#include "lvq/kernel/loops/cells.inc"
#include "lvq/kernel/loops/channels.inc"
#include "lvq/kernel/loops/distances.inc"
#include "lvq/kernel/loops/product.inc"
#include "lvq/kernel/loops/recurrent.inc"
#include "lvq/kernel/loops/series.inc"
#include "lvq/kernel/loops/winograd.inc"
#include "lvq/kernel/loops/words.inc"
