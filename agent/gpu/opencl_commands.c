/* Each command gets an event, the program's or else our own, whose callback sends the device's times. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "agent/gpu/gpu.h"
#include "agent/gpu/opencl.h"
#include "agent/support/channel.h"
#include "os/clock.h"

/* A callback may come some time after the program has seen its command end. */
#define LONGEST_CALLBACK_DELAY (100 * LC_MILLISECOND)
/* A larger step between the clocks is a fresh start, as of another device's queue at the same address. */
#define LARGEST_DRIFT LC_MILLISECOND
#define LONGEST_FLUSH (500 * LC_MILLISECOND)

typedef struct {
    lc_gpu_work work; /* until it ends, its start is when it was enqueued */
    lc_opencl_queue *queue;
    uint32_t image;
    char name[];
} command;

static _Atomic uint64_t last_launch = LC_FIRST_OPENCL_LAUNCH;
static _Atomic uint32_t pending;

void lc_opencl_flush(void) {
    int64_t start = lc_now(), changed_at = start;
    for (uint32_t left; (left = pending);) {
        lc_wait_for_change(&pending, left, LC_MILLISECOND);
        int64_t now = lc_now();
        if (pending != left) changed_at = now;
        if (now - changed_at > LONGEST_CALLBACK_DELAY || now - start > LONGEST_FLUSH) return;
    }
}

static void forget_pending(void) {
    pending = 0;
}

/* Being later than the driver's, this exit handler runs while the driver still works. */
static void prepare_for_exit(void) {
    (void)atexit(lc_opencl_flush);
    pthread_atfork(NULL, NULL, forget_pending);
}

static bool read_time(void *event, uint32_t which, int64_t *time) {
    return LC_CL_CALL(clGetEventProfilingInfo, event, which, sizeof *time, time, NULL) == 0;
}

static void find_times(void *event, lc_opencl_queue *queue, lc_gpu_work *work) {
    int64_t now = lc_now(), queued, start, end;
    if (!read_time(event, LC_CL_PROFILING_COMMAND_QUEUED, &queued) ||
        !read_time(event, LC_CL_PROFILING_COMMAND_START, &start) ||
        !read_time(event, LC_CL_PROFILING_COMMAND_END, &end)) {
        int64_t free_since = atomic_exchange(&queue->last_end, now);
        work->start = LC_MIN(LC_MAX(work->start, free_since), now);
        work->end = now;
        work->outcome = LC_GPU_TIMED_BY_HOST;
        return;
    }
    /* It was queued after the call began, and has ended by now. The offset moves only to keep both true, so that it
       follows a drift between the clocks and leaves commands in their order. */
    int64_t known = queue->clock_offset, least = work->start - queued, most = now - end;
    int64_t offset = known && known - most < LARGEST_DRIFT ? LC_MAX(LC_MIN(known, most), least) : least;
    queue->clock_offset = offset;
    work->start = start + offset;
    work->end = end + offset;
}

static void on_end(void *event, int32_t status, void *data) {
    command *ended = data;
    if (status == LC_CL_COMPLETE)
        find_times(event, ended->queue, &ended->work);
    else
        ended->work.outcome = LC_GPU_FAILED;
    if (ended->image == lc_channel_image()) lc_gpu_send_work(ended->work, ended->name);
    free(ended);
    ((lc_clReleaseEvent *)lc_opencl_next(event)[LC_SLOT_clReleaseEvent])(event);
    pending--;
}

/* Without a name, it is the kernel's. */
static command *new_command(const char *name, void *kernel) {
    size_t size = name ? strlen(name) + 1 : 0;
    if (!name) LC_CL_CALL(clGetKernelInfo, kernel, LC_CL_KERNEL_FUNCTION_NAME, 0, NULL, &size);
    command *made = calloc(1, sizeof *made + size + 1);
    if (made && name) memcpy(made->name, name, size);
    if (made && !name) LC_CL_CALL(clGetKernelInfo, kernel, LC_CL_KERNEL_FUNCTION_NAME, size, made->name, NULL);
    return made;
}

typedef struct {
    int64_t time; /* 0 while nobody records */
    void *own_event, **event;
} launch;

/* Returns where the driver is to put the event. */
static void **begin(launch *started, void **event) {
    *started = (launch){.time = lc_gpu_is_wanted() ? lc_now() : 0};
    return started->event = event || !started->time ? event : &started->own_event;
}

static void follow(const launch *started, void *queue, command *made, uint64_t size) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, prepare_for_exit);
    void *event = *started->event;
    lc_any_function *const *next = lc_opencl_next(event);
    if (!started->own_event) ((lc_clRetainEvent *)next[LC_SLOT_clRetainEvent])(event);
    uint64_t id = ++last_launch;
    if (made && (made->queue = lc_opencl_queue_of(queue)) && lc_gpu_send_launch(id)) {
        made->work = (lc_gpu_work){.launch = id, .start = started->time, .size = size, .queue = made->queue->number};
        made->image = lc_channel_image();
        pending++;
        if (LC_CL_CALL(clSetEventCallback, event, LC_CL_COMPLETE, on_end, made) == 0) return;
        pending--;
    } else {
        lc_gpu_count_missing(1, 0);
    }
    free(made);
    ((lc_clReleaseEvent *)next[LC_SLOT_clReleaseEvent])(event);
}

static uint64_t product(const size_t *sizes, uint32_t count) {
    uint64_t all = sizes != NULL;
    for (uint32_t i = 0; sizes && i < count; i++) all *= sizes[i];
    return all;
}

static uint64_t image_bytes(void *image, const size_t *region) {
    size_t pixel = 0;
    LC_CL_CALL(clGetImageInfo, image, LC_CL_IMAGE_ELEMENT_SIZE, sizeof pixel, &pixel, NULL);
    return pixel * product(region, 3);
}

#define LIST(...) __VA_ARGS__
#define WAITS uint32_t wait_count, void *const *waits, void **event
#define NEXT(name) ((__typeof__(&own_##name))lc_opencl_next(queue)[LC_SLOT_##name])
#define COPY(name) new_command(name, NULL)
#define TO_HOST COPY("[copy to host]")
#define TO_DEVICE COPY("[copy to device]")
#define ON_DEVICE COPY("[copy on device]")

/* The command and its size are worked out only once the driver has found the arguments good. */
#define DEFINE_COMMAND(name, made, size, parameters, arguments)                                                        \
    static int32_t own_##name(void *queue, LIST parameters, WAITS) {                                                   \
        launch started;                                                                                                \
        int32_t status = NEXT(name)(queue, LIST arguments, wait_count, waits, begin(&started, event));                 \
        if (started.time && status == 0) follow(&started, queue, made, size);                                          \
        return status;                                                                                                 \
    }

#define DEFINE_MAP(name, made, size, parameters, arguments)                                                            \
    static void *own_##name(void *queue, LIST parameters, WAITS, int32_t *error) {                                     \
        launch started;                                                                                                \
        void *mapped = NEXT(name)(queue, LIST arguments, wait_count, waits, begin(&started, event), error);            \
        if (started.time && mapped) follow(&started, queue, made, size);                                               \
        return mapped;                                                                                                 \
    }

typedef const size_t *sizes;

/* Only the parameters that are read here have telling names. */
// clang-format off
#define BUFFER (void *a, uint32_t b, size_t c, size_t bytes, void *d), (a, b, c, bytes, d)
#define RECTANGLE (void *a, uint32_t b, sizes c, sizes d, sizes region, size_t e, size_t f, size_t g, size_t h, void *i), \
    (a, b, c, d, region, e, f, g, h, i)
#define IMAGE (void *image, uint32_t a, sizes b, sizes region, size_t c, size_t d, void *e), (image, a, b, region, c, d, e)
#define FILL (void *a, const void *b, size_t c, size_t d, size_t bytes), (a, b, c, d, bytes)
#define EXPANDED(X, ...) X(__VA_ARGS__)

#define COMMANDS(X) \
    X(clEnqueueNDRangeKernel, new_command(NULL, kernel), product(items, dimensions), \
      (void *kernel, uint32_t dimensions, sizes a, sizes items, sizes b), (kernel, dimensions, a, items, b)) \
    X(clEnqueueTask, new_command(NULL, kernel), 1, (void *kernel), (kernel)) \
    EXPANDED(X, clEnqueueReadBuffer, TO_HOST, bytes, BUFFER) \
    EXPANDED(X, clEnqueueWriteBuffer, TO_DEVICE, bytes, BUFFER) \
    X(clEnqueueCopyBuffer, ON_DEVICE, bytes, (void *a, void *b, size_t c, size_t d, size_t bytes), (a, b, c, d, bytes)) \
    EXPANDED(X, clEnqueueFillBuffer, COPY("[fill]"), bytes, FILL) \
    EXPANDED(X, clEnqueueReadBufferRect, TO_HOST, product(region, 3), RECTANGLE) \
    EXPANDED(X, clEnqueueWriteBufferRect, TO_DEVICE, product(region, 3), RECTANGLE) \
    X(clEnqueueCopyBufferRect, ON_DEVICE, product(region, 3), \
      (void *a, void *b, sizes c, sizes d, sizes region, size_t e, size_t f, size_t g, size_t h), \
      (a, b, c, d, region, e, f, g, h)) \
    EXPANDED(X, clEnqueueReadImage, TO_HOST, image_bytes(image, region), IMAGE) \
    EXPANDED(X, clEnqueueWriteImage, TO_DEVICE, image_bytes(image, region), IMAGE) \
    X(clEnqueueCopyImage, ON_DEVICE, image_bytes(image, region), \
      (void *image, void *a, sizes b, sizes c, sizes region), (image, a, b, c, region)) \
    X(clEnqueueCopyImageToBuffer, ON_DEVICE, image_bytes(image, region), \
      (void *image, void *a, sizes b, sizes region, size_t c), (image, a, b, region, c)) \
    X(clEnqueueCopyBufferToImage, ON_DEVICE, image_bytes(image, region), \
      (void *a, void *image, size_t b, sizes c, sizes region), (a, image, b, c, region)) \
    X(clEnqueueFillImage, COPY("[fill]"), image_bytes(image, region), \
      (void *image, const void *a, sizes b, sizes region), (image, a, b, region)) \
    X(clEnqueueUnmapMemObject, COPY("[unmap]"), 0, (void *a, void *b), (a, b)) \
    X(clEnqueueMigrateMemObjects, COPY("[migrate]"), 0, (uint32_t a, void *const *b, uint64_t c), (a, b, c)) \
    X(clEnqueueSVMMemcpy, COPY("[copy]"), bytes, (uint32_t a, void *b, const void *c, size_t bytes), (a, b, c, bytes)) \
    X(clEnqueueSVMMemFill, COPY("[fill]"), bytes, (void *a, const void *b, size_t c, size_t bytes), (a, b, c, bytes)) \
    X(clEnqueueSVMMap, COPY("[map]"), bytes, (uint32_t a, uint64_t b, void *c, size_t bytes), (a, b, c, bytes)) \
    X(clEnqueueSVMUnmap, COPY("[unmap]"), 0, (void *a), (a))

#define MAPS(X) \
    X(clEnqueueMapBuffer, COPY("[map]"), bytes, \
      (void *a, uint32_t b, uint64_t c, size_t d, size_t bytes), (a, b, c, d, bytes)) \
    X(clEnqueueMapImage, COPY("[map]"), image_bytes(image, region), \
      (void *image, uint32_t a, uint64_t b, sizes c, sizes region, size_t *d, size_t *e), (image, a, b, c, region, d, e))
// clang-format on

COMMANDS(DEFINE_COMMAND)
MAPS(DEFINE_MAP)

#define ENTRY(name, ...) [LC_SLOT_##name] = (lc_any_function *)own_##name,
lc_any_function *const lc_opencl_command_entries[LC_CL_SLOTS] = {COMMANDS(ENTRY) MAPS(ENTRY)};
