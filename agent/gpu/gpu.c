#include "agent/gpu/gpu.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "agent/features.h"
#include "agent/gpu/cuda.h"
#include "agent/gpu/opencl.h"
#include "agent/sample/sampler.h"
#include "agent/support/channel.h"

static _Atomic bool wanted;

static void start(void) {
    wanted = lc_channel_session()->gpu.wanted;
    if (wanted) lc_hooks_install((const lc_hook *[]){lc_opencl_hooks, lc_cuda_hooks, NULL});
}

/* Gets into the GPU libraries of a process that was not started for recording. */
static void attach(void) {
    if (!lc_gpu_is_wanted()) return;
    lc_opencl_attach();
    lc_cuda_attach();
}

/* Sends the work that has finished. */
static void flush(void) {
    if (!lc_gpu_is_wanted()) return;
    lc_opencl_flush();
    lc_cuda_flush();
}

/* The same, and lets go of the libraries. It does not wait for work that is still running. */
static void stop(void) {
    if (lc_gpu_is_wanted()) lc_opencl_flush();
    lc_cuda_end();
}

/* Unpin the channel after it, unless it is NULL. */
static lc_gpu_settings *pin_settings(void) {
    if (!wanted || !lc_channel_pin()) return NULL;
    if (lc_session_is_recording(lc_channel_session())) return &lc_channel_session()->gpu;
    lc_channel_unpin();
    return NULL;
}

bool lc_gpu_is_wanted(void) {
    if (!pin_settings()) return false;
    lc_channel_unpin();
    return true;
}

bool lc_gpu_send_launch(uint64_t id) {
    lc_agent_thread *thread = lc_thread_enter(NULL);
    if (!thread) return false;
    int saved = errno;
    bool sent = lc_send_launch(thread, id);
    lc_thread_leave(thread);
    errno = saved;
    return sent;
}

void lc_gpu_send_work(lc_gpu_work work, const char *name) {
    lc_gpu_settings *settings = pin_settings();
    if (!settings) return;
    size_t length = strnlen(name, LC_LONGEST_KERNEL_NAME);
    const lc_agent_thread *self = lc_thread_self();
    lc_wire_gpu_work *record =
        lc_channel_reserve_patiently(LC_WIRE_GPU_WORK, sizeof *record + length + 1, self ? self->tid : lc_own_tid());
    if (record) {
        record->work = work;
        *(char *)mempcpy(record->name, name, length) = '\0';
        lc_channel_send(record);
    } else if (work.launch < LC_FIRST_OPENCL_LAUNCH) {
        settings->dropped++; /* the recorder misses OpenCL's by itself */
    }
    lc_channel_unpin();
}

void lc_gpu_count_missing(uint64_t dropped, uint64_t unfinished) {
    lc_gpu_settings *settings = pin_settings();
    if (!settings) return;
    settings->dropped += dropped;
    settings->unfinished += unfinished;
    lc_channel_unpin();
}

void lc_gpu_note_runtime(void) {
    lc_gpu_settings *settings = pin_settings();
    if (!settings) return;
    settings->met_runtime = true;
    lc_channel_unpin();
}

void lc_gpu_note_following(void) {
    lc_gpu_settings *settings = pin_settings();
    if (!settings) return;
    settings->follows_cuda = true;
    lc_channel_unpin();
}

void lc_gpu_note_problem(const char *format, ...) {
    lc_gpu_settings *settings = pin_settings();
    if (!settings) return;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(settings->problem, sizeof settings->problem, format, arguments);
    va_end(arguments);
    (void)snprintf(settings->problem_program, sizeof settings->problem_program, "%s", lc_program_name());
    settings->problem_pid = (uint32_t)getpid();
    lc_channel_unpin();
}

static void prepare_child(lc_injection *injection) {
    injection->gpu = lc_gpu_is_wanted();
}

/* CUDA and OpenCL start and join threads, so they are called only where the agent's lock is not held. */
const lc_feature lc_gpu_feature = {
    .on[LC_ON_START] = start,
    .on[LC_ON_ATTACH] = attach,
    .on[LC_BEFORE_FLUSH] = flush,
    .on[LC_BEFORE_STOP] = stop,
    .prepare_child = prepare_child,
};
