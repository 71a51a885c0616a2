#include "agent/gpu/cuda.h"

#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "agent/gpu/cupti.h"
#include "agent/gpu/gpu.h"
#include "agent/support/compiler.h"
#include "os/clock.h"
#include "wire/environment.h"

enum { BUFFER_BYTES = 1 << 20, MOST_FUNCTIONS = 2048, FLUSH_INTERVAL_US = 200000 };

static const uint32_t kinds[] = {LC_CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, LC_CUPTI_ACTIVITY_KIND_MEMCPY,
                                 LC_CUPTI_ACTIVITY_KIND_MEMSET, LC_CUPTI_ACTIVITY_KIND_MEMCPY2};

static lc_cupti cupti;
static lc_original driver;
/* The process that has subscribed, or 0. A forked child can use neither CUDA nor the lock. */
static _Atomic pid_t owner;
static _Atomic bool is_claimed, has_set_variable;
/* It guards the rest. CUPTI's callbacks never take it. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *subscriber;
static bool has_flusher, has_exit_handler;

/* A call of the runtime's shares its id with the call of the driver's that it makes. */
static void on_call(void *data, uint32_t domain, uint32_t function, const void *details) {
    (void)data, (void)domain, (void)function;
    static _Thread_local uint32_t last;
    const lc_cupti_call *call = details;
    if (call->callbackSite != LC_CUPTI_API_ENTER || call->correlationId == last || !lc_gpu_is_wanted()) return;
    lc_gpu_send_launch(last = call->correlationId);
}

static void on_request(uint8_t **buffer, size_t *size, size_t *most_records) {
    *buffer = malloc(BUFFER_BYTES);
    *size = *buffer ? BUFFER_BYTES : 0;
    *most_records = 0;
}

static const char *copy_name(const lc_cupti_copy *copy) {
    if (copy->kind == LC_CUPTI_ACTIVITY_KIND_MEMSET) return "[fill]";
    switch (copy->copyKind) {
    case LC_CUPTI_ACTIVITY_MEMCPY_KIND_HTOD:
    case LC_CUPTI_ACTIVITY_MEMCPY_KIND_HTOA: return "[copy to device]";
    case LC_CUPTI_ACTIVITY_MEMCPY_KIND_DTOH:
    case LC_CUPTI_ACTIVITY_MEMCPY_KIND_ATOH: return "[copy to host]";
    case LC_CUPTI_ACTIVITY_MEMCPY_KIND_ATOA:
    case LC_CUPTI_ACTIVITY_MEMCPY_KIND_ATOD:
    case LC_CUPTI_ACTIVITY_MEMCPY_KIND_DTOA:
    case LC_CUPTI_ACTIVITY_MEMCPY_KIND_DTOD: return "[copy on device]";
    case LC_CUPTI_ACTIVITY_MEMCPY_KIND_PTOP: return "[copy between devices]";
    default: return "[copy]";
    }
}

#define WORK_OF(record)                                                                                                \
    (lc_gpu_work) {                                                                                                    \
        .launch = (record)->correlationId, .start = (int64_t)(record)->start, .end = (int64_t)(record)->end,           \
        .device = (record)->deviceId, .queue = (record)->streamId                                                      \
    }

static void send_record(const void *record, int64_t clock_offset) {
    const lc_cupti_kernel *kernel = record;
    const lc_cupti_copy *copy = record;
    lc_gpu_work work;
    const char *name;
    switch (*(const uint32_t *)record) {
    case LC_CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL:
        work = WORK_OF(kernel);
        work.size =
            (uint64_t)kernel->gridX * kernel->gridY * kernel->gridZ * kernel->blockX * kernel->blockY * kernel->blockZ;
        name = kernel->name ? kernel->name : "";
        break;
    case LC_CUPTI_ACTIVITY_KIND_MEMCPY:
    case LC_CUPTI_ACTIVITY_KIND_MEMSET:
    case LC_CUPTI_ACTIVITY_KIND_MEMCPY2:
        work = WORK_OF(copy);
        if (copy->kind == LC_CUPTI_ACTIVITY_KIND_MEMCPY2)
            work.launch = ((const lc_cupti_peer_copy *)record)->correlationId;
        work.size = copy->bytes;
        name = copy_name(copy);
        break;
    default: return;
    }
    if (!work.start || work.end < work.start) {
        lc_gpu_count_missing(0, 1);
        return;
    }
    work.start += clock_offset;
    work.end += clock_offset;
    lc_gpu_send_work(work, name);
}

/* An interruption between the readings would shift a whole buffer, so the quickest of a few counts. */
static int64_t find_clock_offset(void) {
    int64_t offset = 0, quickest = INT64_MAX;
    for (int i = 0; i < 3; i++) {
        uint64_t theirs = 0;
        int64_t before = lc_now();
        cupti.cuptiGetTimestamp(&theirs);
        int64_t taken = lc_now() - before;
        if (taken < quickest) offset = before + (quickest = taken) / 2 - (int64_t)theirs;
    }
    return offset;
}

static void count_dropped(void *context, uint32_t stream) {
    size_t dropped = 0;
    if (cupti.cuptiActivityGetNumDroppedRecords(context, stream, &dropped) == 0) lc_gpu_count_missing(dropped, 0);
}

static void on_buffer(void *context, uint32_t stream, uint8_t *buffer, size_t size, size_t used) {
    (void)size;
    int64_t clock_offset = find_clock_offset();
    for (void *record = NULL; used && cupti.cuptiActivityGetNextRecord(buffer, used, &record) == 0;)
        send_record(record, clock_offset);
    count_dropped(context, stream);
    free(buffer);
}

/* By name, because each release adds more of them. From CUDA 13 on, `<<<...>>>` calls __cudaLaunchKernel. */
static bool gives_work(const char *function) {
    static const char *const starts[] = {"Launch", "GraphLaunch", "Memcpy", "Memset"};
    function += strspn(function, "_");
    function += strncmp(function, "cuda", 4) == 0 ? 4 : strnlen(function, 2);
    for (size_t i = 0; i < LC_COUNT_OF(starts); i++)
        if (strncmp(function, starts[i], strlen(starts[i])) == 0) return true;
    return false;
}

static void watch_calls(uint32_t domain) {
    for (uint32_t function = 1; function < MOST_FUNCTIONS; function++) {
        const char *name = NULL;
        if (cupti.cuptiGetCallbackName(domain, function, &name) == 0 && name && gives_work(name))
            cupti.cuptiEnableCallback(1, subscriber, domain, function);
    }
}

static bool succeeded(uint32_t result) {
    if (!result) return true;
    const char *name = NULL;
    cupti.cuptiGetResultString(result, &name);
    lc_gpu_note_problem("CUPTI answered %s. %s", name ? name : "with an unknown error",
                        result == LC_CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED
                            ? "Another profiler is using it."
                            : "LINECOST_CUPTI can name a libcupti.so that suits the driver.");
    return false;
}

static void unsubscribe(void) {
    for (size_t i = 0; i < LC_COUNT_OF(kinds); i++) cupti.cuptiActivityDisable(kinds[i]);
    cupti.cuptiUnsubscribe(subscriber);
}

static bool subscribe(void) {
    if (!succeeded(cupti.cuptiSubscribe(&subscriber, on_call, NULL))) return false;
    watch_calls(LC_CUPTI_CB_DOMAIN_DRIVER_API);
    watch_calls(LC_CUPTI_CB_DOMAIN_RUNTIME_API);
    bool works = succeeded(cupti.cuptiActivityRegisterCallbacks(on_request, on_buffer));
    for (size_t i = 0; works && i < LC_COUNT_OF(kinds); i++) works = succeeded(cupti.cuptiActivityEnable(kinds[i]));
    if (!works) unsubscribe();
    return works;
}

static void flush(bool is_last, bool lets_go) {
    if (owner != getpid()) return;
    pthread_mutex_lock(&lock);
    if (owner) {
        cupti.cuptiActivityFlushAll(is_last ? LC_CUPTI_ACTIVITY_FLAG_FLUSH_FORCED : 0);
        if (is_last) count_dropped(NULL, 0);
        if (is_last) owner = 0;
        if (lets_go) unsubscribe();
        if (lets_go) is_claimed = false;
    }
    pthread_mutex_unlock(&lock);
}

void lc_cuda_flush(void) {
    flush(false, false);
}

/* The runtime may be half torn down by now, so this asks for no more than it must. */
static void flush_at_exit(void) {
    flush(true, false);
}

void lc_cuda_end(void) {
    if (atomic_exchange(&has_set_variable, false)) unsetenv(LC_CUDA_VARIABLE);
    flush(true, true);
}

/* CUPTI by itself returns only full buffers, which a program that is killed would take with it. */
static void *flush_regularly(void *unused) {
    for (bool goes_on = true; goes_on;) {
        usleep(FLUSH_INTERVAL_US);
        bool is_over = !lc_gpu_is_wanted();
        flush(is_over, is_over);
        pthread_mutex_lock(&lock);
        goes_on = has_flusher = owner != 0;
        pthread_mutex_unlock(&lock);
    }
    return unused;
}

/* It must take none of the program's signals. */
static bool start_flusher(void) {
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_t thread;
    bool started = pthread_create(&thread, NULL, flush_regularly, NULL) == 0;
    if (started) pthread_detach(thread);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return started;
}

/* Subscribing may start the driver, and so come here again. */
static void start(void) {
    if (!lc_gpu_is_wanted()) return;
    lc_gpu_note_runtime();
    if (atomic_exchange(&is_claimed, true)) return;
    pthread_mutex_lock(&lock);
    if (lc_cupti_load(&cupti) && subscribe()) {
        owner = getpid();
        lc_gpu_note_following();
        if (!has_exit_handler) has_exit_handler = atexit(flush_at_exit) == 0;
        if (!has_flusher) has_flusher = start_flusher();
    } else {
        is_claimed = false;
    }
    pthread_mutex_unlock(&lock);
}

LC_EXPORTED int InitializeInjection(void);
int InitializeInjection(void) {
    start();
    return 1;
}

void lc_cuda_attach(void) {
    Dl_info self;
    if (driver.function && lc_extent_around(driver.variable).size)
        start();
    else if (!getenv(LC_CUDA_VARIABLE) && dladdr(&cupti, &self))
        has_set_variable = setenv(LC_CUDA_VARIABLE, self.dli_fname, 0) == 0;
}

const lc_hook lc_cuda_hooks[] = {{.name = "cuInit", .original = &driver}, {0}};
