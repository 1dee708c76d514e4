/* A line at the foot of the terminal on stderr. The rows above it scroll by themselves, so the
 * job's own output never runs into it. */
#ifndef EDENSCOPE_COLLECTOR_LAUNCH_STATUS_LINE_H
#define EDENSCOPE_COLLECTOR_LAUNCH_STATUS_LINE_H

#include <stdbool.h>

/* Starts zeroed. */
struct status_line {
    unsigned rows; /* of the terminal, while the line is shown */
};

bool status_line_possible(void);

/* `text` is ASCII. Does nothing while this process is in the background. */
void status_line_show(struct status_line *line, const char *text);

/* Gives the row back. */
void status_line_hide(struct status_line *line);

#endif
