/* Shares a budget of rows among claimants that come in order of importance. If all fits, each
 * gets what it wants. Otherwise half is shared evenly, and the first few get most of the rest. */
#ifndef EDENSCOPE_COLLECTOR_PAGE_RATION_H
#define EDENSCOPE_COLLECTOR_PAGE_RATION_H

#include <stddef.h>

/* Set `budget`, and the rest to 0. */
struct ration {
    size_t budget;
    size_t claimants;
    size_t demand; /* of those still to come */
    size_t served, granted;
};

/* Announce every claim before taking any. */
void ration_announce(struct ration *ration, size_t wanted);

size_t ration_take(struct ration *ration, size_t wanted);

#endif
