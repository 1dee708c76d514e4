#include "agent/base/settings.h"

#include <string.h>

Eds__Setting *settings_add(struct settings *settings, const char *key, const char *value)
{
    size_t size = strlen(value) + 1;
    if (settings->count == SETTINGS_MAX || size > SETTINGS_TEXT_BYTES - settings->text_bytes)
        return NULL;
    Eds__Setting *setting = &settings->items[settings->count];
    eds__setting__init(setting);
    setting->key = (char *)key;
    setting->value = memcpy(settings->text + settings->text_bytes, value, size);
    settings->text_bytes += size;
    settings->list[settings->count++] = setting;
    return setting;
}
