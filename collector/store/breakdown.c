#include "collector/store/breakdown.h"

#include <endian.h>
#include <string.h>

struct wire {
    uint8_t *at, *end;
};

struct wire_field {
    uint64_t number;
    ProtobufCWireType type;
    uint64_t value; /* of a field that has a length, that length; it ends where the wire now is */
};

static inline bool take_varint(struct wire *wire, uint64_t *value)
{
    uint64_t sum = 0;
    for (unsigned shift = 0; shift < 64 && wire->at < wire->end; shift += 7) {
        uint8_t byte = *wire->at++;
        sum |= (uint64_t)(byte & 0x7F) << shift;
        if (byte < 0x80) {
            *value = sum;
            return true;
        }
    }
    return false;
}

static inline bool skip(struct wire *wire, uint64_t size)
{
    if (size > (uint64_t)(wire->end - wire->at))
        return false;
    wire->at += size;
    return true;
}

static inline bool take_field(struct wire *wire, struct wire_field *field)
{
    uint64_t tag;
    if (!take_varint(wire, &tag))
        return false;
    *field = (struct wire_field){.number = tag >> 3, .type = tag & 7};
    if (field->type == PROTOBUF_C_WIRE_TYPE_VARINT)
        return take_varint(wire, &field->value);
    if (field->type == PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED)
        return take_varint(wire, &field->value) && skip(wire, field->value);
    if (field->type == PROTOBUF_C_WIRE_TYPE_64BIT)
        return skip(wire, sizeof(uint64_t));
    uint32_t bits;
    if (field->type != PROTOBUF_C_WIRE_TYPE_32BIT || !skip(wire, sizeof bits))
        return false;
    memcpy(&bits, wire->at - sizeof bits, sizeof bits);
    field->value = le32toh(bits);
    return true;
}

/* Tally's fields are numbered from 1 with no gap, so a number finds its descriptor directly. */
static bool read_tally(struct wire wire, Eds__Tally *tally)
{
    const ProtobufCMessageDescriptor *type = &eds__tally__descriptor;
    *tally = (Eds__Tally){.base.descriptor = type};
    for (struct wire_field field; wire.at < wire.end;) {
        if (!take_field(&wire, &field))
            return false;
        if (field.number - 1 >= type->n_fields)
            continue;
        const ProtobufCFieldDescriptor *known = &type->fields[field.number - 1];
        uint32_t narrow = (uint32_t)field.value;
        if (known->type == PROTOBUF_C_TYPE_UINT64)
            memcpy((char *)tally + known->offset, &field.value, sizeof field.value);
        else if (known->type == PROTOBUF_C_TYPE_UINT32 || known->type == PROTOBUF_C_TYPE_FLOAT)
            memcpy((char *)tally + known->offset, &narrow, sizeof narrow);
    }
    return true;
}

enum breakdown_part breakdown_next(ProtobufCBinaryData *rest, Eds__Tally *tally)
{
    if (rest->len == 0)
        return BREAKDOWN_END;
    struct wire wire = {rest->data, rest->data + rest->len};
    for (struct wire_field field; take_field(&wire, &field);) {
        if (field.type != PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED ||
            (field.number != BREAKDOWN_CLASS && field.number != BREAKDOWN_STACK))
            continue;
        if (!read_tally((struct wire){wire.at - field.value, wire.at}, tally))
            break;
        *rest = (ProtobufCBinaryData){(size_t)(wire.end - wire.at), wire.at};
        return (enum breakdown_part)field.number;
    }
    return BREAKDOWN_END;
}
