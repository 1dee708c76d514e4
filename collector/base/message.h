/* What the user is told beside the results: one line on stderr, in which control codes are made
 * harmless. A format ends in neither a full stop nor a newline. Any thread; errno is kept. */
#ifndef EDENSCOPE_COLLECTOR_BASE_MESSAGE_H
#define EDENSCOPE_COLLECTOR_BASE_MESSAGE_H

#define MESSAGE_FORMAT __attribute__((format(printf, 1, 2)))

/* What failed, and what the user can do. */
void message_error(const char *format, ...) MESSAGE_FORMAT;

/* Something is amiss, but the work goes on. */
void message_warning(const char *format, ...) MESSAGE_FORMAT;

void message_info(const char *format, ...) MESSAGE_FORMAT;

#endif
