#include "agent/tasks/family.h"

#include <string.h>

#include "agent/base/text.h"

#define SEPARATORS " -_#.:/@[(="

void family_name(const char *thread_name, char out[FAMILY_NAME_BYTES])
{
    text_copy(out, FAMILY_NAME_BYTES, thread_name);
    char *subject = strstr(out, " for ");
    if (subject)
        *subject = '\0';
    size_t length = strcspn(out, "0123456789:/@[(=");

    /* A word with a digit inside, such as a UUID's first part, goes whole unless it is all there
     * is. */
    size_t word = length;
    while (out[length] && !strchr(SEPARATORS, out[length]) && word > 0 &&
           !strchr(SEPARATORS, out[word - 1]))
        word--;
    if (word > 0)
        length = word;
    while (length > 0 && strchr(SEPARATORS, out[length - 1]))
        length--;
    out[length] = '\0';
    if (length == 0)
        text_copy(out, FAMILY_NAME_BYTES, "other");
}
