/* The samples of one stage, family or task as they arrive, and the profile that follows from them.
 *
 * Every sample has a class and only some have a stack. So classes are scaled to the exact bytes,
 * and stacks only divide each class. */
#ifndef EDENSCOPE_COLLECTOR_MODEL_LEDGER_H
#define EDENSCOPE_COLLECTOR_MODEL_LEDGER_H

#include "collector/base/index.h"
#include "collector/model/profile.h"

/* Zeroed at first. Its entries live in the arena that they were added with. */
struct ledger {
    struct index classes, stacks;
};

/* All samples of a class. Those whose class was not sent have none, and share out among the stacks
 * whose class is not in the ledger. */
void ledger_add_class(struct ledger *ledger, struct arena *arena, const struct allocation *samples);

/* The samples of a class that have this stack. */
void ledger_add_stack(struct ledger *ledger, struct arena *arena, const struct allocation *samples);

double ledger_caused_ms(const struct ledger *ledger);

/* Builds the profile in `arena`, and empties the ledger. `exact_bytes` is NAN if there is no
 * count to scale to. GC caused is multiplied by `caused_factor`. */
struct profile ledger_close(struct ledger *ledger, struct arena *arena, double exact_bytes,
                            double caused_factor);

/* Empties it, as must be done before its arena goes. */
void ledger_clear(struct ledger *ledger);

#endif
