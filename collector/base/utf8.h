/* UTF-8 from sources that cannot be trusted to hold it. */
#ifndef EDENSCOPE_COLLECTOR_BASE_UTF8_H
#define EDENSCOPE_COLLECTOR_BASE_UTF8_H

#include <stdbool.h>
#include <stdint.h>

#include "collector/base/memory.h"

enum { UTF8_INVALID = -1 };

/* Decodes the character at `*text` and steps over it, or over one byte if it is invalid. */
int32_t utf8_next(const char **text);

/* Whether a terminal would act on the character instead of showing it: control codes, line and
 * paragraph separators, and marks that reorder text. */
bool utf8_is_control(int32_t code);

/* A copy in which each invalid byte is U+FFFD. NULL stays NULL. */
char *utf8_copy(struct arena *arena, const char *text);

#endif
