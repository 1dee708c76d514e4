#include <inttypes.h>
#include <stdlib.h>

#include "collector/base/index.h"
#include "collector/model/placement.h"
#include "collector/render/export/export.h"
#include "collector/render/export/gzip.h"
#include "collector/render/export/pprof.pb-c.h"
#include "collector/render/terminal.h"

enum { MAPPING_ID = 1, LABELS_MAX = 8 };

static const struct {
    const char *name, *unit;
} WEIGHT_NAMES[WEIGHT_COUNT] = {
    [WEIGHT_ALLOCATED] = {"alloc_space", "bytes"},
    [WEIGHT_SURVIVING] = {"surviving_space", "bytes"},
    [WEIGHT_OBJECTS] = {"alloc_objects", "count"},
    [WEIGHT_GC_CAUSED] = {"gc_caused", "nanoseconds"},
};

struct pprof {
    const struct report *subject;
    enum weight first;
    FILE *out;
    struct numbering texts;
    /* Their ids, by the address of a name, and by that and a line. */
    struct index functions, locations;
    uint64_t *stack_locations; /* by stack index; 0 until it is known */
    enum weight weights[WEIGHT_COUNT];
    double carries[WEIGHT_COUNT];
    size_t weight_count;
    struct arena arena, scratch;
};

struct labels {
    Pprof__Label items[LABELS_MAX];
    Pprof__Label *pointers[LABELS_MAX];
    size_t count;
};

static void emit(struct pprof *pprof, Pprof__Profile piece)
{
    piece.base.descriptor = &pprof__profile__descriptor;
    uint8_t *bytes = arena_take(&pprof->scratch, pprof__profile__get_packed_size(&piece));
    fwrite_unlocked(bytes, 1, pprof__profile__pack(&piece, bytes), pprof->out);
}

/* pprof prints its texts to the terminal as they are. */
static int64_t text_index(struct pprof *pprof, const char *text)
{
    return (int64_t)numbering_of(&pprof->texts, terminal_safe(&pprof->scratch, text));
}

static uint64_t function_id(struct pprof *pprof, const char *name)
{
    uint64_t *id = index_take(&pprof->functions, &pprof->arena, &name, sizeof name, sizeof *id);
    if (*id == 0) {
        Pprof__Function function = PPROF__FUNCTION__INIT, *functions[] = {&function};
        function.id = *id = index_count(&pprof->functions);
        function.name_text = text_index(pprof, name);
        emit(pprof, (Pprof__Profile){.functions = functions, .n_functions = 1});
    }
    return *id;
}

static uint64_t location_id(struct pprof *pprof, const char *name, uint32_t line_number)
{
    uintptr_t key[] = {(uintptr_t)name, line_number};
    uint64_t *id = index_take(&pprof->locations, &pprof->arena, key, sizeof key, sizeof *id);
    if (*id == 0) {
        Pprof__Line line = PPROF__LINE__INIT;
        line.function_id = function_id(pprof, name);
        line.number = line_number;
        Pprof__Location location = PPROF__LOCATION__INIT, *locations[] = {&location};
        location.id = *id = index_count(&pprof->locations);
        location.mapping_id = MAPPING_ID;
        location.line = &line;
        emit(pprof, (Pprof__Profile){.locations = locations, .n_locations = 1});
    }
    return *id;
}

static void add_numbered_label(struct pprof *pprof, struct labels *labels, const char *key,
                               int64_t value_text)
{
    Pprof__Label *label = &labels->items[labels->count];
    pprof__label__init(label);
    label->key_text = text_index(pprof, key);
    label->value_text = value_text;
    labels->pointers[labels->count++] = label;
}

static void add_label(struct pprof *pprof, struct labels *labels, const char *key,
                      const char *value)
{
    add_numbered_label(pprof, labels, key, text_index(pprof, value));
}

/* Ids are texts: pprof drops a numeric label of 0, and scales the others as quantities. */
static void label_part(struct pprof *pprof, struct labels *labels, const struct part *part)
{
    struct arena *arena = &pprof->scratch;
    if (part->family)
        add_label(pprof, labels, "threads", part->family);
    if (part->stage) {
        add_label(pprof, labels, "stage", arena_printf(arena, "%" PRIu32, part->stage->id));
        add_label(pprof, labels, "stage_name", part->stage->name);
    }
    if (part->stage && part->stage->query) {
        add_label(pprof, labels, "query", arena_printf(arena, "%" PRIu64, part->stage->query->id));
        add_label(pprof, labels, "query_name", part->stage->query->name);
    }
    if (part->task) {
        const char *id = arena_printf(arena, "%" PRIu64, part->task->id);
        add_numbered_label(pprof, labels, "task", (int64_t)numbering_add(&pprof->texts, id));
        add_label(pprof, labels, "executor", part->task->executor->id);
    }
}

static void label_operator(struct pprof *pprof, struct labels *labels, struct placement place)
{
    if (place.node)
        add_label(pprof, labels, "operator", place.node->name);
    if (place.node && *place.expression)
        add_label(pprof, labels, "expression", place.expression);
}

static void write_sample(struct pprof *pprof, const struct allocation *allocation,
                         struct labels *labels)
{
    uint64_t ids[STACK_DEPTH_MAX + 1];
    size_t depth = 0;
    ids[depth++] =
        location_id(pprof, allocation->class_name ? allocation->class_name : NO_CLASS_FRAME, 0);
    if (!allocation->stack)
        ids[depth++] = location_id(pprof, NO_STACK_FRAME, 0);
    for (const struct stack *stack = allocation->stack; stack; stack = stack->caller) {
        uint64_t *id = &pprof->stack_locations[stack->index];
        if (*id == 0)
            *id = location_id(pprof, stack->method->name, stack->line);
        ids[depth++] = *id;
    }

    int64_t values[WEIGHT_COUNT];
    for (size_t i = 0; i < pprof->weight_count; i++)
        values[i] = weight_of(pprof->weights[i], &allocation->tally, &pprof->carries[i]);

    Pprof__Sample sample = PPROF__SAMPLE__INIT, *samples[] = {&sample};
    sample.location_ids = ids;
    sample.n_location_ids = depth;
    sample.values = values;
    sample.n_values = pprof->weight_count;
    sample.labels = labels->pointers;
    sample.n_labels = labels->count;
    emit(pprof, (Pprof__Profile){.samples = samples, .n_samples = 1});
}

static void write_part(const struct part *part, void *context)
{
    struct pprof *pprof = context;
    struct labels labels = {.count = 0};
    label_part(pprof, &labels, part);
    size_t common_count = labels.count;
    for (size_t i = 0; i < part->profile->allocation_count; i++) {
        const struct allocation *allocation = &part->profile->allocations[i];
        labels.count = common_count;
        if (part->stage && part->stage->query)
            label_operator(pprof, &labels, stage_place(part->stage, allocation->stack));
        write_sample(pprof, allocation, &labels);
    }
    arena_reset(&pprof->scratch);
}

static void write_weights(struct pprof *pprof, const struct model *model)
{
    for (enum weight kind = 0; kind < WEIGHT_COUNT; kind++) {
        if (weight_lack(kind, model))
            continue;
        pprof->weights[pprof->weight_count++] = kind;
        Pprof__Weight weight = PPROF__WEIGHT__INIT, *weights[] = {&weight};
        weight.name_text = text_index(pprof, WEIGHT_NAMES[kind].name);
        weight.unit_text = text_index(pprof, WEIGHT_NAMES[kind].unit);
        emit(pprof, (Pprof__Profile){.weights = weights, .n_weights = 1});
    }
}

static int64_t nanoseconds(double ms)
{
    return ms > 0 && ms < 9e12 ? llround(ms) * 1000000 : 0;
}

/* Without a mapping that has its functions, pprof would look for a binary to take them from. */
static void write_heading(struct pprof *pprof, const struct model *model, enum weight first)
{
    Pprof__Mapping mapping = PPROF__MAPPING__INIT, *mappings[] = {&mapping};
    mapping.id = MAPPING_ID;
    mapping.name_text = text_index(pprof, model->id);
    mapping.has_functions = true;
    emit(pprof, (Pprof__Profile){
                    .mappings = mappings,
                    .n_mappings = 1,
                    .start_unix_ns = nanoseconds(model->start_unix_ms),
                    .duration_ns = nanoseconds(model->totals.duration_ms),
                    .default_weight_text = text_index(pprof, WEIGHT_NAMES[first].name),
                });
}

static void write_profile(FILE *out, void *context)
{
    struct pprof *pprof = context;
    pprof->out = out;
    text_index(pprof, "");
    write_weights(pprof, pprof->subject->model);
    write_heading(pprof, pprof->subject->model, pprof->first);
    report_visit_parts(pprof->subject, write_part, pprof);
    emit(pprof,
         (Pprof__Profile){.texts = (char **)pprof->texts.texts, .n_texts = pprof->texts.count});
}

bool pprof_write(FILE *out, const struct report *subject, enum weight first)
{
    struct pprof pprof = {
        .subject = subject,
        .first = first,
        .stack_locations = memory_new(subject->model->stack_count, sizeof(uint64_t)),
    };
    bool written = gzip_write(out, write_profile, &pprof);
    numbering_destroy(&pprof.texts);
    index_clear(&pprof.functions);
    index_clear(&pprof.locations);
    arena_destroy(&pprof.scratch);
    arena_destroy(&pprof.arena);
    free(pprof.stack_locations);
    return written;
}
