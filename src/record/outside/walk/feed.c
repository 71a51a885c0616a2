#include "record/outside/walk/feed.h"

#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/map.h"
#include "os/clock.h"
#include "os/file.h"
#include "record/launch/process_command.h"
#include "wire/rank.h"

#define PATIENCE LC_SECOND
#define NAME_CHECK_INTERVAL (100 * LC_MILLISECOND)

enum { LARGEST_ENVIRONMENT = 1 << 24, BYTES_IN_A_RECORD = 64 << 10, LONGEST_COMMAND = 1024, NAME_BYTES = 16 };

typedef struct {
    pid_t tid;
    uint32_t serial; /* 0 until it is announced */
    char name[NAME_BYTES];
    int64_t named_at;
    LC_ARRAY(uint64_t) previous; /* the stack that the recorder last got, innermost first */
} thread;

struct lc_feed {
    lc_session *session;
    pid_t pid;
    uint32_t image, writer;
    LC_ARRAY(thread) threads;
    lc_map thread_by_tid; /* an index, plus one */
};

lc_feed *lc_feed_new(lc_session *session, pid_t pid) {
    lc_feed *feed = lc_alloc(1, sizeof *feed);
    *feed = (lc_feed){.session = session, .pid = pid, .writer = (uint32_t)syscall(SYS_gettid)};
    return feed;
}

static void forget_threads(lc_feed *feed) {
    for (size_t i = 0; i < feed->threads.count; i++) LC_ARRAY_FREE(feed->threads.items[i].previous);
    LC_ARRAY_FREE(feed->threads);
    lc_map_free(&feed->thread_by_tid);
}

void lc_feed_free(lc_feed *feed) {
    forget_threads(feed);
    free(feed);
}

static uint32_t next_serial(const lc_feed *feed) {
    return atomic_fetch_add(&feed->session->last_serial, 1) + 1;
}

/* Unlike an agent, a feed holds nobody up by waiting for room. */
static void *reserve(const lc_feed *feed, lc_wire_type type, size_t size) {
    lc_session *session = feed->session;
    lc_wire_head *head;
    for (int64_t start = lc_now(); !(head = lc_ring_reserve(&session->ring, size, feed->writer));) {
        if (!lc_session_is_recording(session) || lc_now() - start > PATIENCE) return NULL;
        lc_session_ring_doorbell(session);
        lc_wait_for_change(&session->state, LC_SESSION_RECORDING, LC_MILLISECOND);
    }
    memset(head, 0, size);
    *head = (lc_wire_head){.type = type, .flags = LC_WIRE_FROM_OUTSIDE, .image = feed->image};
    return head;
}

static bool read_name(pid_t pid, pid_t tid, char name[NAME_BYTES]) {
    char text[NAME_BYTES + 1];
    ssize_t length = lc_read_start(text, sizeof text, "/proc/%d/task/%d/comm", pid, tid);
    if (length <= 0) return false;
    memset(name, 0, NAME_BYTES);
    memcpy(name, text, (size_t)length - 1);
    return true;
}

static int32_t rank_of(pid_t pid) {
    char *path = lc_format("/proc/%d/environ", pid);
    lc_buffer bytes = {0};
    LC_ARRAY(char *) variables = {0};
    lc_error ignored; /* the process then has no rank */
    if (lc_read_file(path, LARGEST_ENVIRONMENT, &bytes, &ignored)) {
        char *text = lc_buffer_text(&bytes);
        for (size_t at = 0; at < bytes.count; at += strlen(text + at) + 1) LC_PUSH(variables, text + at);
    }
    LC_PUSH(variables, NULL);
    int32_t rank = lc_rank_in(variables.items);
    LC_ARRAY_FREE(variables);
    LC_ARRAY_FREE(bytes);
    free(path);
    return rank;
}

void lc_feed_begin_image(lc_feed *feed, uint64_t mark) {
    forget_threads(feed);
    feed->image = next_serial(feed);
    char name[NAME_BYTES] = "", command[LONGEST_COMMAND];
    read_name(feed->pid, feed->pid, name);
    lc_read_process_command(feed->pid, command, sizeof command);
    size_t size = strlen(command) + 1;
    lc_wire_image *record = reserve(feed, LC_WIRE_IMAGE, sizeof *record + size);
    if (!record) return;
    record->pid = (uint32_t)feed->pid;
    record->rank = rank_of(feed->pid);
    record->started_at = lc_clock_read(CLOCK_REALTIME);
    record->mark = mark;
    memcpy(record->name, name, sizeof name);
    memcpy(record->command, command, size);
    lc_ring_commit(record);
}

bool lc_feed_code(lc_feed *feed, const lc_wire_code *code, const char *path, const void *bytes) {
    size_t length = strlen(path) + 1;
    lc_wire_code *record = reserve(feed, LC_WIRE_CODE, sizeof *record + length);
    if (!record) return false;
    lc_wire_head head = record->head;
    *record = *code;
    record->head = head;
    record->pid = (uint32_t)feed->pid;
    memcpy(record->path, path, length);
    lc_ring_commit(record);
    for (uint64_t offset = 0; offset < code->byte_count; offset += BYTES_IN_A_RECORD) {
        size_t size = LC_MIN(code->byte_count - offset, (uint64_t)BYTES_IN_A_RECORD);
        lc_wire_code_bytes *part = reserve(feed, LC_WIRE_CODE_BYTES, sizeof *part + size);
        if (!part) return false;
        part->start = code->start;
        part->offset = offset;
        part->length = size;
        memcpy(part->bytes, (const char *)bytes + offset, size);
        lc_ring_commit(part);
    }
    lc_session_ring_doorbell(feed->session);
    return true;
}

bool lc_feed_place(lc_feed *feed, const lc_wire_place *place, const char *file) {
    size_t length = strlen(file) + 1;
    lc_wire_place *record = reserve(feed, LC_WIRE_PLACE, sizeof *record + length);
    if (!record) return false;
    lc_wire_head head = record->head;
    *record = *place;
    record->head = head;
    memcpy(record->file, file, length);
    lc_ring_commit(record);
    return true;
}

static thread *thread_of(lc_feed *feed, pid_t tid) {
    uint32_t *entry = lc_map_at(&feed->thread_by_tid, (uint64_t)tid);
    if (!*entry) {
        LC_PUSH(feed->threads, (thread){.tid = tid});
        *entry = (uint32_t)feed->threads.count;
    }
    return &feed->threads.items[*entry - 1];
}

static bool announce(const lc_feed *feed, thread *which, int64_t time) {
    if (which->serial && time - which->named_at < NAME_CHECK_INTERVAL) return true;
    which->named_at = time;
    char name[NAME_BYTES] = "";
    bool named = read_name(feed->pid, which->tid, name);
    if (which->serial && (!named || memcmp(name, which->name, sizeof name) == 0)) return true;
    lc_wire_thread *record = reserve(feed, LC_WIRE_THREAD, sizeof *record);
    if (!record) return which->serial;
    if (!which->serial) which->serial = next_serial(feed);
    record->thread = which->serial;
    record->tid = (uint32_t)which->tid;
    memcpy(record->name, name, sizeof name);
    memcpy(which->name, name, sizeof name);
    lc_ring_commit(record);
    return true;
}

static bool send_stack(const lc_feed *feed, thread *of, const lc_outside_sample *sample, uint16_t origin) {
    const uint64_t *frames = sample->stack.frames;
    size_t count = LC_MIN(sample->stack.count, (uint32_t)LC_MAX_FRAMES), added = count, unmatched = of->previous.count;
    while (added && unmatched && frames[added - 1] == of->previous.items[unmatched - 1]) added--, unmatched--;
    uint32_t registers = sample->flags & LC_SAMPLE_IN_KERNEL ? 0 : lc_registers_to_send(&sample->stack);
    lc_wire_sample *record = reserve(feed, LC_WIRE_SAMPLE, lc_wire_sample_size(added, registers));
    if (!record) return false;
    record->head.flags |= sample->flags | (sample->stack.complete ? 0 : LC_STACK_TRUNCATED);
    record->time = sample->time;
    record->values[0] = (lc_wire_value){LC_VALUE_TIME, sample->weight};
    record->task = 0;
    record->origins[LC_ORIGIN_TASK] = origin;
    record->thread = of->serial;
    record->leaf_flags = sample->stack.leaf_flags;
    record->kept = (uint16_t)(count - added);
    record->added = (uint16_t)added;
    for (size_t i = 0; i < added; i++) record->frames[i] = frames[i];
    record->register_count = registers;
    record->subnormals = 0;
    for (size_t i = 0; i < registers; i++) record->frames[added + i] = sample->stack.registers->value[i];
    lc_ring_commit(record);
    of->previous.count = 0;
    for (size_t i = 0; i < count; i++) LC_PUSH(of->previous, frames[i]);
    return true;
}

static void send_locks(const lc_feed *feed, const thread *of, int64_t time, const lc_lock_state *locks) {
    lc_wire_locks *record = locks->awaited || locks->count ? reserve(feed, LC_WIRE_LOCKS, sizeof *record) : NULL;
    if (!record) return;
    record->thread = of->serial;
    record->time = time;
    record->state = *locks;
    lc_ring_commit(record);
}

void lc_feed_wait(lc_feed *feed, const lc_outside_sample *sample, const lc_wait_details *details) {
    thread *of = thread_of(feed, sample->tid);
    bool is_known = announce(feed, of, sample->time);
    if (is_known) send_locks(feed, of, sample->time, &details->locks);
    if (!is_known || !send_stack(feed, of, sample, details->origin)) atomic_fetch_add(&feed->session->lost, 1);
}

void lc_feed_sample(lc_feed *feed, const lc_outside_sample *sample) {
    lc_feed_wait(feed, sample, &(lc_wait_details){0});
}

void lc_feed_end_thread(lc_feed *feed, pid_t tid) {
    uint32_t entry = lc_map_get(&feed->thread_by_tid, (uint64_t)tid);
    if (!entry) return;
    thread *ended = &feed->threads.items[entry - 1];
    lc_wire_thread_end *record = ended->serial ? reserve(feed, LC_WIRE_THREAD_END, sizeof *record) : NULL;
    if (record) {
        record->thread = ended->serial;
        lc_ring_commit(record);
    }
    LC_ARRAY_FREE(ended->previous);
    *lc_map_at(&feed->thread_by_tid, (uint64_t)LC_LAST(feed->threads).tid) = entry;
    lc_map_remove(&feed->thread_by_tid, (uint64_t)tid);
    *ended = feed->threads.items[--feed->threads.count];
}
