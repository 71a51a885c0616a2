/* A device times commands only on a queue that was made with profiling. The program must not see that we asked. */
#include <stdlib.h>
#include <string.h>

#include "agent/gpu/gpu.h"
#include "agent/gpu/opencl.h"
#include "base/hash.h"

enum { BUCKETS = 1024, MOST_PROPERTIES = 32 };

/* These are never freed. A new queue at an old address takes its place. */
typedef struct known_queue {
    lc_opencl_queue queue;
    const void *handle;
    struct known_queue *next;
    bool is_forced;
    size_t property_count; /* as the program gave them, with the final 0 */
    uint64_t properties[MOST_PROPERTIES];
} known_queue;

static known_queue *_Atomic buckets[BUCKETS];
static _Atomic uint32_t last_number;

static known_queue *find_or_add(const void *handle) {
    known_queue *_Atomic *bucket = &buckets[lc_hash_word((uintptr_t)handle) % BUCKETS];
    for (known_queue *each = *bucket; each; each = each->next)
        if (each->handle == handle) return each;
    known_queue *added = calloc(1, sizeof *added);
    if (!added) return NULL;
    added->handle = handle;
    added->queue.number = ++last_number;
    while (!atomic_compare_exchange_weak(bucket, &added->next, added)) continue;
    return added;
}

lc_opencl_queue *lc_opencl_queue_of(const void *handle) {
    known_queue *known = find_or_add(handle);
    return known ? &known->queue : NULL;
}

static const known_queue *forced(const void *handle) {
    const known_queue *known = handle ? find_or_add(handle) : NULL;
    return known && known->is_forced ? known : NULL;
}

static void *remember(void *handle, bool is_forced, const uint64_t *properties, size_t count) {
    known_queue *known = handle ? find_or_add(handle) : NULL;
    if (!known) return handle;
    known->is_forced = is_forced;
    known->property_count = count;
    if (count) memcpy(known->properties, properties, count * sizeof *properties);
    return handle;
}

static bool needs_forcing(uint64_t flags) {
    return !(flags & (LC_CL_QUEUE_PROFILING_ENABLE | LC_CL_QUEUE_ON_DEVICE)) && lc_gpu_is_wanted();
}

static void *create(void *context, void *device, uint64_t flags, int32_t *error) {
    void *queue = needs_forcing(flags)
                      ? LC_CL_CALL(clCreateCommandQueue, context, device, flags | LC_CL_QUEUE_PROFILING_ENABLE, error)
                      : NULL;
    if (queue) return remember(queue, true, NULL, 0);
    return remember(LC_CL_CALL(clCreateCommandQueue, context, device, flags, error), false, NULL, 0);
}

static void *create_with_properties(void *context, void *device, const uint64_t *given, int32_t *error) {
    uint64_t own[MOST_PROPERTIES + 2] = {0};
    size_t count = 0, flags = 0;
    for (; given && given[count] && count + 2 < MOST_PROPERTIES; count += 2) {
        memcpy(own + count, given + count, 2 * sizeof *own);
        if (given[count] == LC_CL_QUEUE_PROPERTIES) flags = count + 1;
    }
    if (!flags) own[(flags = count + 1) - 1] = LC_CL_QUEUE_PROPERTIES;
    void *queue = NULL;
    if (!(given && given[count]) && needs_forcing(own[flags])) {
        own[flags] |= LC_CL_QUEUE_PROFILING_ENABLE;
        queue = LC_CL_CALL(clCreateCommandQueueWithProperties, context, device, own, error);
    }
    if (queue) return remember(queue, true, given, given ? count + 1 : 0);
    return remember(LC_CL_CALL(clCreateCommandQueueWithProperties, context, device, given, error), false, NULL, 0);
}

static int32_t queue_info(void *queue, uint32_t what, size_t room, void *value, size_t *size) {
    const known_queue *known = forced(queue);
    if (known && what == LC_CL_QUEUE_PROPERTIES_ARRAY) {
        size_t bytes = 0;
        int32_t status = LC_CL_CALL(clGetCommandQueueInfo, queue, what, 0, NULL, &bytes);
        if (status != 0) return status;
        bytes = known->property_count * sizeof *known->properties;
        if (value && room < bytes) return LC_CL_INVALID_VALUE;
        if (value) memcpy(value, known->properties, bytes);
        if (size) *size = bytes;
        return 0;
    }
    int32_t status = LC_CL_CALL(clGetCommandQueueInfo, queue, what, room, value, size);
    if (known && what == LC_CL_QUEUE_PROPERTIES && value && status == 0)
        *(uint64_t *)value &= ~(uint64_t)LC_CL_QUEUE_PROFILING_ENABLE;
    return status;
}

static int32_t profiling_info(void *event, uint32_t what, size_t room, void *value, size_t *size) {
    void *queue = NULL;
    LC_CL_CALL(clGetEventInfo, event, LC_CL_EVENT_COMMAND_QUEUE, sizeof queue, &queue, NULL);
    if (forced(queue)) return LC_CL_PROFILING_INFO_NOT_AVAILABLE;
    return LC_CL_CALL(clGetEventProfilingInfo, event, what, room, value, size);
}

lc_any_function *const lc_opencl_queue_entries[LC_CL_SLOTS] = {
    [LC_SLOT_clCreateCommandQueue] = (lc_any_function *)create,
    [LC_SLOT_clCreateCommandQueueWithProperties] = (lc_any_function *)create_with_properties,
    [LC_SLOT_clGetCommandQueueInfo] = (lc_any_function *)queue_info,
    [LC_SLOT_clGetEventProfilingInfo] = (lc_any_function *)profiling_info,
};
