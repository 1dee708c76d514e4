#include "collector/page/ration.h"

enum { LEADERS = 8 };

void ration_announce(struct ration *ration, size_t wanted)
{
    ration->demand += wanted;
    ration->claimants++;
}

size_t ration_take(struct ration *ration, size_t wanted)
{
    size_t left = ration->budget - ration->granted;
    size_t waiting = ration->claimants - ration->served;
    size_t least = ration->budget / 2 / ration->claimants;
    size_t share = least + (left - least * waiting) / (waiting < LEADERS ? waiting : LEADERS);
    size_t granted = ration->demand <= left || wanted < share ? wanted : share;
    ration->demand -= wanted;
    ration->served++;
    ration->granted += granted;
    return granted;
}
