#include "agent/aggregate/followed.h"

#include <math.h>

#include "agent/base/chance.h"

/* A sample with a stack is rarer, and tells more. */
static double value_of(const struct followed *item)
{
    return item->weight * (item->origin.stack ? 2 * item->stack_odds : 1);
}

void followed_drop(const struct followed_list *list, const struct followed *item)
{
    if (item->reference)
        list->probe->release(item->reference);
    ledger_release(list->ledger, item->account);
}

/* The value from which an item is sure to stay, such that about three quarters do. */
static double find_bar(const struct followed_list *list)
{
    double bar = INFINITY;
    for (size_t i = 0; i < list->count; i++)
        bar = fmin(bar, value_of(&list->items[i]));
    for (;;) {
        bar *= 1.4;
        double staying = 0;
        for (size_t i = 0; i < list->count; i++)
            staying += fmin(1, value_of(&list->items[i]) / bar);
        if (staying <= 0.75 * (double)list->count)
            return bar;
    }
}

static void thin(struct followed_list *list)
{
    double bar = find_bar(list);
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++) {
        struct followed item = list->items[i];
        double chance = fmin(1, value_of(&item) / bar);
        if (chance_next(&list->random) < chance) {
            item.weight = (float)(item.weight / chance);
            list->items[kept++] = item;
        } else {
            followed_drop(list, &item);
        }
    }
    list->count = kept;
}

void followed_add(struct followed_list *list, const struct followed *item)
{
    while (list->count == list->capacity)
        thin(list);
    list->items[list->count++] = *item;
}
