#include "collector/base/message.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

/* Room for two paths and advice. The stack is used, as memory may have run out. */
enum { LINE_MAX_BYTES = 10000 };

static void disarm(unsigned char *text)
{
    for (; *text; text++) {
        if (text[0] == 0xC2 && text[1] >= 0x80 && text[1] < 0xA0) /* a C1 control, in UTF-8 */
            text[0] = text[1] = '?';
        else if (*text == '\n' || *text == '\r' || *text == '\t')
            *text = ' ';
        else if (*text < ' ' || *text == 0x7F)
            *text = '?';
    }
}

__attribute__((format(printf, 2, 0))) static void say(const char *kind, const char *format,
                                                      va_list values)
{
    int saved_errno = errno;
    char line[LINE_MAX_BYTES];
    vsnprintf(line, sizeof line, format, values);
    disarm((unsigned char *)line);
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
