/* Writing to a recording's file, as the agent and the collector both do. Any thread. */
#ifndef EDENSCOPE_PROTO_FILE_H
#define EDENSCOPE_PROTO_FILE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Writes all of `bytes`. On failure errno says why, and a part may have been written. */
bool file_write_at(int fd, const uint8_t *bytes, size_t size, uint64_t position);

#endif
