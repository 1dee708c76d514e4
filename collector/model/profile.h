/* Where the bytes of a task, a stage, a thread family or an application were allocated. */
#ifndef EDENSCOPE_COLLECTOR_MODEL_PROFILE_H
#define EDENSCOPE_COLLECTOR_MODEL_PROFILE_H

#include "collector/model/code.h"
#include "collector/model/tally.h"

/* One class allocated at one stack. */
struct allocation {
    const struct stack *stack;    /* NULL: no sample of this class had a stack */
    const char *class_name;       /* NULL: exact bytes among which no sample fell */
    double humongous_below_bytes; /* G1: the next power of two above their size; else 0 */
    struct tally tally;
};

/* The allocations of one class that share their innermost frame and their stack_place_frame(). */
struct site {
    const struct stack *stack; /* the heaviest of them; NULL as in an allocation */
    const char *class_name;
    double humongous_below_bytes; /* the largest */
    struct tally tally;
    double bytes_variance;  /* of tally.bytes, as an estimate */
    double unseen_variance; /* downward only: some may belong to a site that no stack has shown */
    /* For a line, its first site; for a site, the next of its line, or NULL. */
    const struct site *next;
};

/* Each list adds up to `total`, whose bytes are the exact count. Without sampling all is empty. */
struct profile {
    struct tally total;
    struct allocation *allocations; /* in no order */
    size_t allocation_count;
    struct site *sites; /* by GC caused, then by bytes */
    size_t site_count;
    /* Sites joined by stack_place(), so one entry per line of the user's code, in the same order.
     * Stack and class are those of its first site. Sites with no stack stay apart by class. */
    struct site *lines;
    size_t line_count;
};

/* The site's share of the profile's bytes. */
struct estimate site_share(const struct site *site, const struct profile *profile);

#endif
