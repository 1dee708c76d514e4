/* Sums what is learnt of samples by owner, class and stack, and writes it out as profiles. Its
 * size is fixed: when it is full, it writes early. Not thread-safe. */
#ifndef EDENSCOPE_AGENT_AGGREGATE_LEDGER_H
#define EDENSCOPE_AGENT_AGGREGATE_LEDGER_H

#include <stdbool.h>
#include <stdint.h>

#include "agent/aggregate/profiles.h"
#include "agent/aggregate/tally.h"
#include "agent/tasks/owner.h"

struct ledger;

struct account {
    struct owner owner;
    bool ended;
    uint32_t ended_at; /* an epoch */

    /* The ledger's own. */
    struct account *stage, *next_in_bucket, *next_unwritten;
    struct row *rows;
    uint32_t holds;
    bool listed;
    uint64_t opened_us, due_us;
};

/* Returns NULL when out of memory. */
struct ledger *ledger_new(profiles_sink *sink);
void ledger_free(struct ledger *ledger);

/* The owner's account, opened if need be, until ledger_release. NULL when out of memory. */
struct account *ledger_hold(struct ledger *ledger, const struct owner *owner);
void ledger_release(struct ledger *ledger, struct account *account);

/* Adds to the origin's class and, at `stack_odds` times the weight, to its stack if it has one. */
void ledger_add(struct ledger *ledger, struct account *account, const struct origin *origin,
                double stack_odds, const struct tally *tally);

void ledger_end_task(struct ledger *ledger, const struct owner *task, uint32_t ended_at);

/* Writes the accounts that are due, or all. An owner that has been there long is written less
 * often, which keeps recordings small. */
void ledger_write(struct ledger *ledger, uint64_t now_us, bool all);

#endif
