#include "collector/base/message.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "collector/base/utf8.h"

/* Room for two paths and advice. The stack is used, as memory may have run out. */
enum { LINE_MAX_BYTES = 10000 };

static void disarm(char *text)
{
    for (const char *next = text; *text; text += next - text) {
        int32_t code = utf8_next(&next);
        if (utf8_is_control(code))
            memset(text, code == '\n' || code == '\t' ? ' ' : '?', (size_t)(next - text));
    }
}

__attribute__((format(printf, 2, 0))) static void say(const char *kind, const char *format,
                                                      va_list values)
{
    int saved_errno = errno;
    char line[LINE_MAX_BYTES];
    vsnprintf(line, sizeof line, format, values);
    disarm(line);
    fprintf(stderr, "edenscope: %s%s\n", kind, line);
    errno = saved_errno;
}

void message_error(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    say("error: ", format, values);
    va_end(values);
}

void message_warning(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    say("warning: ", format, values);
    va_end(values);
}

void message_info(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    say("", format, values);
    va_end(values);
}
