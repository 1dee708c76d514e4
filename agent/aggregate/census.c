#include "agent/aggregate/census.h"

#include <stdlib.h>

#include "agent/base/chance.h"
#include "agent/base/fields.h"

enum { LARGEST = 48, GROUPS = 4096, PROBES_MAX = 16 };

struct group {
    const struct owner *owner; /* NULL while the slot is free */
    struct origin origin;
    double bytes;
};

/* Groups beyond the table's room are left out; the large ones come up early. */
struct ranking {
    struct group groups[GROUPS];
    size_t count;
    Eds__Holding *list[LARGEST], holdings[LARGEST];
    Eds__Owner owners[LARGEST];
};

static void add(struct ranking *ranking, const struct owner *owner, struct origin origin,
                double bytes)
{
    uint64_t hash = chance_mix((uintptr_t)owner, (uint64_t)origin.stack << 32 | origin.class_name);
    for (size_t i = 0; i < PROBES_MAX; i++) {
        struct group *group = &ranking->groups[(hash + i) % GROUPS];
        if (!group->owner)
            *group = (struct group){.owner = owner, .origin = origin};
        if (group->owner == owner && origin_same(&group->origin, &origin)) {
            group->bytes += bytes;
            return;
        }
    }
}

static int larger_first(const void *first, const void *second)
{
    double difference =
        ((const struct group *)second)->bytes - ((const struct group *)first)->bytes;
    return (difference > 0) - (difference < 0);
}

static void rank(struct ranking *ranking)
{
    size_t used = 0;
    for (size_t i = 0; i < GROUPS; i++)
        if (ranking->groups[i].owner)
            ranking->groups[used++] = ranking->groups[i];
    qsort(ranking->groups, used, sizeof *ranking->groups, larger_first);
    ranking->count = used < LARGEST ? used : LARGEST;
    for (size_t i = 0; i < ranking->count; i++) {
        const struct group *group = &ranking->groups[i];
        Eds__Holding *holding = ranking->list[i] = &ranking->holdings[i];
        eds__holding__init(holding);
        holding->owner = &ranking->owners[i];
        owner_describe(group->owner, holding->owner);
        FIELD_SET_NONZERO(holding, class_name, group->origin.class_name);
        FIELD_SET_NONZERO(holding, stack, group->origin.stack);
        FIELD_SET(holding, bytes, (uint64_t)group->bytes);
    }
}

static void count_list(const struct followed_list *list, struct ranking *owners,
                       struct ranking *sites, Eds__Census *census)
{
    for (size_t i = 0; i < list->count; i++) {
        const struct followed *item = &list->items[i];
        if (item->age == 0)
            continue;
        const struct account *account = item->account;
        const struct owner *owner = account->ended ? &account->stage->owner : &account->owner;
        census->bytes += (uint64_t)item->weight;
        census->ended_task_bytes += account->ended ? (uint64_t)item->weight : 0;
        add(owners, owner, (struct origin){0}, item->weight);
        if (item->origin.stack)
            add(sites, owner, item->origin, (double)item->weight * item->stack_odds);
    }
}

void census_take(const struct survival *survival, bool after_marking, profiles_sink *sink)
{
    struct ranking *owners = calloc(2, sizeof *owners);
    if (!owners)
        return;
    struct ranking *sites = owners + 1;
    Eds__Census census = EDS__CENSUS__INIT;
    FIELD_SET(&census, after_marking, after_marking);
    census.has_bytes = census.has_ended_task_bytes = true;
    count_list(survival_list(survival, true), owners, sites, &census);
    count_list(survival_list(survival, false), owners, sites, &census);
    rank(owners);
    rank(sites);
    census.n_owners = owners->count;
    census.owners = owners->list;
    census.n_sites = sites->count;
    census.sites = sites->list;
    Eds__Record record = EDS__RECORD__INIT;
    record.census = &census;
    sink(&record);
    free(owners);
}
