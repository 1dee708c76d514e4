/* What executors cost, as --price gives it. */
#ifndef EDENSCOPE_COLLECTOR_MODEL_PRICE_H
#define EDENSCOPE_COLLECTOR_MODEL_PRICE_H

#include <stdbool.h>

#include "collector/model/metric.h"

/* Money for an hour of a core and of a GiB. Both are NAN when no price was given. */
struct price {
    double core_hour;
    double gb_hour;
};

/* Takes `0.04` for a core-hour, `core=0.04,gb=0.005`, or NULL for no price. */
bool price_parse(const char *text, struct price *price);

/* Whether both cores and memory cost something. */
static inline bool price_is_whole(struct price price)
{
    return price.core_hour > 0 && price.gb_hour > 0;
}

/* NAN without a price, or if what it is a price of was not measured. */
double price_cost(struct price price, const struct figures *figures);

#endif
