#include "analysis/exporters/protobuf.h"

enum {
    VARINT = 0,
    WITH_LENGTH = 2
};

void protobuf_number(struct writer *out, unsigned field, uint64_t number)
{
    format_put_number(out, field << 3 | VARINT);
    format_put_number(out, number);
}

void protobuf_bytes(struct writer *out, unsigned field, const void *bytes, size_t size)
{
    format_put_number(out, field << 3 | WITH_LENGTH);
    format_put_number(out, size);
    if (size)
        format_put_bytes(out, bytes, size);
}

void protobuf_nested(struct writer *out, unsigned field, struct writer *inner)
{
    protobuf_bytes(out, field, inner->bytes, inner->size);
    out->failed |= inner->failed;
    inner->size = 0;
}
