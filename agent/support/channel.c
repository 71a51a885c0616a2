#include "agent/support/channel.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <sys/shm.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "agent/features.h"
#include "agent/support/probe.h"
#include "agent/support/state.h"
#include "os/clock.h"

enum { PATIENCE_MS = 50, LONG_PATIENCE_MS = 10000, FLUSH_POLL_MS = 20, WAKE_AT_PERCENT = 25 };

static lc_session *_Atomic session;
static _Atomic uint32_t image, pins;
static pid_t image_pid;
static int64_t started_at;
static int32_t rank;
static uint16_t head_flags;
static char variable[64];
/* Where the reader stood when it last kept us waiting in vain, plus one. We do not wait for it twice. */
static _Atomic uint64_t stalled_tail, long_stalled_tail;
static _Atomic uint64_t tail_at_last_wake;

bool lc_channel_open(const char *name) {
    char *rest;
    long segment = strtol(name, &rest, 10);
    struct shmid_ds status;
    if (*rest != ':' || shmctl((int)segment, IPC_STAT, &status) != 0 || status.shm_segsz < sizeof(lc_session))
        return false;
    lc_session *attached = shmat((int)segment, NULL, 0);
    if ((intptr_t)attached == -1) return false;
    if (attached->token != strtoull(rest + 1, NULL, 10) || attached->layout != LC_SESSION_LAYOUT ||
        !lc_session_is_recording(attached)) {
        shmdt(attached);
        return false;
    }
    (void)snprintf(variable, sizeof variable, LC_SESSION_VARIABLE "=%s", name);
    stalled_tail = long_stalled_tail = tail_at_last_wake = 0;
    session = attached;
    return true;
}

void lc_channel_leave(void) {
    image = 0;
    for (int64_t deadline = lc_now() + LC_SECOND; pins && lc_channel_is_own_process() && lc_now() < deadline;)
        sched_yield();
    lc_notify_features(LC_ON_CHANNEL_CLOSE);
}

void lc_channel_close(void) {
    lc_channel_leave();
    lc_session *attached = atomic_exchange(&session, NULL);
    if (attached) shmdt(attached);
}

bool lc_channel_pin(void) {
    pins++;
    if (image) return true;
    pins--;
    return false;
}

void lc_channel_unpin(void) {
    pins--;
}

lc_session *lc_channel_session(void) {
    return session;
}

const char *lc_channel_variable(void) {
    return image ? variable : NULL;
}

/* Code remembers the image that it was announced in, and each session counts from one, so no number may come twice. */
static uint32_t new_image_number(void) {
    static uint32_t latest;
    uint32_t number = 0;
    while (number <= latest) number = atomic_fetch_add(&session->last_serial, 1) + 1;
    return latest = number;
}

void lc_channel_begin_image(const char *command) {
    session->has_had_agent = true;
    image = new_image_number();
    image_pid = getpid();
    head_flags = session->pid_namespace && lc_pid_namespace() == session->pid_namespace ? 0 : LC_WIRE_FOREIGN_IDS;
    size_t length = strlen(command) + 1;
    lc_wire_image *record = lc_channel_reserve_patiently(LC_WIRE_IMAGE, sizeof *record + length, syscall(SYS_gettid));
    if (!record) return;
    record->pid = (uint32_t)image_pid;
    record->rank = rank;
    record->started_at = started_at ? started_at : lc_clock_read(CLOCK_REALTIME);
    record->mark = getauxval(AT_RANDOM);
    prctl(PR_GET_NAME, record->name);
    memcpy(record->command, command, length);
    lc_channel_send(record);
}

void lc_channel_set_start_time(int64_t time) {
    started_at = time;
}

int32_t lc_channel_rank(void) {
    return rank;
}

void lc_channel_set_rank(int32_t own) {
    rank = own;
}

uint32_t lc_channel_image(void) {
    return image;
}

bool lc_channel_is_own_process(void) {
    return !lc_agent_has_stopped() && getpid() == image_pid;
}

bool lc_channel_has_foreign_ids(void) {
    return head_flags & LC_WIRE_FOREIGN_IDS;
}

void *lc_channel_reserve(lc_wire_type type, size_t size, uint32_t tid) {
    lc_wire_head *head = lc_ring_reserve(&session->ring, size, tid);
    if (head) *head = (lc_wire_head){.type = type, .flags = head_flags, .image = image};
    return head;
}

void *lc_channel_reserve_patiently(lc_wire_type type, size_t size, uint32_t tid) {
    for (int waited = 0;; waited++) {
        void *record = lc_channel_reserve(type, size, tid);
        uint64_t tail = atomic_load(&session->ring.tail) + 1;
        if (record || tail == stalled_tail || !lc_session_is_recording(session)) return record;
        if (waited == PATIENCE_MS) {
            stalled_tail = tail;
            return NULL;
        }
        lc_session_ring_doorbell(session);
        lc_wait_for_change(&session->state, LC_SESSION_RECORDING, LC_MILLISECOND);
    }
}

void lc_channel_wait_for_room(void) {
    while (lc_ring_percent_full(&session->ring) >= 50 && lc_session_is_recording(session)) {
        lc_session_ring_doorbell(session);
        lc_wait_for_change(&session->state, LC_SESSION_RECORDING, LC_MILLISECOND / 2);
    }
}

void lc_channel_wait_until_read(void) {
    uint64_t sent = atomic_load(&session->ring.head);
    for (int waited = 0; lc_session_is_recording(session); waited++) {
        uint64_t tail = atomic_load(&session->ring.tail);
        if (waited == LONG_PATIENCE_MS) long_stalled_tail = tail + 1;
        if (tail >= sent || tail + 1 == long_stalled_tail || waited == LONG_PATIENCE_MS) return;
        lc_session_ring_doorbell(session);
        lc_wait_for_change(&session->state, LC_SESSION_RECORDING, LC_MILLISECOND);
    }
}

void lc_channel_send(void *record) {
    lc_ring_commit(record);
    if (lc_ring_percent_full(&session->ring) < WAKE_AT_PERCENT) return;
    uint64_t tail = atomic_load(&session->ring.tail) + 1;
    if (atomic_exchange(&tail_at_last_wake, tail) != tail) lc_session_ring_doorbell(session);
}

bool lc_channel_flush(int64_t nanoseconds) {
    uint32_t ticket = atomic_fetch_add(&session->flush_asked, 1) + 1;
    lc_session_ring_doorbell(session);
    for (int64_t start = lc_now(); lc_session_is_recording(session) && lc_now() - start < nanoseconds;) {
        uint32_t done = atomic_load(&session->flush_done);
        if (done >= ticket) return true;
        lc_wait_for_change(&session->flush_done, done, FLUSH_POLL_MS * LC_MILLISECOND);
    }
    return false;
}

const char *lc_program_name(void) {
    const char *path = lc_pointer_to(getauxval(AT_EXECFN)), *slash = path ? strrchr(path, '/') : NULL;
    return slash ? slash + 1 : path ? path : "The program";
}
