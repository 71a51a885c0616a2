/* Stands in for both CUDA's driver and CUPTI. A kernel takes exactly as many µs as it is told to, a copy 1 ns a byte,
   and a graph runs three kernels of 100 µs. Records come only on a flush. A kernel of 0 µs never ends, and one of -1 is
   dropped. With MOCK_CUPTI_IS_TAKEN set, another tool has subscribed. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "agent/gpu/cupti.h"

enum { LAUNCH = 505, COPY = 276, GRAPH = 514, FUNCTIONS = 800, MOST_RECORDS = 1000, FAILURE = 1 };

typedef union {
    lc_cupti_kernel kernel;
    lc_cupti_copy copy;
} record;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static lc_cupti_on_call *on_call;
static lc_cupti_on_request *on_request;
static lc_cupti_on_buffer *on_buffer;
static bool watched[FUNCTIONS], enabled[64];
static record records[MOST_RECORDS];
static size_t count;
static _Atomic size_t dropped;
static uint32_t last_id;

uint32_t cuptiSubscribe(void **handle, lc_cupti_on_call *callback, void *data) {
    if (on_call || getenv("MOCK_CUPTI_IS_TAKEN")) return LC_CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
    *handle = data;
    on_call = callback;
    return 0;
}

uint32_t cuptiUnsubscribe(void *handle) {
    (void)handle;
    on_call = NULL;
    return 0;
}

uint32_t cuptiEnableCallback(uint32_t on, void *handle, uint32_t domain, uint32_t function) {
    (void)handle, (void)domain;
    watched[function] = on;
    return 0;
}

static uint32_t domain_of(uint32_t function) {
    return function == LAUNCH ? LC_CUPTI_CB_DOMAIN_RUNTIME_API : LC_CUPTI_CB_DOMAIN_DRIVER_API;
}

uint32_t cuptiGetCallbackName(uint32_t domain, uint32_t function, const char **name) {
    static const char *const names[FUNCTIONS] = {
        [1] = "cuInit", [LAUNCH] = "__cudaLaunchKernel_v13000", [COPY] = "cuMemcpyHtoD_v2", [GRAPH] = "cuGraphLaunch"};
    *name = domain == domain_of(function) && function < FUNCTIONS ? names[function] : NULL;
    return *name ? 0 : FAILURE;
}

uint32_t cuptiGetResultString(uint32_t result, const char **text) {
    *text = result == FAILURE ? "CUPTI_ERROR_INVALID_PARAMETER" : "CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED";
    return 0;
}

uint32_t cuptiGetTimestamp(uint64_t *time) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    *time = (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
    return 0;
}

uint32_t cuptiActivityRegisterCallbacks(lc_cupti_on_request *request, lc_cupti_on_buffer *complete) {
    on_request = request;
    on_buffer = complete;
    return 0;
}

uint32_t cuptiActivityEnable(uint32_t kind) {
    enabled[kind] = true;
    return 0;
}

uint32_t cuptiActivityDisable(uint32_t kind) {
    enabled[kind] = false;
    return 0;
}

uint32_t cuptiActivityFlushAll(uint32_t flags) {
    pthread_mutex_lock(&lock);
    bool withheld = false;
    for (size_t i = 0; i < count; i++) withheld |= !records[i].kernel.end;
    if (count && (!withheld || flags == LC_CUPTI_ACTIVITY_FLAG_FLUSH_FORCED)) {
        uint8_t *buffer;
        size_t size, most;
        on_request(&buffer, &size, &most);
        memcpy(buffer, records, count * sizeof *records);
        on_buffer(NULL, 0, buffer, size, count * sizeof *records);
        count = 0;
    }
    pthread_mutex_unlock(&lock);
    return 0;
}

uint32_t cuptiActivityGetNextRecord(uint8_t *buffer, size_t used, void **at) {
    *at = *at ? (uint8_t *)*at + sizeof(record) : buffer;
    return (uint8_t *)*at < buffer + used ? 0 : FAILURE;
}

uint32_t cuptiActivityGetNumDroppedRecords(void *context, uint32_t stream, size_t *found) {
    (void)context, (void)stream;
    dropped -= *found = dropped;
    return 0;
}

static void call(uint32_t function) {
    last_id++;
    for (uint32_t site = 0; site < 2 && on_call && watched[function]; site++)
        on_call(NULL, domain_of(function), function, &(lc_cupti_call){.callbackSite = site, .correlationId = last_id});
}

static void keep(record made, uint64_t duration) {
    if (duration) cuptiGetTimestamp(&made.kernel.start);
    made.kernel.end = made.kernel.start + duration;
    pthread_mutex_lock(&lock);
    if (enabled[made.kernel.kind] && count < MOST_RECORDS) records[count++] = made;
    pthread_mutex_unlock(&lock);
}

static void run(const char *name, int microseconds) {
    lc_cupti_kernel kernel = {.kind = LC_CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, .streamId = 7, .name = name};
    kernel.gridX = kernel.gridY = kernel.gridZ = kernel.blockX = kernel.blockY = kernel.blockZ = 2;
    kernel.correlationId = last_id;
    if (microseconds < 0)
        dropped++;
    else
        keep((record){.kernel = kernel}, (uint64_t)microseconds * 1000);
}

void cuInit(void) {
    const char *path = getenv("CUDA_INJECTION64_PATH");
    void *tool = path ? dlopen(path, RTLD_NOW) : NULL;
    if (tool) ((int (*)(void))dlsym(tool, "InitializeInjection"))();
}

void cuLaunchKernel(const char *name, int microseconds) {
    call(LAUNCH);
    run(name, microseconds);
}

void cuGraphLaunch(void) {
    call(GRAPH);
    for (int node = 0; node < 3; node++) run("node", 100);
}

void cuMemcpyHtoD(size_t bytes) {
    call(COPY);
    lc_cupti_copy copy = {LC_CUPTI_ACTIVITY_KIND_MEMCPY, LC_CUPTI_ACTIVITY_MEMCPY_KIND_HTOD, bytes, .streamId = 8};
    copy.correlationId = last_id;
    keep((record){.copy = copy}, bytes);
}
