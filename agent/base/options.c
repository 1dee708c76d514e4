#include "agent/base/options.h"

#include <stdlib.h>
#include <string.h>

#include "agent/base/fields.h"
#include "agent/base/notes.h"
#include "agent/base/text.h"
#include "proto/common/parse.h"
#include "proto/common/suggest.h"

#define DEFAULT_BUDGET 0.0015
#define MOST_BUDGET 0.5
enum { DEFAULT_MAX_SIZE_BYTES = 1 << 30, LEAST_MAX_SIZE_BYTES = 256 << 10 };

static const char *set_dir(struct options *options, const char *value)
{
    return parse_path(value, options->dir);
}

static const char *set_token_file(struct options *options, const char *value)
{
    return parse_path(value, options->token_file);
}

static const char *set_collector(struct options *options, const char *value)
{
    struct endpoint collector;
    const char *fault = endpoint_parse(value, DEFAULT_PORT, &collector);
    if (fault)
        return fault;
    if (!*collector.host)
        text_copy(collector.host, sizeof collector.host, "localhost");
    options->collector = collector;
    return NULL;
}

static const char *set_label(struct options *options, const char *value)
{
    text_copy(options->label, sizeof options->label, value);
    return NULL;
}

static const char *set_budget(struct options *options, const char *value)
{
    double share;
    if (!parse_percent(value, &share) || share <= 0 || share > MOST_BUDGET)
        return "give a percentage above 0 and up to 50, such as budget=0.5";
    options->budget = share;
    return NULL;
}

static const char *set_sampling(struct options *options, const char *value)
{
    static const char *const WORDS[] = {"off", "on", "false", "true", "no", "yes", "0", "1"};
    for (size_t i = 0; i < COUNT_OF(WORDS); i++) {
        if (suggest_matches(value, WORDS[i])) {
            options->sampling = i % 2 == 1;
            return NULL;
        }
    }
    return "give on or off";
}

static const char *set_max_size(struct options *options, const char *value)
{
    uint64_t bytes;
    if (!parse_size(value, 1, &bytes) || bytes < LEAST_MAX_SIZE_BYTES)
        return "give a size of 256k or more, such as max-size=2g";
    options->max_size_bytes = bytes;
    return NULL;
}

static const struct option_kind {
    const char *name;
    const char *(*set)(struct options *options, const char *value); /* returns what is wrong */
} KINDS[] = {
    {"dir", set_dir},           {"collector", set_collector}, {"label", set_label},
    {"budget", set_budget},     {"sampling", set_sampling},   {"token-file", set_token_file},
    {"max-size", set_max_size},
};

/* Drops the space, and one pair of quotes, around `text`. */
static char *trim(char *text)
{
    text += strspn(text, " \t\r\n");
    size_t length = strlen(text);
    while (length > 0 && strchr(" \t\r\n", text[length - 1]))
        length--;
    if (length >= 2 && strchr("\"'", *text) && text[length - 1] == *text) {
        text++;
        length -= 2;
    }
    text[length] = '\0';
    return text;
}

/* Values stay out of the notes, as someone may put a token in the wrong place. So do names that are
 * like no option's: they may be the tail of a value with a comma. */
static void apply(char *item, struct options *options)
{
    const char *name = trim(strsep(&item, "="));
    const char *value = item ? text_unescape(trim(item)) : "";
    if (!*name && !item)
        return;
    for (size_t i = 0; i < COUNT_OF(KINDS); i++) {
        if (!suggest_matches(name, KINDS[i].name))
            continue;
        const char *fault = *value ? KINDS[i].set(options, value) : "it needs a value after =";
        if (fault)
            notes_add("ignored the option %s: %s", KINDS[i].name, fault);
        return;
    }
    const char *nearest = suggest_nearest(name, KINDS, COUNT_OF(KINDS), sizeof *KINDS);
    if (nearest)
        notes_add("ignored the unknown option '%.40s': did you mean %s?", name, nearest);
    else
        notes_add("ignored an unknown option: options look like dir=PATH,label=TEXT, and a comma "
                  "in a value is written %%2C");
}

void options_parse(const char *text, struct options *options)
{
    *options = (struct options){
        .budget = DEFAULT_BUDGET, .sampling = true, .max_size_bytes = DEFAULT_MAX_SIZE_BYTES};
    char *copy = text ? strdup(text) : NULL;
    for (char *rest = copy; rest;)
        apply(strsep(&rest, ","), options);
    free(copy);
}
