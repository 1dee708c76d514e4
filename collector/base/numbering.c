#include "collector/base/numbering.h"

#include <stdlib.h>
#include <string.h>

size_t numbering_of(struct numbering *numbering, const char *text)
{
    size_t *number =
        index_take(&numbering->numbers, &numbering->arena, text, strlen(text) + 1, sizeof *number);
    if (index_count(&numbering->numbers) > numbering->count) {
        *number = numbering->count;
        *ARRAY_ADD(numbering->texts, numbering->count) = arena_strdup(&numbering->arena, text);
    }
    return *number;
}

void numbering_destroy(struct numbering *numbering)
{
    index_clear(&numbering->numbers);
    free(numbering->texts);
    arena_destroy(&numbering->arena);
}
