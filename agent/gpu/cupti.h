/* NVIDIA's CUPTI, found and loaded at run time, and the part of its binary interface that the agent uses.
   tests/agent/gpu/declarations_test.py holds that against NVIDIA's headers. */
#ifndef LC_AGENT_GPU_CUPTI_H
#define LC_AGENT_GPU_CUPTI_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    LC_CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED = 39,
    LC_CUPTI_CB_DOMAIN_DRIVER_API = 1,
    LC_CUPTI_CB_DOMAIN_RUNTIME_API = 2,
    LC_CUPTI_API_ENTER = 0,
    LC_CUPTI_ACTIVITY_KIND_MEMCPY = 1,
    LC_CUPTI_ACTIVITY_KIND_MEMSET = 2,
    LC_CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL = 10,
    LC_CUPTI_ACTIVITY_KIND_MEMCPY2 = 22,
    LC_CUPTI_ACTIVITY_FLAG_FLUSH_FORCED = 1,
    LC_CUPTI_ACTIVITY_MEMCPY_KIND_HTOD = 1,
    LC_CUPTI_ACTIVITY_MEMCPY_KIND_DTOH = 2,
    LC_CUPTI_ACTIVITY_MEMCPY_KIND_HTOA = 3,
    LC_CUPTI_ACTIVITY_MEMCPY_KIND_ATOH = 4,
    LC_CUPTI_ACTIVITY_MEMCPY_KIND_ATOA = 5,
    LC_CUPTI_ACTIVITY_MEMCPY_KIND_ATOD = 6,
    LC_CUPTI_ACTIVITY_MEMCPY_KIND_DTOA = 7,
    LC_CUPTI_ACTIVITY_MEMCPY_KIND_DTOD = 8,
    LC_CUPTI_ACTIVITY_MEMCPY_KIND_PTOP = 10,
};

/* The fields have NVIDIA's names. Each struct is the start that all versions of the record share. */

typedef struct {
    uint32_t callbackSite;
    const void *unused[5];
    uint32_t unused_id;
    void *unused_data;
    uint32_t correlationId;
} lc_cupti_call;

typedef struct {
    uint32_t kind, unused[3];
    uint64_t start, end, completed;
    uint32_t deviceId, contextId, streamId;
    int32_t gridX, gridY, gridZ, blockX, blockY, blockZ;
    uint32_t unused_memory[4], correlationId;
    int64_t gridId;
    const char *name;
} lc_cupti_kernel;

/* A fill is laid out alike, apart from `copyKind`. */
typedef struct {
    uint32_t kind;
    uint8_t copyKind;
    uint64_t bytes, start, end;
    uint32_t deviceId, contextId, streamId, correlationId;
} lc_cupti_copy;

typedef struct {
    uint32_t kind;
    uint8_t copyKind;
    uint64_t bytes, start, end;
    uint32_t deviceId, contextId, streamId, unused[4], correlationId;
} lc_cupti_peer_copy;

typedef void lc_cupti_on_call(void *data, uint32_t domain, uint32_t function, const void *call);
typedef void lc_cupti_on_request(uint8_t **buffer, size_t *size, size_t *most_records);
typedef void lc_cupti_on_buffer(void *context, uint32_t stream, uint8_t *buffer, size_t size, size_t used);

/* Each returns 0 for success. */
#define LC_CUPTI_FUNCTIONS(X)                                                                                          \
    X(cuptiSubscribe, (void **, lc_cupti_on_call *, void *))                                                           \
    X(cuptiUnsubscribe, (void *))                                                                                      \
    X(cuptiEnableCallback, (uint32_t, void *, uint32_t, uint32_t))                                                     \
    X(cuptiGetCallbackName, (uint32_t, uint32_t, const char **))                                                       \
    X(cuptiGetResultString, (uint32_t, const char **))                                                                 \
    X(cuptiGetTimestamp, (uint64_t *))                                                                                 \
    X(cuptiActivityRegisterCallbacks, (lc_cupti_on_request *, lc_cupti_on_buffer *))                                   \
    X(cuptiActivityEnable, (uint32_t))                                                                                 \
    X(cuptiActivityDisable, (uint32_t))                                                                                \
    X(cuptiActivityFlushAll, (uint32_t))                                                                               \
    X(cuptiActivityGetNextRecord, (uint8_t *, size_t, void **))                                                        \
    X(cuptiActivityGetNumDroppedRecords, (void *, uint32_t, size_t *))

#define LC_CUPTI_FIELD(name, parameters) uint32_t(*name) parameters; // NOLINT(bugprone-macro-parentheses)
typedef struct {
    LC_CUPTI_FUNCTIONS(LC_CUPTI_FIELD)
} lc_cupti;

/* After a failure it has told the recorder why. The library stays loaded. */
bool lc_cupti_load(lc_cupti *cupti);

#endif
