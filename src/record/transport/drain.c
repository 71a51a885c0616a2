#include "record/transport/drain.h"

#include <string.h>
#include <unistd.h>

#include "os/clock.h"
#include "os/process.h"
#include "os/process_memory.h"
#include "record/transport/code_file.h"
#include "record/transport/perf_events.h"
#include "record/transport/validate.h"

#define USUAL_PAUSE (100 * LC_MILLISECOND)
#define SHORT_PAUSE (2 * LC_MILLISECOND)
#define LONGEST_SLEEP (10 * LC_SECOND)
#define LONGEST_WRITE (20 * LC_MILLISECOND)

/* Past this the ring is left to fill, and agents count what they lose. */
enum { LARGEST_BACKLOG = 256 << 20, LARGEST_READING = 4 << 20 };

struct lc_drain {
    lc_session *session;
    lc_perf_events *perf;  /* or NULL */
    lc_lane_reader *lanes; /* or NULL */
    pthread_t thread;
    atomic_bool stopping;
    lc_buffer fresh;
    uint64_t stuck_tail;
    int64_t stuck_since;

    pthread_mutex_t lock;
    pthread_cond_t has_news;
    lc_batch waiting;
    bool news;
};

static void tell_perf(lc_perf_events *perf, const void *record) {
    const lc_wire_head *head = record;
    const lc_wire_thread *thread = record;
    const lc_wire_sample *sample = record;
    if (head->flags & (LC_WIRE_FOREIGN_IDS | LC_WIRE_FROM_OUTSIDE)) return;
    if (head->type == LC_WIRE_IMAGE) lc_perf_events_add_process(perf, ((const lc_wire_image *)record)->pid);
    if (head->type == LC_WIRE_STOPPED) lc_perf_events_remove_process(perf, ((const lc_wire_stopped *)record)->pid);
    if (head->type == LC_WIRE_THREAD) lc_perf_events_add_thread(perf, thread->thread, thread->tid);
    if (head->type == LC_WIRE_THREAD_END)
        lc_perf_events_remove_thread(perf, ((const lc_wire_thread_end *)record)->thread);
    if (head->type == LC_WIRE_SAMPLE && sample->values[0].type == LC_VALUE_TIME)
        lc_perf_events_on_sample(perf, sample->thread, sample->time);
}

static void answer_read_test(lc_session *session, const lc_wire_read_test *test) {
    char byte;
    if (lc_read_memory((pid_t)test->pid, test->address, &byte, 1))
        session->readable_pids[test->pid % LC_READ_TESTS] = test->pid;
}

static void copy_record(lc_drain *drain, const lc_ring_record *record) {
    size_t start = drain->fresh.count;
    lc_buffer_add(&drain->fresh, &(lc_drained){(uint32_t)record->size, -1}, sizeof(lc_drained));
    lc_buffer_add(&drain->fresh, record->bytes, record->size);
    lc_drained *drained = (lc_drained *)(drain->fresh.items + start);
    const lc_wire_code *code = (const void *)(drained + 1);
    if (!lc_record_is_well_formed(drained + 1, record->size)) {
        drain->fresh.count = start;
        atomic_fetch_add(&drain->session->lost, 1);
        return;
    }
    if (code->head.type == LC_WIRE_CODE && code->kind == LC_CODE_FILE) drained->fd = lc_open_code_file(code);
    if (code->head.type == LC_WIRE_READ_TEST) {
        answer_read_test(drain->session, (const void *)code);
        drain->fresh.count = start;
        return;
    }
    if (drain->perf) tell_perf(drain->perf, drained + 1);
    if (code->head.type == LC_WIRE_LANE && drain->lanes)
        lc_lanes_read_asked(drain->lanes, *(const lc_wire_lane *)code, &drain->fresh);
}

/* A writer sleeps over a record only if a handler of the program's does, as a collector's may. An id that stays asleep
   for long has come to name another thread. */
static bool writer_is_gone(lc_drain *drain, uint32_t writer) {
    uint64_t tail = atomic_load(&drain->session->ring.tail);
    if (!drain->stuck_since || drain->stuck_tail != tail) {
        drain->stuck_tail = tail;
        drain->stuck_since = lc_now();
    }
    int64_t stuck_for = lc_now() - drain->stuck_since;
    if (stuck_for < LONGEST_WRITE) return false;
    char state = lc_thread_state((pid_t)writer);
    lc_ring_record again;
    return (!state || strchr("ZX", state) || (state == 'S' && stuck_for > LONGEST_SLEEP)) &&
           lc_ring_peek(&drain->session->ring, &again) == LC_RING_UNFINISHED;
}

static lc_ring_state read_ring(lc_drain *drain) {
    lc_ring *ring = &drain->session->ring;
    lc_ring_record record;
    lc_ring_state state;
    while ((state = lc_ring_peek(ring, &record)) != LC_RING_EMPTY && drain->fresh.count < LARGEST_READING) {
        if (state == LC_RING_READY)
            copy_record(drain, &record);
        else if (state == LC_RING_DAMAGED || !writer_is_gone(drain, record.writer))
            break;
        lc_ring_release(ring, &record);
    }
    return state;
}

/* The lanes are read only once the ring has been, as far as it was written when they were marked. */
static lc_ring_state read_all(lc_drain *drain, int64_t *zones_until) {
    const lc_ring *ring = &drain->session->ring;
    int64_t marked_at = drain->lanes ? lc_lanes_mark(drain->lanes) : lc_now();
    uint64_t head = ring->head;
    lc_ring_state state = read_ring(drain);
    if (ring->tail < head) return state;
    if (drain->lanes) lc_lanes_read_marked(drain->lanes, &drain->fresh);
    *zones_until = marked_at;
    return state;
}

/* Returns the backlog. */
static size_t hand_over(lc_drain *drain, lc_batch state) {
    pthread_mutex_lock(&drain->lock);
    state.records = drain->waiting.records;
    lc_buffer_add(&state.records, drain->fresh.items, drain->fresh.count);
    drain->waiting = state;
    drain->news = true;
    pthread_cond_signal(&drain->has_news);
    pthread_mutex_unlock(&drain->lock);
    drain->fresh.count = 0;
    return state.records.count;
}

static void *run(void *argument) {
    lc_drain *drain = argument;
    lc_session *session = drain->session;
    lc_batch state = {0};
    int64_t stopped_at = 0;
    for (size_t backlog = 0; !state.last;) {
        uint32_t doorbell = atomic_load(&session->doorbell), flush_asked = atomic_load(&session->flush_asked);
        if (!stopped_at && drain->stopping) {
            /* Before the last reading, since this may send samples. */
            lc_perf_events_free(drain->perf);
            drain->perf = NULL;
            stopped_at = lc_now();
        }
        lc_ring_state ring =
            backlog < LARGEST_BACKLOG || stopped_at ? read_all(drain, &state.zones_until) : LC_RING_UNFINISHED;
        bool unread = ring == LC_RING_READY || ring == LC_RING_UNFINISHED;
        if (!unread) state.flush_asked = flush_asked;
        state.damaged = ring == LC_RING_DAMAGED;
        state.last = stopped_at && (!unread || (ring != LC_RING_READY && lc_now() - stopped_at > 2 * LONGEST_WRITE));
        backlog = hand_over(drain, state);
        bool promptly = (drain->perf && lc_perf_events_tend(drain->perf)) || unread;
        if (!state.last && ring != LC_RING_READY)
            lc_wait_for_change(&session->doorbell, doorbell, promptly ? SHORT_PAUSE : USUAL_PAUSE);
    }
    return NULL;
}

lc_drain *lc_drain_start(lc_session *session, lc_lane_reader *lanes, bool use_perf) {
    lc_drain *drain = lc_alloc(1, sizeof *drain);
    drain->session = session;
    drain->lanes = lanes;
    drain->perf = use_perf ? lc_perf_events_new(session) : NULL;
    pthread_mutex_init(&drain->lock, NULL);
    pthread_cond_init(&drain->has_news, NULL);
    if (pthread_create(&drain->thread, NULL, run, drain) == 0) return drain;
    lc_perf_events_free(drain->perf);
    free(drain);
    return NULL;
}

void lc_drain_stop(lc_drain *drain) {
    drain->stopping = true;
    lc_session_ring_doorbell(drain->session);
}

void lc_drain_take(lc_drain *drain, lc_batch *batch) {
    lc_buffer spare = batch->records;
    spare.count = 0;
    pthread_mutex_lock(&drain->lock);
    while (!drain->news) pthread_cond_wait(&drain->has_news, &drain->lock);
    *batch = drain->waiting;
    drain->waiting.records = spare;
    drain->news = false;
    pthread_mutex_unlock(&drain->lock);
}

void lc_drain_free(lc_drain *drain) {
    pthread_join(drain->thread, NULL);
    LC_ARRAY_FREE(drain->fresh);
    LC_ARRAY_FREE(drain->waiting.records);
    free(drain);
}
