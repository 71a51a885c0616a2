#include "record/outside/waits/lock_watch.h"

#include <linux/futex.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "os/process_memory.h"

/* glibc sleeps on a mutex while its first word is 2. The futexes of a reader-writer lock are in its first 16 bytes. */
enum { CONTENDED = 2, FUTEX_BYTES = 16, MOST_KNOWN_FUTEXES = 1 << 16 };

static bool read_process(void *context, uint64_t address, void *bytes, size_t size) {
    return lc_read_memory(((const lc_lock_watch *)context)->pid, address, bytes, size);
}

static bool read_note(pid_t pid, pid_t tid, uint64_t address, lc_thread_note *note) {
    return address && lc_read_memory(pid, address, note, sizeof *note) && note->tid == (uint32_t)tid;
}

uint64_t lc_find_thread_note(const lc_session *session, pid_t pid, pid_t tid) {
    uint64_t address = session->thread_notes[(uint32_t)tid % LC_THREAD_NOTES];
    return read_note(pid, tid, address, &(lc_thread_note){0}) ? address : 0;
}

static void follow_note(lc_lock_watch *watch, uint64_t *address, pid_t tid) {
    if (!read_note(watch->pid, tid, *address, &watch->note)) {
        watch->note = (lc_thread_note){0};
        *address = 0;
    }
    if (watch->note.origin && !read_process(watch, watch->note.origin, &watch->origin, sizeof watch->origin))
        watch->origin = 0;
    lc_list_held_locks(&watch->note, read_process, watch, &watch->state);
}

/* 0 if it has none, or is no mutex. Signal 0 only asks whether the process has such a thread. */
static uint32_t owner_of(lc_lock_watch *watch, uint64_t address) {
    pthread_mutex_t mutex;
    bool is_owned = read_process(watch, address, &mutex, sizeof mutex) && mutex.__data.__lock &&
                    mutex.__data.__nusers && mutex.__data.__owner > 0;
    if (!is_owned) return 0;
    uint32_t owner = (uint32_t)mutex.__data.__owner;
    return owner == watch->state.owner || syscall(SYS_tgkill, watch->pid, owner, 0) == 0 ? owner : 0;
}

static bool may_await_mutex(const lc_blocked *blocked) {
    int operation = (int)blocked->arguments[1] & FUTEX_CMD_MASK;
    return ((operation == FUTEX_WAIT || operation == FUTEX_WAIT_BITSET) &&
            ((uint32_t)blocked->arguments[2] == CONTENDED || (uint32_t)blocked->arguments[2] & FUTEX_WAITERS)) ||
           operation == FUTEX_LOCK_PI;
}

/* A short wait may be over by the time the note is read. Dropping those would favour the long ones. */
static uint64_t recall_or_remember(lc_known_futexes *futexes, uint64_t futex, uint64_t lock) {
    uint32_t row = lc_map_get(&futexes->rows, futex);
    if (row) return lock ? futexes->locks.items[row - 1] = lock : futexes->locks.items[row - 1];
    if (!lock) return 0;
    if (futexes->locks.count == MOST_KNOWN_FUTEXES) {
        lc_map_clear(&futexes->rows);
        futexes->locks.count = 0;
    }
    LC_PUSH(futexes->locks, lock);
    *lc_map_at(&futexes->rows, futex) = (uint32_t)futexes->locks.count;
    return lock;
}

lc_lock_watch lc_watch_locks(uint64_t *note, lc_known_futexes *futexes, pid_t pid, pid_t tid, const lc_blocked *blocked,
                             int64_t time) {
    lc_lock_watch watch = {.pid = pid};
    follow_note(&watch, note, tid);
    uint64_t futex = blocked->arguments[0], wanted = watch.note.awaited;
    if (blocked->call != SYS_futex || !futex) return watch;
    uint64_t noted = wanted & ~(uint64_t)LC_LOCK_MODES;
    if (!(wanted & LC_LOCK_SPINS) && futex - noted >= FUTEX_BYTES) wanted = 0;
    if (may_await_mutex(blocked)) watch.state.owner = owner_of(&watch, futex);
    if (watch.state.owner) {
        watch.mutex = futex;
        watch.state.owned_from = watch.state.owned_until = time;
        if (!wanted) wanted = futex;
    }
    /* The memory of a lock may come to hold a condition variable, but then its thread is seen to wait for that. */
    if (wanted || !noted) watch.state.awaited = recall_or_remember(futexes, futex, wanted);
    return watch;
}

bool lc_watch_again(lc_lock_watch *watch, int64_t time) {
    /* A runtime's lock gets its name once somebody waits for it. */
    if (watch->state.count && watch->state.held[watch->state.count - 1] == LC_UNNAMED_LOCK)
        lc_list_held_locks(&watch->note, read_process, watch, &watch->state);
    if (!watch->mutex) return true;
    if (owner_of(watch, watch->mutex) != watch->state.owner) return false;
    watch->state.owned_until = time;
    return true;
}

void lc_watch_new_owner(lc_lock_watch *watch, int64_t time) {
    watch->state.owner = owner_of(watch, watch->mutex);
    watch->state.owned_from = watch->state.owned_until = time;
}

void lc_known_futexes_free(lc_known_futexes *futexes) {
    lc_map_free(&futexes->rows);
    LC_ARRAY_FREE(futexes->locks);
    *futexes = (lc_known_futexes){0};
}
