/* Protocol Buffers' wire format, on the profile format's writer, whose numbers are the same. */
#pragma once

#include "runtime/format/writer.h"

void protobuf_number(struct writer *out, unsigned field, uint64_t number);
void protobuf_bytes(struct writer *out, unsigned field, const void *bytes, size_t size);

/* A nested message or a packed list. Empties `inner`, for reuse. */
void protobuf_nested(struct writer *out, unsigned field, struct writer *inner);
