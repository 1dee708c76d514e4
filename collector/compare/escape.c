#include "collector/compare/escape.h"

#include "collector/base/index.h"

#include <string.h>

/* Even where it is removed, some is allocated before the loop is compiled. */
static const double REMOVED_SHARE = 0.2;
static const double LEAST_SHARE_OF_RUN = 0.01;

struct class_bytes {
    double of[2];
};

static bool may_be_removed(const struct site *site)
{
    const struct stack *place = stack_place_frame(site->stack);
    return site->class_name && !strchr(site->class_name, '[') &&
           code_origin(site->class_name) != ORIGIN_USER &&
           (!place || place->method->origin != ORIGIN_USER);
}

/* By class, since every sample has a class and only some have a stack. */
double escape_bytes(const struct model *model, const struct model *other)
{
    const struct profile *profiles[] = {&model->profile, &other->profile};
    struct arena arena = {0};
    struct index classes = {0};
    for (size_t p = 0; p < COUNT_OF(profiles) && other->profile.site_count; p++) {
        for (size_t i = 0; i < profiles[p]->site_count; i++) {
            const struct site *site = &profiles[p]->sites[i];
            if (!may_be_removed(site))
                continue;
            const char *name = code_stable_name(&arena, site->class_name);
            struct class_bytes *sum = index_take(&classes, &arena, name, strlen(name), sizeof *sum);
            sum->of[p] += site->tally.bytes;
        }
    }
    double bytes = 0;
    for (struct class_bytes *sum = index_first(&classes); sum; sum = index_next(sum))
        if (sum->of[1] < REMOVED_SHARE * sum->of[0] &&
            sum->of[0] >= LEAST_SHARE_OF_RUN * model->profile.total.bytes)
            bytes += sum->of[0] - sum->of[1];
    index_clear(&classes);
    arena_destroy(&arena);
    return bytes;
}
