/* JSON in the way that all commands write it. Every json_t returned is a new reference. */
#ifndef EDENSCOPE_COLLECTOR_OUTPUT_JSON_H
#define EDENSCOPE_COLLECTOR_OUTPUT_JSON_H

#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>

enum {
    JSON_SCHEMA = 1,
    /* Enough for microseconds over a month, and few enough to hide the noise of binary fractions.
     */
    JSON_DIGITS = 13,
};

/* null for NAN, an integer for a whole number, else a real. */
json_t *json_figure(double value);

/* null for NULL. Bytes that are not UTF-8 become U+FFFD. */
json_t *json_text(const char *text);

json_t *json_texts(const char *const *texts, size_t count);

/* These take over the reference to `value`. */
void json_put(json_t *object, const char *key, json_t *value);
void json_push(json_t *array, json_t *value);

/* Writes it with Jansson's `flags`, safe for a terminal, and releases it. */
void json_write(FILE *out, json_t *value, size_t flags);

/* The same, indented and with a final newline. */
void json_print(FILE *out, json_t *value);

/* A flat record, for tables too long to build as JSON values and for formats other than JSON. */
enum { ROW_FIELDS_MAX = 96 };

struct field {
    const char *name; /* needs no escaping */
    bool is_text;
    const char *text; /* valid UTF-8, or NULL for null */
    double figure;    /* NAN for null */
};

struct row {
    struct field fields[ROW_FIELDS_MAX];
    size_t count;
};

void row_text(struct row *row, const char *name, const char *text);
void row_figure(struct row *row, const char *name, double figure);

/* Its value, as JSON. */
void field_write(FILE *out, const struct field *field);

/* As one JSON object, with no newline in or after it. */
void row_write(FILE *out, const struct row *row);

/* The digits that row_write() gives a figure; nothing for NAN. Returns their length. */
enum { FIGURE_TEXT_BYTES = 32 };
size_t figure_write(char out[FIGURE_TEXT_BYTES], double figure);

#endif
