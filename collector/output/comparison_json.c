#include "collector/output/comparison_output.h"

#include <math.h>

static json_t *interval_json(struct interval interval)
{
    if (!isfinite(interval.low) || !isfinite(interval.high))
        return json_null();
    json_t *ends = json_array();
    json_push(ends, json_figure(interval.low));
    json_push(ends, json_figure(interval.high));
    return ends;
}

static json_t *pair_json(double before, double after)
{
    json_t *json = json_object();
    json_put(json, "before", json_figure(before));
    json_put(json, "after", json_figure(after));
    return json;
}

static json_t *difference_json(const struct difference *difference)
{
    json_t *json = pair_json(difference->before, difference->after);
    json_put(json, "change", json_figure(isfinite(difference->change) ? difference->change : NAN));
    json_put(json, "verdict", json_text(outcome_name(difference->outcome)));
    json_put(json, "before_interval", interval_json(difference->before_interval));
    json_put(json, "after_interval", interval_json(difference->after_interval));
    json_put(json, "change_interval", interval_json(difference->change_interval));
    return json;
}

static json_t *differences_json(const struct differences *differences, enum condition_target of)
{
    json_t *json = json_object();
    for (enum measure_id id = 0; id < MEASURE_COUNT; id++)
        if (measure_applies(id, of == CONDITION_OF_STAGES) &&
            (of != CONDITION_OF_RECORDS || measure_has(id, MEASURE_ADDS_UP)))
            json_put(json, MEASURES[id].name, difference_json(&differences->of[id]));
    return json;
}

static json_t *measures_json(void)
{
    json_t *list = json_array();
    for (enum measure_id id = 0; id < MEASURE_COUNT; id++) {
        json_t *json = json_object();
        json_put(json, "name", json_text(MEASURES[id].name));
        json_put(json, "title", json_text(MEASURES[id].title));
        json_put(json, "unit",
                 json_text(id == MEASURE_COST ? "money" : unit_name(MEASURES[id].unit)));
        json_put(json, "margin", json_figure(MEASURES[id].margin));
        json_put(json, "floor", json_figure(MEASURES[id].floor));
        json_put(json, "supporting", json_boolean(measure_has(id, MEASURE_SUPPORTING)));
        json_push(list, json);
    }
    return list;
}

static json_t *side_json(const struct side *side)
{
    json_t *runs = json_array();
    for (const struct side_run *run = side->runs; run < side->runs + side->run_count; run++) {
        json_t *json = json_object();
        json_put(json, "id", json_text(run->id));
        json_put(json, "attempt", json_text(run->attempt));
        json_put(json, "name", json_text(run->name));
        json_put(json, "label", json_text(run->label));
        json_put(json, "start_unix_ms", json_figure(run->start_unix_ms));
        json_put(json, "complete", json_boolean(run->complete));
        json_push(runs, json);
    }
    json_t *json = json_object();
    json_put(json, "runs", runs);
    json_put(json, "input_records", json_figure(series_mean(&side->input_records)));
    json_put(json, "crowding", json_figure(series_mean(&side->crowding)));
    return json;
}

static json_t *change_json(const struct change *change)
{
    json_t *json = json_object();
    json_put(json, "key", json_text(change->key));
    json_put(json, "before", json_text(change->before));
    json_put(json, "after", json_text(change->after));
    json_put(json, "derived", json_boolean(change->derived));
    return json;
}

static json_t *first_id_json(const struct side_stage *stage)
{
    return stage ? json_integer(stage->ids[0]) : json_null();
}

static json_t *ids_json(const struct side_stage *stage)
{
    json_t *ids = json_array();
    for (size_t i = 0; stage && i < stage->id_count; i++)
        json_push(ids, json_integer(stage->ids[i]));
    return ids;
}

static json_t *stage_json(const struct stage_pair *pair)
{
    json_t *json = json_object();
    json_put(json, "before_id", first_id_json(pair->before));
    json_put(json, "after_id", first_id_json(pair->after));
    json_put(json, "before_ids", ids_json(pair->before));
    json_put(json, "after_ids", ids_json(pair->after));
    json_put(json, "name", json_text(stage_pair_latest(pair)->name));
    const char *match = pair->likeness == 1 ? "exact" : "similar";
    json_put(json, "match", json_text(isnan(pair->likeness) ? NULL : match));
    json_put(json, "likeness", json_figure(pair->likeness));
    json_put(json, "metrics", differences_json(&pair->differences, CONDITION_OF_STAGES));
    return json;
}

static json_t *site_json(const struct site_change *change)
{
    json_t *json = json_object();
    json_put(json, "method", json_text(change->site->method));
    json_put(json, "line", json_figure(change->site->line ? (double)change->site->line : NAN));
    json_put(json, "class", json_text(change->site->class_name));
    json_put(json, "place", json_text(change->site->place));
    json_put(json, "status", json_text(site_status_name(change->status)));
    json_put(json, "allocated_bytes",
             pair_json(round(change->bytes_before), round(change->bytes_after)));
    json_put(json, "gc_caused_ms", pair_json(change->caused_ms_before, change->caused_ms_after));
    return json;
}

static json_t *finding_stage_json(const struct side *side, const struct side_finding *finding)
{
    return first_id_json(finding && finding->stage != NO_PARTNER ? &side->stages[finding->stage]
                                                                 : NULL);
}

static json_t *finding_json(const struct comparison *comparison,
                            const struct finding_change *change)
{
    const struct side_finding *latest = change->after ? change->after : change->before;
    json_t *json = json_object();
    json_put(json, "kind", json_text(latest->kind));
    json_put(json, "status", json_text(finding_status_name(change->status)));
    json_put(json, "before_stage", finding_stage_json(comparison->before, change->before));
    json_put(json, "after_stage", finding_stage_json(comparison->after, change->after));
    json_put(json, "title", json_text(latest->cause));
    return json;
}

static json_t *gate_json(const struct gate *gate)
{
    json_t *json = json_object();
    json_put(json, "condition", json_text(gate->condition.text));
    json_put(json, "tripped", json_boolean(gate->tripped));
    json_put(json, "stage", first_id_json(gate->stage ? gate->stage->after : NULL));
    return json;
}

static json_t *put_list(json_t *object, const char *key)
{
    json_t *list = json_array();
    json_put(object, key, list);
    return list;
}

json_t *comparison_json(const struct comparison *comparison, const struct gate *gates,
                        size_t gate_count)
{
    json_t *json = json_object();
    json_put(json, "schema", json_integer(JSON_SCHEMA));
    json_put(json, "summary", json_text(comparison->summary));
    json_put(json, "verdict", json_text(outcome_name(comparison->outcome)));
    json_put(json, "advice", json_text(comparison->advice));
    json_put(json, "before", side_json(comparison->before));
    json_put(json, "after", side_json(comparison->after));
    json_t *list = put_list(json, "changes");
    for (size_t i = 0; i < comparison->change_count; i++)
        json_push(list, change_json(&comparison->changes[i]));
    json_put(json, "warnings", json_texts(comparison->warnings, comparison->warning_count));
    json_put(json, "totals", differences_json(&comparison->totals, CONDITION_OF_TOTALS));
    json_put(json, "per_record",
             comparison->input_differs
                 ? differences_json(&comparison->per_record, CONDITION_OF_RECORDS)
                 : json_null());
    list = put_list(json, "stages");
    for (size_t i = 0; i < comparison->stage_count; i++)
        json_push(list, stage_json(&comparison->stages[i]));
    list = put_list(json, "sites");
    for (size_t i = 0; i < comparison->site_count; i++)
        json_push(list, site_json(&comparison->sites[i]));
    list = put_list(json, "findings");
    for (size_t i = 0; i < comparison->finding_count; i++)
        json_push(list, finding_json(comparison, &comparison->findings[i]));
    list = put_list(json, "conditions");
    for (size_t i = 0; i < gate_count; i++)
        json_push(list, gate_json(&gates[i]));
    json_put(json, "metrics", measures_json());
    return json;
}
