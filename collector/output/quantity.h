/* Figures as people read them, to about three digits. NAN reads `-`.
 *
 *     printf("%s in %s", quantity_bytes(bytes).text, quantity_ms(ms).text);
 *
 * The text of an unnamed result lasts until the end of the statement. */
#ifndef EDENSCOPE_COLLECTOR_OUTPUT_QUANTITY_H
#define EDENSCOPE_COLLECTOR_OUTPUT_QUANTITY_H

#include "collector/model/metric.h"

struct quantity {
    char text[32];
};

struct quantity quantity_bytes(double bytes);  /* `512 B`, `1.50 GiB` */
struct quantity quantity_ms(double ms);        /* `0.42 ms`, `12.3 s`, `4.5 min`, `2.1 h` */
struct quantity quantity_share(double share);  /* `0%`, `<0.1%`, `4.2%`, `37%` */
struct quantity quantity_count(double count);  /* `1,234,567` */
struct quantity quantity_date(double unix_ms); /* `2025-03-01 14:05:09`, in local time */
struct quantity quantity_of(enum unit unit, double value); /* also `1.20 GiB/s`, `3.4x`, `0.25` */

#endif
