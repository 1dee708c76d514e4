#include "collector/compare/steps.h"

#include "collector/model/stage_name.h"

#include <string.h>

static void add(struct steps *steps, const char *name)
{
    if (name && !steps_hold(steps, name))
        *ARRAY_ADD(steps->names, steps->count) = name;
}

static void add_rdd(struct steps *steps, const struct rdd *rdd, struct arena *arena)
{
    add(steps, rdd_step(arena, rdd));
    for (size_t i = 0; i < rdd->closure_count; i++)
        if (code_origin(rdd->closures[i]) == ORIGIN_USER)
            add(steps, closure_place(arena, rdd->closures[i]));
}

struct steps steps_of(const struct model *model, struct arena *arena)
{
    struct steps steps = {0};
    for (size_t i = 0; i < model->stage_count; i++) {
        const struct stage *stage = model->stages[i];
        for (size_t k = 0; k < stage->operator_count; k++)
            add(&steps, stage->operators[k]);
        for (size_t k = stage->rdd_count; k-- > 0;)
            add_rdd(&steps, &stage->rdds[k], arena);
    }
    return steps;
}

bool steps_hold(const struct steps *steps, const char *name)
{
    for (size_t i = 0; i < steps->count; i++)
        if (strcmp(steps->names[i], name) == 0)
            return true;
    return false;
}
