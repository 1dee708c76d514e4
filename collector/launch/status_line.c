#include "collector/launch/status_line.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

/* VT100. Setting the scrolling region moves the cursor, hence the saves around it. */
#define SAVE_CURSOR "\0337"
#define RESTORE_CURSOR "\0338"
#define MAKE_ROOM_BELOW "\033D\033[A"
#define SCROLL_ROWS_UP_TO "\033[1;%ur"
#define SCROLL_ALL_ROWS "\033[r"
#define CLEAR_ROW "\033[%u;1H\033[2K"
#define CLEAR_BELOW "\033[J"

enum { LEAST_ROWS = 3 };

bool status_line_possible(void)
{
    const char *kind = getenv("TERM");
    return isatty(STDERR_FILENO) && kind && strcmp(kind, "dumb") != 0;
}

void status_line_show(struct status_line *line, const char *text)
{
    struct winsize size;
    if (tcgetpgrp(STDERR_FILENO) != getpgrp() || ioctl(STDERR_FILENO, TIOCGWINSZ, &size) != 0 ||
        size.ws_row < LEAST_ROWS || size.ws_col == 0)
        return;
    const char *preparation =
        line->rows == size.ws_row
            ? ""
            : SAVE_CURSOR SCROLL_ALL_ROWS RESTORE_CURSOR CLEAR_BELOW MAKE_ROOM_BELOW;
    line->rows = size.ws_row;
    /* In one write, so that the job's output cannot come between its parts. */
    dprintf(STDERR_FILENO, "%s" SAVE_CURSOR SCROLL_ROWS_UP_TO CLEAR_ROW "%.*s" RESTORE_CURSOR,
            preparation, line->rows - 1, line->rows, size.ws_col - 1, text);
}

void status_line_hide(struct status_line *line)
{
    if (line->rows > 0)
        dprintf(STDERR_FILENO, SAVE_CURSOR SCROLL_ALL_ROWS CLEAR_ROW RESTORE_CURSOR, line->rows);
    line->rows = 0;
}
