#include "collector/model/notes.h"

#include <string.h>

#include "collector/model/source.h"

enum { NAMED_MAX = 3 };

struct note {
    const char *text;
    enum note_weight weight;
    double count;
    const struct executor *named[NAMED_MAX], *last;
    size_t executor_count;
};

static struct note *take(struct notes *notes, enum note_weight weight,
                         const struct executor *executor, const char *text)
{
    struct note *note =
        index_take(&notes->by_text, &notes->arena, text, strlen(text), sizeof *note);
    if (!note->text)
        note->text = arena_strdup(&notes->arena, text);
    note->weight = weight > note->weight ? weight : note->weight;
    if (executor && executor != note->last) {
        if (note->executor_count < NAMED_MAX)
            note->named[note->executor_count] = executor;
        note->executor_count++;
        note->last = executor;
    }
    return note;
}

void notes_add(struct notes *notes, enum note_weight weight, const struct executor *executor,
               const char *text)
{
    take(notes, weight, executor, text);
}

void notes_count(struct notes *notes, enum note_weight weight, const struct executor *executor,
                 double count, const char *text)
{
    if (count > 0)
        take(notes, weight, executor, text)->count += count;
}

/* `executors 1, 2, 5 and 4 more: `. */
static const char *subject(struct arena *arena, const struct note *note, const struct model *model)
{
    if (note->executor_count == 0 || model->executor_count == 1)
        return "";
    if (note->executor_count == 1 && note->named[0]->is_driver)
        return "driver: ";
    const char *words = note->executor_count == 1 ? "executor " : "executors ";
    for (size_t i = 0; i < note->executor_count && i < NAMED_MAX; i++)
        words = arena_printf(arena, "%s%s%s", words, i > 0 ? ", " : "", note->named[i]->id);
    if (note->executor_count > NAMED_MAX)
        return arena_printf(arena, "%s and %zu more: ", words, note->executor_count - NAMED_MAX);
    return arena_printf(arena, "%s: ", words);
}

static void append(struct notes *notes, struct model *model, enum note_weight weight)
{
    for (struct note *note = index_first(&notes->by_text); note; note = index_next(note)) {
        if (note->weight != weight)
            continue;
        const char *count =
            note->count > 0 ? arena_printf(&notes->arena, "%.0f ", note->count) : "";
        model->notes[model->note_count++] =
            arena_printf(&model->source->arena, "%s%s%s", subject(&notes->arena, note, model),
                         count, note->text);
    }
}

void notes_close(struct notes *notes, struct model *model)
{
    model->notes = ARENA_NEW(&model->source->arena, index_count(&notes->by_text), const char *);
    append(notes, model, NOTE_INCOMPLETE);
    model->complete = model->note_count == 0;
    append(notes, model, NOTE_REMARK);
    index_clear(&notes->by_text);
    arena_destroy(&notes->arena);
}
