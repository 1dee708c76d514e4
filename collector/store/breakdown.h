/* Reads the tallies of a packed Breakdown one by one. They are most of a recording's bytes, and
 * protobuf-c's general decoder would take half of a report's time over them. */
#ifndef EDENSCOPE_COLLECTOR_STORE_BREAKDOWN_H
#define EDENSCOPE_COLLECTOR_STORE_BREAKDOWN_H

#include <stdbool.h>

#include "proto/edenscope.pb-c.h"

/* The numbers of Breakdown's fields. */
enum breakdown_part { BREAKDOWN_END, BREAKDOWN_CLASS, BREAKDOWN_STACK };

/* Takes the next tally off the front of `rest`, and sets its values but no `has_` flag. What is
 * malformed ends the breakdown. */
enum breakdown_part breakdown_next(ProtobufCBinaryData *rest, Eds__Tally *tally);

#endif
