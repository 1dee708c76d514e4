#include "collector/output/json.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "collector/base/utf8.h"

static const double LARGEST_INTEGER = 9e18;

static bool is_whole(double value)
{
    return fabs(value) < LARGEST_INTEGER && value == (double)(int64_t)value;
}

json_t *json_figure(double value)
{
    if (!isfinite(value))
        return json_null();
    return is_whole(value) ? json_integer((json_int_t)value) : json_real(value);
}

json_t *json_text(const char *text)
{
    if (!text)
        return json_null();
    json_t *string = json_string(text);
    if (!string) {
        struct arena arena = {0};
        string = json_string(utf8_copy(&arena, text));
        arena_destroy(&arena);
    }
    return string;
}

json_t *json_texts(const char *const *texts, size_t count)
{
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++)
        json_push(array, json_text(texts[i]));
    return array;
}

void json_put(json_t *object, const char *key, json_t *value)
{
    memory_check(json_object_set_new_nocheck(object, key, value) == 0 ? object : NULL);
}

void json_push(json_t *array, json_t *value)
{
    memory_check(json_array_append_new(array, value) == 0 ? array : NULL);
}

/* Jansson escapes only the codes below a space. The others can stand only inside strings. */
void json_write(FILE *out, json_t *value, size_t flags)
{
    char *text =
        memory_check(json_dumps(value, flags | JSON_REAL_PRECISION(JSON_DIGITS) | JSON_ENCODE_ANY));
    const char *unwritten = text;
    for (const char *at = text; *at;) {
        const char *start = at;
        int32_t code = utf8_next(&at);
        if (code > ' ' && utf8_is_control(code)) {
            fwrite_unlocked(unwritten, 1, (size_t)(start - unwritten), out);
            fprintf(out, "\\u%04x", (unsigned)code);
            unwritten = at;
        }
    }
    fputs_unlocked(unwritten, out);
    free(text);
    json_decref(value);
}

void json_print(FILE *out, json_t *value)
{
    json_write(out, value, JSON_INDENT(2));
    fputc('\n', out);
}

static void row_add(struct row *row, struct field field)
{
    assert(row->count < ROW_FIELDS_MAX);
    row->fields[row->count++] = field;
}

void row_text(struct row *row, const char *name, const char *text)
{
    row_add(row, (struct field){.name = name, .is_text = true, .text = text});
}

void row_figure(struct row *row, const char *name, double figure)
{
    row_add(row, (struct field){.name = name, .figure = figure});
}

/* printf() would take most of the time of a table of a million rows. */
static size_t write_decimal(char *out, uint64_t digits, int decimals)
{
    for (; decimals > 0 && digits % 10 == 0; decimals--)
        digits /= 10;
    char text[FIGURE_TEXT_BYTES];
    char *start = text + sizeof text;
    do {
        *--start = (char)('0' + digits % 10);
        digits /= 10;
        if (--decimals == 0)
            *--start = '.';
    } while (digits > 0 || decimals >= 0);
    size_t length = (size_t)(text + sizeof text - start);
    *(char *)mempcpy(out, start, length) = '\0';
    return length;
}

size_t figure_write(char out[FIGURE_TEXT_BYTES], double figure)
{
    out[0] = '\0';
    if (!isfinite(figure))
        return 0;
    if (figure >= 0 && is_whole(figure))
        return write_decimal(out, (uint64_t)figure, 0);
    if (figure >= 1e-4 && figure < 1e4)
        return write_decimal(out, (uint64_t)llround(figure * 1e9), 9);
    if (figure >= 1e4 && figure < 1e12)
        return write_decimal(out, (uint64_t)llround(figure * 1e6), 6);
    return (size_t)snprintf(out, FIGURE_TEXT_BYTES, "%.*g", JSON_DIGITS, figure);
}

static bool needs_escapes(const char *text)
{
    for (; *text; text++)
        if (*text < ' ' || *text > '~' || *text == '"' || *text == '\\')
            return true;
    return false;
}

void field_write(FILE *out, const struct field *field)
{
    char digits[FIGURE_TEXT_BYTES];
    if (!field->is_text) {
        fputs_unlocked(figure_write(digits, field->figure) > 0 ? digits : "null", out);
    } else if (field->text && !needs_escapes(field->text)) {
        putc_unlocked('"', out);
        fputs_unlocked(field->text, out);
        putc_unlocked('"', out);
    } else {
        json_write(out, json_text(field->text), 0);
    }
}

void row_write(FILE *out, const struct row *row)
{
    putc_unlocked('{', out);
    for (size_t i = 0; i < row->count; i++) {
        if (i > 0)
            putc_unlocked(',', out);
        putc_unlocked('"', out);
        fputs_unlocked(row->fields[i].name, out);
        putc_unlocked('"', out);
        putc_unlocked(':', out);
        field_write(out, &row->fields[i]);
    }
    putc_unlocked('}', out);
}
