#include "agent/aggregate/profiles.h"

#include <stdlib.h>

/* An owner with more rows takes several profiles, which add up. */
enum { PROFILE_ROWS = 512, ROW_MAX_BYTES = 160, RECORD_PROFILES = 256, RECORD_BYTES = 192 << 10 };

struct profiles {
    profiles_sink *sink;

    /* The open profile. */
    struct tally total;
    Eds__Breakdown breakdown;
    size_t row_count;
    Eds__Tally rows[PROFILE_ROWS], *classes[PROFILE_ROWS], *stacks[PROFILE_ROWS];

    /* The open record. */
    size_t count, packed_bytes;
    Eds__Profile *list[RECORD_PROFILES];
    struct entry {
        Eds__Profile profile;
        Eds__Owner owner;
        Eds__Tally total;
    } entries[RECORD_PROFILES];
    uint8_t packed[RECORD_BYTES];
};

struct profiles *profiles_new(profiles_sink *sink)
{
    struct profiles *profiles = calloc(1, sizeof *profiles);
    if (!profiles)
        return NULL;
    profiles->sink = sink;
    eds__breakdown__init(&profiles->breakdown);
    profiles->breakdown.classes = profiles->classes;
    profiles->breakdown.stacks = profiles->stacks;
    return profiles;
}

void profiles_free(struct profiles *profiles)
{
    free(profiles);
}

void profiles_add(struct profiles *profiles, const struct owner *owner, const struct origin *origin,
                  const struct tally *tally)
{
    if (profiles->row_count == PROFILE_ROWS)
        profiles_close(profiles, owner);
    if (!origin->stack)
        tally_add(&profiles->total, tally, 1);
    if (!origin->stack && owner->kind == OWNER_TASK)
        return;
    Eds__Tally *row = &profiles->rows[profiles->row_count++];
    tally_describe(tally, origin, row);
    if (origin->stack)
        profiles->stacks[profiles->breakdown.n_stacks++] = row;
    else
        profiles->classes[profiles->breakdown.n_classes++] = row;
}

void profiles_close(struct profiles *profiles, const struct owner *owner)
{
    if (profiles->count == RECORD_PROFILES ||
        profiles->packed_bytes + profiles->row_count * ROW_MAX_BYTES > RECORD_BYTES)
        profiles_flush(profiles);
    struct entry *entry = &profiles->entries[profiles->count];
    Eds__Profile *profile = profiles->list[profiles->count++] = &entry->profile;
    eds__profile__init(profile);
    owner_describe(owner, &entry->owner);
    tally_describe(&profiles->total, &(struct origin){0}, &entry->total);
    profile->owner = &entry->owner;
    profile->total = &entry->total;
    profile->breakdown.data = profiles->packed + profiles->packed_bytes;
    profile->breakdown.len = eds__breakdown__pack(&profiles->breakdown, profile->breakdown.data);
    profile->has_breakdown = profile->breakdown.len > 0;
    profiles->packed_bytes += profile->breakdown.len;

    profiles->total = (struct tally){0};
    profiles->row_count = profiles->breakdown.n_classes = profiles->breakdown.n_stacks = 0;
}

void profiles_flush(struct profiles *profiles)
{
    if (profiles->count == 0)
        return;
    Eds__Record record = EDS__RECORD__INIT;
    record.n_profiles = profiles->count;
    record.profiles = profiles->list;
    profiles->sink(&record);
    profiles->count = profiles->packed_bytes = 0;
}
