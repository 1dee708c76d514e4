#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "collector/launch/properties.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

/* Whatever a file holds, a setting appended as `run` appends its token must be read back. */
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    static const char APPENDED[] = "\n\nkey=value\n";
    struct arena arena = {0};
    properties_parse(&arena, NULL, (const char *)bytes, size);
    char *text = arena_take(&arena, size + sizeof APPENDED);
    memcpy(mempcpy(text, bytes, size), APPENDED, sizeof APPENDED);
    const char *value =
        properties_get(properties_parse(&arena, NULL, text, size + strlen(APPENDED)), "key");
    if (!value || strcmp(value, "value") != 0)
        abort();
    arena_destroy(&arena);
    return 0;
}
