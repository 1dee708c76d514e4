/* Allocation that escape analysis may have removed from one run and not from another. Whether the
 * JIT does so varies between identical runs, and for a hot loop it is all or nothing. */
#ifndef EDENSCOPE_COMPARE_ESCAPE_H
#define EDENSCOPE_COMPARE_ESCAPE_H

#include "collector/model/model.h"

/* The extra bytes of the classes that `model` allocates and `other` all but lacks. Arrays and what
 * the user's own code allocates are left out, so that a real regression is not excused. */
double escape_bytes(const struct model *model, const struct model *other);

#endif
