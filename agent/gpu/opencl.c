#include "agent/gpu/opencl.h"

#include <pthread.h>
#include <string.h>

#include "agent/gpu/gpu.h"
#include "agent/support/compiler.h"

enum { MOST_DRIVERS = 16 };

typedef struct {
    lc_any_function **table; /* the driver's own; NULL for the layer */
    lc_any_function *next[LC_CL_SLOTS];
} route;

static route routes[MOST_DRIVERS];
static _Atomic size_t route_count;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static lc_original original_clGetPlatformIDs, original_clGetDeviceIDs, original_clCreateContextFromType, platform_info;

/* Every object begins with the address of its driver's table. */
static lc_any_function **table_of(const void *object) {
    return *(lc_any_function * *const *)object;
}

lc_any_function *const *lc_opencl_next(const void *object) {
    for (size_t i = 1; object && i < route_count; i++)
        if (routes[i].table == table_of(object)) return routes[i].next;
    return routes[0].next;
}

static lc_any_function *entry_for(size_t slot, lc_any_function *next) {
    lc_any_function *own = lc_opencl_command_entries[slot];
    if (!own) own = lc_opencl_queue_entries[slot];
    return own && next ? own : next;
}

LC_EXPORTED int32_t clGetLayerInfo(uint32_t what, size_t room, void *value, size_t *size);
int32_t clGetLayerInfo(uint32_t what, size_t room, void *value, size_t *size) {
    uint32_t version = LC_CL_LAYER_API_VERSION_100;
    if (what != LC_CL_LAYER_API_VERSION || (value && room < sizeof version)) return LC_CL_INVALID_VALUE;
    if (value) memcpy(value, &version, sizeof version);
    if (size) *size = sizeof version;
    return 0;
}

LC_EXPORTED int32_t clInitLayer(uint32_t count, lc_any_function *const *next, uint32_t *own_count,
                                lc_any_function *const **own);
int32_t clInitLayer(uint32_t count, lc_any_function *const *next, uint32_t *own_count, lc_any_function *const **own) {
    static lc_any_function *layer[LC_CL_SLOTS];
    if (count < LC_CL_SLOTS_1_1 || !lc_gpu_is_wanted()) return LC_CL_INVALID_VALUE;
    pthread_mutex_lock(&lock);
    bool is_first = !route_count;
    if (is_first) {
        *own_count = LC_MIN(count, (uint32_t)LC_CL_SLOTS);
        *own = layer;
        for (size_t slot = 0; slot < *own_count; slot++)
            layer[slot] = entry_for(slot, routes[0].next[slot] = next[slot]);
        route_count = 1;
    }
    pthread_mutex_unlock(&lock);
    return is_first ? 0 : LC_CL_INVALID_VALUE;
}

/* 0 for a platform that has no table, or no callbacks. */
static size_t table_length(void *platform) {
    lc_cl_query *ask = (lc_cl_query *)platform_info.function;
    char version[256] = "";
    if (ask(platform, LC_CL_PLATFORM_ICD_SUFFIX_KHR, sizeof version, version, NULL) != 0 ||
        ask(platform, LC_CL_PLATFORM_VERSION, sizeof version, version, NULL) != 0 || strcmp(version, "OpenCL 1.1") < 0)
        return 0;
    if (strcmp(version, "OpenCL 1.2") < 0) return LC_CL_SLOTS_1_1;
    return strcmp(version, "OpenCL 2") < 0 ? LC_CL_SLOTS_1_2 : LC_CL_SLOTS_2_0;
}

static void take_over(lc_any_function **table, size_t length) {
    for (size_t i = 0; i < route_count; i++)
        if (!routes[i].table || routes[i].table == table) return;
    if (route_count == MOST_DRIVERS) return;
    route *added = &routes[route_count];
    added->table = table;
    memcpy(added->next, table, length * sizeof *table);
    route_count++;
    for (size_t slot = 0; slot < length; slot++) {
        lc_any_function *entry = entry_for(slot, table[slot]);
        if (entry != table[slot]) lc_hook_pointer(&table[slot], entry);
    }
}

typedef int32_t list_platforms(uint32_t room, void **platforms, uint32_t *count);

void lc_opencl_attach(void) {
    static _Thread_local bool is_attaching; /* a driver may itself ask for the platforms */
    if (is_attaching || !platform_info.function || !lc_extent_around(platform_info.variable).size ||
        !lc_gpu_is_wanted())
        return;
    is_attaching = true;
    void *platforms[MOST_DRIVERS];
    uint32_t count = 0;
    if (((list_platforms *)original_clGetPlatformIDs.function)(MOST_DRIVERS, platforms, &count) != 0) count = 0;
    for (size_t i = 0; i < LC_MIN(count, (uint32_t)MOST_DRIVERS); i++) {
        size_t length = table_length(platforms[i]);
        pthread_mutex_lock(&lock);
        if (length) take_over(table_of(platforms[i]), length);
        pthread_mutex_unlock(&lock);
    }
    if (count) lc_gpu_note_runtime();
    is_attaching = false;
}

/* A program must call one of these three before it can have a queue. */

static int32_t hooked_clGetPlatformIDs(uint32_t room, void **platforms, uint32_t *count) {
    lc_opencl_attach();
    return ((list_platforms *)original_clGetPlatformIDs.function)(room, platforms, count);
}

static int32_t hooked_clGetDeviceIDs(void *platform, uint64_t type, uint32_t room, void **devices, uint32_t *count) {
    if (!platform) lc_opencl_attach();
    return ((__typeof__(&hooked_clGetDeviceIDs))original_clGetDeviceIDs.function)(platform, type, room, devices, count);
}

static void *hooked_clCreateContextFromType(const intptr_t *properties, uint64_t type, lc_any_function *notify,
                                            void *data, int32_t *error) {
    lc_opencl_attach();
    return ((__typeof__(&hooked_clCreateContextFromType))original_clCreateContextFromType.function)(
        properties, type, notify, data, error);
}

const lc_hook lc_opencl_hooks[] = {
    {.name = "clGetPlatformInfo", .original = &platform_info, .requires_symbol = "clGetPlatformIDs"},
    LC_HOOK_ROW(clGetPlatformIDs) LC_HOOK_ROW(clGetDeviceIDs) LC_HOOK_ROW(clCreateContextFromType){0},
};
