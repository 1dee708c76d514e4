#include "collector/store/record.h"

/* Fields are written in the order of their numbers, and these are the first three of a Record. */
enum { TIME_TAG = 1 << 3, JVM_TAG = 2 << 3 | 2, APPLICATION_TAG = 3 << 3 | 2, VARINT_MORE = 0x80 };

static void *take(void *arena, size_t size)
{
    return arena_take(arena, size);
}

static void keep(void *arena, void *taken)
{
    (void)arena;
    (void)taken;
}

void *record_unpack(struct arena *arena, const ProtobufCMessageDescriptor *type,
                    const uint8_t *bytes, size_t size)
{
    ProtobufCAllocator allocator = {take, keep, arena};
    return protobuf_c_message_unpack(type, &allocator, size, bytes);
}

bool record_introduces(const struct frame *frame)
{
    size_t at = 0;
    if (frame->payload_bytes > 0 && frame->payload[0] == TIME_TAG) {
        for (at = 1; at < frame->payload_bytes && frame->payload[at] & VARINT_MORE;)
            at++;
        at++;
    }
    return at < frame->payload_bytes &&
           (frame->payload[at] == JVM_TAG || frame->payload[at] == APPLICATION_TAG);
}
