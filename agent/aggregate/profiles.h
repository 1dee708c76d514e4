/* Packs rows of tallies into Profile messages, and those into records. Not thread-safe. */
#ifndef EDENSCOPE_AGENT_AGGREGATE_PROFILES_H
#define EDENSCOPE_AGENT_AGGREGATE_PROFILES_H

#include <stdbool.h>

#include "agent/aggregate/tally.h"
#include "agent/tasks/owner.h"

struct profiles;

/* The record is valid only during the call. */
typedef void profiles_sink(Eds__Record *record);

/* Returns NULL when out of memory. */
struct profiles *profiles_new(profiles_sink *sink);
void profiles_free(struct profiles *profiles);

/* Add an owner's rows, then close it. A row without a stack stands for a whole class. */
void profiles_add(struct profiles *profiles, const struct owner *owner, const struct origin *origin,
                  const struct tally *tally);
void profiles_close(struct profiles *profiles, const struct owner *owner);

/* Hands over all that was closed. */
void profiles_flush(struct profiles *profiles);

#endif
