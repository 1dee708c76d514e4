/* CRC-32 as in zlib, which the agent may not link to. Any thread. */
#ifndef EDENSCOPE_PROTO_CHECKSUM_H
#define EDENSCOPE_PROTO_CHECKSUM_H

#include <stddef.h>
#include <stdint.h>

uint32_t checksum(const uint8_t *bytes, size_t size);

#endif
