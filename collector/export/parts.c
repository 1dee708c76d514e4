#include "collector/export/parts.h"

#include <math.h>
#include <stdlib.h>

static const double NS_PER_MS = 1e6;
/* Only damaged input has figures that would not fit an int64_t. */
static const double LARGEST_WEIGHT = 9e18;

static void add_tasks(struct parts *parts, const struct report *subject)
{
    size_t count;
    const struct task **tasks = report_tasks(subject, &count);
    const struct profile *profiles = model_task_profiles(subject->model, tasks, count);
    for (size_t i = 0; i < count; i++)
        *ARRAY_ADD(parts->items, parts->count) =
            (struct part){.profile = &profiles[i], .stage = tasks[i]->stage, .task = tasks[i]};
    free(tasks);
}

static void add_stages(struct parts *parts, const struct report *subject)
{
    for (size_t i = 0; i < subject->model->stage_count; i++) {
        const struct stage *stage = subject->model->stages[i];
        if (!subject->stage || stage == subject->stage)
            *ARRAY_ADD(parts->items, parts->count) =
                (struct part){.profile = &stage->profile, .stage = stage};
    }
}

static void add_families(struct parts *parts, const struct model *model)
{
    for (size_t i = 0; i < model->family_count; i++) {
        const struct family *family = model->families[i];
        if (family->counted)
            *ARRAY_ADD(parts->items, parts->count) =
                (struct part){.profile = &family->profile, .family = family->name};
    }
}

struct parts parts_of(const struct report *subject)
{
    struct parts parts = {0};
    if (subject->task || subject->with_tasks)
        add_tasks(&parts, subject);
    else
        add_stages(&parts, subject);
    if (!subject->task && !subject->stage)
        add_families(&parts, subject->model);
    return parts;
}

const char *weight_lack(enum weight weight, const struct model *model)
{
    if (model->no_sampling_reason || weight != WEIGHT_SURVIVING)
        return model->no_sampling_reason;
    if (model->no_survival_reason || model->profile.total.judged_bytes > 0)
        return model->no_survival_reason;
    return "no sample has met a collection";
}

int64_t weight_of(enum weight weight, const struct tally *tally, double *carry)
{
    const double values[WEIGHT_COUNT] = {
        [WEIGHT_ALLOCATED] = tally->bytes,
        [WEIGHT_SURVIVING] = tally->survived_bytes,
        [WEIGHT_OBJECTS] = tally->objects,
        [WEIGHT_GC_CAUSED] = tally->caused_ms * NS_PER_MS,
    };
    if (!(values[weight] > 0))
        return 0;
    double owed = fmin(values[weight] + *carry, LARGEST_WEIGHT);
    double whole = fmax(round(owed), 0);
    *carry = owed - whole;
    return (int64_t)whole;
}
