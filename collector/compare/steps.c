#include "collector/compare/steps.h"

#include <string.h>

#define SCALA_CLOSURE "$anonfun$"

/* The classes whose methods are the RDD API. Closures from elsewhere in Spark are its plumbing. */
static const char *const API_CLASSES[] = {"org.apache.spark.rdd.RDD.",
                                          "org.apache.spark.rdd.PairRDDFunctions."};

static void add(struct steps *steps, const char *name)
{
    if (name && !steps_hold(steps, name))
        *ARRAY_ADD(steps->names, steps->count) = name;
}

/* `org.apache.spark.rdd.RDD.$anonfun$map$1` gives `map`. */
static const char *step_of(const char *closure, struct arena *arena)
{
    if (code_origin(closure) == ORIGIN_USER)
        return code_short_method(code_stable_name(arena, closure));
    const char *marker = strstr(closure, SCALA_CLOSURE);
    for (size_t i = 0; marker && i < COUNT_OF(API_CLASSES); i++) {
        const char *name = marker + strlen(SCALA_CLOSURE);
        if (strncmp(closure, API_CLASSES[i], strlen(API_CLASSES[i])) == 0)
            return arena_printf(arena, "%.*s", (int)strcspn(name, "$"), name);
    }
    return NULL;
}

struct steps steps_of(const struct model *model, struct arena *arena)
{
    struct steps steps = {0};
    for (size_t i = 0; i < model->stage_count; i++) {
        const struct stage *stage = model->stages[i];
        for (size_t k = 0; k < stage->operator_count; k++)
            add(&steps, stage->operators[k]);
        for (size_t k = stage->rdd_count; k-- > 0;)
            for (size_t c = 0; c < stage->rdds[k].closure_count; c++)
                add(&steps, step_of(stage->rdds[k].closures[c], arena));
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
