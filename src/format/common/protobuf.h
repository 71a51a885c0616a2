/* Protocol buffers, one field of the outermost message at a time, so that a large file is never unpacked whole. */
#ifndef LC_FORMAT_COMMON_PROTOBUF_H
#define LC_FORMAT_COMMON_PROTOBUF_H

#include <protobuf-c/protobuf-c.h>
#include <stdbool.h>

#include "base/memory.h"

enum { LC_PROTOBUF_NUMBER = 0, LC_PROTOBUF_8_BYTES = 1, LC_PROTOBUF_BYTES = 2, LC_PROTOBUF_4_BYTES = 5 };

typedef struct {
    uint64_t field, wire;
    size_t start, body, end;
} lc_protobuf_record;

/* Steps from one record to the next, or from a zeroed one to the first. On failure, `end` is past `length` if the
   record was cut off. */
bool lc_protobuf_next(const uint8_t *bytes, size_t length, lc_protobuf_record *it);

/* Memory for one message at a time, which spares a dozen calls to malloc for each. A zeroed one is empty; its owner
   frees `overflow`. */
typedef struct {
    size_t used;
    lc_arena overflow;
    uint64_t words[4096];
} lc_protobuf_scratch;

/* The message holds until the scratch is next used. NULL if the bytes are malformed. */
void *lc_protobuf_unpack(lc_protobuf_scratch *scratch, const ProtobufCMessageDescriptor *type, const void *bytes,
                         size_t length);

#endif
