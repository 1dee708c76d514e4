#include <stdlib.h>

#include "collector/model/reader.h"
#include "collector/store/record.h"

static void keep_census(struct kept_census *kept, const Eds__Census *record, struct census head)
{
    kept->size = eds__census__get_packed_size(record);
    kept->packed = memory_resize(kept->packed, kept->size, 1);
    eds__census__pack(record, kept->packed);
    kept->head = head;
}

void reader_add_census(struct reader *reader, const Eds__Census *record, double time_ms)
{
    struct executor *executor = reader->executor;
    struct census head = {
        .time_ms = time_ms,
        .after_marking = record->after_marking,
        .bytes = (double)record->bytes,
        .ended_task_bytes = (double)record->ended_task_bytes,
    };
    const struct census *largest = &reader->largest_census.head;
    if (head.after_marking == largest->after_marking ? head.bytes >= largest->bytes
                                                     : head.after_marking)
        keep_census(&reader->largest_census, record, head);
    if (head.after_marking)
        *ARRAY_ADD(executor->live_sets, executor->live_set_count) =
            (struct live_set){time_ms, head.bytes, head.ended_task_bytes};
}

void reader_add_oom(struct reader *reader, const Eds__OutOfMemory *record)
{
    struct executor *executor = reader->executor;
    *ARRAY_ADD(executor->ooms, executor->oom_count) = (struct out_of_memory){
        .time_ms = reader_instant(reader, record->time_us),
        .kind = KNOWN(record->kind, EDS__MEMORY_KIND__MEMORY_ARRAY_SIZE,
                      EDS__MEMORY_KIND__MEMORY_OTHER),
        .stack = symbols_stack(&reader->model->source->symbols, record->stack),
    };
    Eds__Owner *owner = ARRAY_ADD(reader->oom_owners, reader->oom_owner_count);
    if (record->owner)
        *owner = *record->owner;
}

static struct owner resolve_owner(const struct reader *reader, const Eds__Owner *record)
{
    struct owner owner = {0};
    if (record && record->has_family)
        owner.family = symbols_name(&reader->model->source->symbols, record->family);
    if (!record || record->app_number != reader->member->app_number)
        return owner;
    if (record->has_task_id)
        owner.task = reader_find_task(reader, record->task_id);
    if (owner.task)
        owner.stage = owner.task->stage;
    else if (record->has_stage_id)
        owner.stage = owners_stage(reader->owners, record->stage_id, record->stage_attempt)->stage;
    return owner;
}

static int compare_holdings(const void *a, const void *b)
{
    return ORDER(((const struct holding *)b)->bytes, ((const struct holding *)a)->bytes);
}

static struct holding *resolve_holdings(const struct reader *reader, Eds__Holding *const *records,
                                        size_t count)
{
    struct model_source *source = reader->model->source;
    struct holding *holdings = ARENA_NEW(&source->arena, count, struct holding);
    for (size_t i = 0; i < count; i++) {
        const Eds__Holding *record = records[i];
        holdings[i] = (struct holding){
            .owner = resolve_owner(reader, record->owner),
            .class_name =
                record->class_name ? symbols_name(&source->symbols, record->class_name) : NULL,
            .stack = symbols_stack(&source->symbols, record->stack),
            .bytes = (double)record->bytes,
        };
    }
    ARRAY_SORT(holdings, count, compare_holdings);
    return holdings;
}

static const struct census *resolve_census(struct reader *reader, struct kept_census *kept)
{
    if (!kept->packed)
        return NULL;
    struct census *census = arena_copy(&reader->model->source->arena, &kept->head, sizeof *census);
    const Eds__Census *record =
        record_unpack(&reader->record_arena, &eds__census__descriptor, kept->packed, kept->size);
    if (record) {
        census->owners = resolve_holdings(reader, record->owners, record->n_owners);
        census->owner_count = record->n_owners;
        census->sites = resolve_holdings(reader, record->sites, record->n_sites);
        census->site_count = record->n_sites;
    }
    free(kept->packed);
    return census;
}

void reader_close_heap(struct reader *reader)
{
    struct executor *executor = reader->executor;
    executor->largest_census = resolve_census(reader, &reader->largest_census);
    for (size_t i = 0; i < reader->oom_owner_count; i++)
        executor->ooms[i].owner = resolve_owner(reader, &reader->oom_owners[i]);
    free(reader->oom_owners);
}
