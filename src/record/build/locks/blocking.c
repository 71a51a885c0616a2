#include "record/build/locks/blocking.h"

#include <math.h>

#include "base/hash.h"
#include "os/clock.h"
#include "query/filter/mine.h"
#include "record/build/locks/contention.h"
#include "runtimes/record.h"

#define LATEST_REPORT (1500 * LC_MILLISECOND)
#define KEPT_TIME (5 * LC_SECOND)
/* The recorder looks at two threads within about this time. */
#define ONE_LOOK (100 * LC_MICROSECOND)

enum { PERIODS_IN_A_SLICE = 2, NEARBY = 8, MOST_SLICES = 512, MOST_SHARES = 32, ANSWERS = 1 << 19 };

/* Who took a sample. */
typedef struct {
    lc_thread_id thread;
    uint64_t task;
} actor;

typedef struct {
    uint64_t key; /* of the lock; or of the thread, where its locks are not known */
    lc_sample sample;
    int64_t length;
    actor by;
    uint64_t ticket; /* for the question about its zones, or 0 */
    bool is_shared, is_wait;
} hold;

typedef struct {
    uint64_t key, unnamed_key; /* the second is for a runtime's lock, which its holder may not have known by name */
    int64_t end, length;
    actor by;
    lc_context_id context;
    lc_frame_id line; /* the innermost of the user's, or 0 */
    lc_thread_id owner;
    int64_t owned_from, owned_until;
    bool is_shared, is_asleep, is_unwatched;
} lock_wait;

/* A piece of a hold that is short enough to count as one moment. */
typedef struct {
    uint64_t key;
    int64_t time;
    double length, blame;
    const hold *of;
} slice;

typedef LC_ARRAY(slice) slices;

struct lc_blocking {
    lc_profile *profile;
    lc_samples *samples;
    lc_metric_id metric;
    int64_t slice_length, latest;
    LC_ARRAY(hold) holds;
    LC_ARRAY(lock_wait) waits;
    lc_map lines, lock_kinds; /* by stack, each plus one */
    lc_map memories;          /* by a waiting line: an index, plus one */
    LC_ARRAY(struct line_memory {
        uint64_t key;
        lc_sample holder;
    })
    remembered; /* its last lock, and last holder */
    lc_contention contention;
    lc_zone_builder *zones; /* or NULL */
    lc_context_id *answers; /* by ticket; 0 until it is known */
    uint64_t last_ticket, turn;
};

lc_blocking *lc_blocking_new(lc_profile *profile, lc_samples *samples, int64_t period) {
    lc_blocking *blocking = lc_alloc(1, sizeof *blocking);
    *blocking = (lc_blocking){profile, samples, .slice_length = PERIODS_IN_A_SLICE * period};
    lc_profile_add_metric(profile, "blocking", "ns", &blocking->metric);
    return blocking;
}

void lc_blocking_follow_zones(lc_blocking *blocking, lc_zone_builder *zones) {
    blocking->zones = zones;
    blocking->answers = lc_alloc(ANSWERS, sizeof *blocking->answers);
}

void lc_blocking_free(lc_blocking *blocking) {
    if (!blocking) return;
    LC_ARRAY_FREE(blocking->holds);
    LC_ARRAY_FREE(blocking->waits);
    LC_ARRAY_FREE(blocking->remembered);
    lc_map_free(&blocking->lines);
    lc_map_free(&blocking->lock_kinds);
    lc_map_free(&blocking->memories);
    lc_contention_free(&blocking->contention);
    free(blocking->answers);
    free(blocking);
}

static uint64_t key_of_lock(const lc_blocking *blocking, lc_thread_id thread, uint64_t lock) {
    return lc_hash_word(lock & ~(uint64_t)LC_LOCK_MODES) + blocking->profile->threads.items[thread].process;
}

static uint64_t key_of_thread(lc_thread_id thread) {
    return lc_hash_word(~(uint64_t)thread);
}

static lc_frame_id line_of(lc_blocking *blocking, lc_stack_id stack) {
    const lc_profile *profile = blocking->profile;
    if (!stack) return 0;
    uint32_t *known = lc_map_at(&blocking->lines, stack);
    if (*known) return *known - 1;
    while (stack && !lc_frame_is_mine(profile, profile->stacks.items[stack].frame))
        stack = profile->stacks.items[stack].parent;
    *known = profile->stacks.items[stack].frame + 1;
    return *known - 1;
}

static lc_lock_kind lock_kind_of(lc_blocking *blocking, lc_stack_id stack) {
    if (!stack) return LC_NO_LOCK;
    uint32_t *known = lc_map_at(&blocking->lock_kinds, stack);
    if (*known) return *known - 1;
    lc_lock_kind kind = LC_NO_LOCK;
    LC_FOR_RUNTIMES_WITH (id, lc_recorder_of, awaited_lock)
        if (!kind) kind = lc_recorder_of[id]->awaited_lock(blocking->profile, stack);
    *known = kind + 1;
    return kind;
}

static struct line_memory *memory_of(lc_blocking *blocking, lc_frame_id line) {
    uint32_t *row = lc_map_at(&blocking->memories, (uint64_t)line + 1);
    if (!*row) {
        LC_PUSH(blocking->remembered, (struct line_memory){0});
        *row = (uint32_t)blocking->remembered.count;
    }
    return &blocking->remembered.items[*row - 1];
}

static void add_wait(lc_blocking *blocking, const lc_lock_sample *from, actor by) {
    uint64_t lock = from->locks.awaited;
    lc_lock_kind kind = from->has_task_locks ? lock_kind_of(blocking, from->sample.stack) : LC_NO_LOCK;
    if (!lock && !kind) return;
    lock_wait wait = {.key = key_of_lock(blocking, by.thread, lock ? lock : LC_UNNAMED_LOCK),
                      .unnamed_key = kind ? key_of_lock(blocking, by.thread, LC_UNNAMED_LOCK) : 0,
                      .end = from->sample.time,
                      .length = from->length,
                      .by = by,
                      .context = from->sample.context,
                      .line = line_of(blocking, from->sample.stack),
                      .owner = from->owner,
                      .owned_from = from->locks.owned_from,
                      .owned_until = from->locks.owned_until,
                      .is_shared = lock & LC_LOCK_SHARED,
                      .is_asleep = from->is_wait,
                      .is_unwatched = from->is_unwatched};
    if (kind == LC_QUEUED_LOCK) {
        /* Such a lock is known only once its waiter has queued, and the line is likely to want the same one again. */
        struct line_memory *memory = memory_of(blocking, wait.line);
        if (lock) memory->key = wait.key;
        if (memory->key) wait.key = memory->key;
    }
    LC_PUSH(blocking->waits, wait);
}

static uint64_t ask_for_zones(lc_blocking *blocking, const lc_lock_sample *from) {
    if (!blocking->zones) return 0;
    lc_held_sample question = {.sample.context = from->sample.context,
                               .moment = from->sample.time - (from->is_wait ? from->length / 2 : 0),
                               .answer = &blocking->answers[++blocking->last_ticket % ANSWERS]};
    *question.answer = 0;
    lc_zone_builder_add_sample(blocking->zones, &question, from->task);
    return blocking->last_ticket;
}

void lc_blocking_add(lc_blocking *blocking, const lc_lock_sample *from) {
    actor by = {blocking->profile->contexts.items[from->sample.context].thread, from->task};
    blocking->latest = LC_MAX(blocking->latest, from->sample.time);
    add_wait(blocking, from, by);
    if (!from->is_unwatched && !from->locks.count) return;
    hold held = {key_of_thread(by.thread), from->sample, from->length, by, ask_for_zones(blocking, from),
                 .is_wait = from->is_wait};
    if (from->is_unwatched) LC_PUSH(blocking->holds, held);
    for (uint32_t i = 0; i < from->locks.count; i++) {
        uint64_t lock = from->locks.held[i];
        /* A recursive mutex is listed each time it is taken. */
        bool is_repeated = false;
        for (uint32_t earlier = 0; earlier < i; earlier++) is_repeated |= from->locks.held[earlier] == lock;
        held.key = key_of_lock(blocking, by.thread, lock);
        held.is_shared = lock & LC_LOCK_SHARED;
        if (!is_repeated) LC_PUSH(blocking->holds, held);
    }
}

static int by_key_and_time(const void *a, const void *b) {
    const slice *x = a, *y = b;
    if (x->key != y->key) return x->key < y->key ? -1 : 1;
    return (x->time > y->time) - (x->time < y->time);
}

/* Of the holds that those waits may be charged to, in order. */
static slices slice_holds(const lc_blocking *blocking, int64_t due_until) {
    lc_map wanted = {0};
    for (const lock_wait *wait = blocking->waits.items; wait < blocking->waits.items + blocking->waits.count; wait++) {
        if (wait->end > due_until) continue;
        *lc_map_at(&wanted, wait->key) = 1;
        if (wait->unnamed_key) *lc_map_at(&wanted, wait->unnamed_key) = 1;
        if (wait->owner) *lc_map_at(&wanted, key_of_thread(wait->owner)) = 1;
    }
    slices all = {0};
    for (size_t i = 0; i < blocking->holds.count; i++) {
        const hold *each = &blocking->holds.items[i];
        if (!lc_map_get(&wanted, each->key)) continue;
        int64_t count = LC_MIN(LC_MAX(each->length / blocking->slice_length, 1), MOST_SLICES);
        /* Running code is also charged for queueing, which may have come before its thread let go of the lock. */
        if (!each->is_wait && each->key == key_of_thread(each->by.thread)) count = 1;
        for (int64_t piece = 0; piece < count; piece++)
            LC_PUSH(all, (slice){each->key, each->sample.time - piece * (each->length / count),
                                 (double)each->length / (double)count, 0, each});
    }
    if (all.count) qsort(all.items, all.count, sizeof *all.items, by_key_and_time);
    lc_map_free(&wanted);
    return all;
}

/* The first that is not before this key and time. */
static size_t position_of(const slices *all, uint64_t key, int64_t time) {
    size_t low = 0, high = all->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (by_key_and_time(&all->items[middle], &(slice){.key = key, .time = time}) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* A thread does not wait for itself, nor a reader for a reader. */
static bool can_block(const hold *held, const lock_wait *wait) {
    bool is_own = held->by.task && wait->by.task ? held->by.task == wait->by.task : held->by.thread == wait->by.thread;
    return !is_own && !(held->is_shared && wait->is_shared);
}

typedef struct {
    uint64_t key;
    int64_t from, to;
    bool only_waits;
} search;

/* Shares the wait among the slices that the search finds, or among an even choice of them. False if there are none. */
static bool charge_to(lc_blocking *blocking, slices *all, const lock_wait *wait, search where) {
    size_t first = position_of(all, where.key, where.from), past = position_of(all, where.key, where.to + 1);
    if (first >= past) return false;
    size_t stride = (past - first + MOST_SHARES - 1) / MOST_SHARES, count = 0;
    slice *chosen[MOST_SHARES];
    double whole = 0;
    for (size_t i = first + lc_hash_word(++blocking->turn) % stride; i < past; i += stride) {
        slice *each = &all->items[i];
        if (!can_block(each->of, wait) || (where.only_waits && !each->of->is_wait)) continue;
        chosen[count++] = each;
        whole += each->length;
    }
    for (size_t i = 0; i < count; i++) {
        double share = (double)wait->length * chosen[i]->length / whole;
        chosen[i]->blame += share;
        lc_contention_add(&blocking->contention, blocking->profile, wait->line,
                          line_of(blocking, chosen[i]->of->sample.stack), share);
    }
    if (count && wait->line) memory_of(blocking, wait->line)->holder = chosen[blocking->turn % count]->of->sample;
    return count;
}

/* The owner may have let go between two looks, so its running code counts only if both looks found it there. */
static bool charge_to_owner(lc_blocking *blocking, slices *all, const lock_wait *wait) {
    uint64_t key = key_of_thread(wait->owner);
    int64_t until = wait->owned_until;
    for (int64_t back = wait->length; wait->owned_from < until; back *= 2) {
        if (charge_to(blocking, all, wait, (search){key, LC_MAX(until - back, wait->owned_from), until, false}))
            return true;
        if (until - back <= wait->owned_from) break;
    }
    return charge_to(blocking, all, wait, (search){key, until - ONE_LOOK, until + ONE_LOOK, true});
}

static void add_row(lc_blocking *blocking, lc_sample sample, int64_t time, double blame) {
    sample.time = LC_MAX(time, 0) / LC_MICROSECOND * LC_MICROSECOND;
    sample.count = 1;
    lc_samples_add(blocking->samples, sample, &(lc_weight){blocking->metric, ceil(blame)}, 1);
}

/* One line may wait for many locks, such as those of a table's rows, each too rarely held to have a sample. */
static void charge_without_sample(lc_blocking *blocking, const lock_wait *wait) {
    lc_profile *profile = blocking->profile;
    lc_sample holder = wait->line && !wait->is_unwatched ? memory_of(blocking, wait->line)->holder : (lc_sample){0};
    if (!holder.stack) {
        lc_function unknown = {.name = lc_profile_intern(profile, "[unknown holder]")};
        lc_frame frame = {.function = lc_profile_add_function(profile, unknown)};
        holder = (lc_sample){.stack = lc_profile_add_stack(profile, 0, lc_profile_add_frame(profile, frame)),
                             .context = wait->context};
    }
    lc_contention_add(&blocking->contention, profile, wait->line, line_of(blocking, holder.stack),
                      (double)wait->length);
    add_row(blocking, holder, wait->end, (double)wait->length);
}

/* Searches ever further around the wait's middle, from `reach` up to `limit`. */
static bool charge_nearby(lc_blocking *blocking, slices *all, const lock_wait *wait, uint64_t key, int64_t reach,
                          int64_t limit) {
    for (int64_t middle = wait->end - wait->length / 2; reach <= limit; reach *= 2)
        if (charge_to(blocking, all, wait, (search){key, middle - reach, middle + reach, false})) return true;
    return false;
}

static void charge(lc_blocking *blocking, slices *all, const lock_wait *wait) {
    int64_t reach = LC_MAX(wait->length / 2, blocking->slice_length), near = NEARBY * reach;
    if (charge_nearby(blocking, all, wait, wait->key, reach, reach) ||
        (wait->owner && charge_to_owner(blocking, all, wait)) ||
        charge_nearby(blocking, all, wait, wait->key, 2 * reach, near))
        return;
    /* Running code with no holder about is only taking a lock that is free. */
    if (wait->unnamed_key && wait->is_asleep && charge_nearby(blocking, all, wait, wait->unnamed_key, reach, reach))
        return;
    if (wait->is_asleep && !charge_nearby(blocking, all, wait, wait->key, 2 * near, KEPT_TIME))
        charge_without_sample(blocking, wait);
}

/* The first piece of a wait is sent after one look. The next piece shows for how long the same owner stayed. */
static void extend_first_pieces(lc_blocking *blocking) {
    lc_map later = {0};
    for (size_t i = blocking->waits.count; i-- > 0;) {
        lock_wait *wait = &blocking->waits.items[i];
        if (!wait->owner) continue;
        uint32_t *next = lc_map_at(&later, key_of_thread(wait->by.thread) + (uint64_t)wait->owned_from);
        if (*next && wait->owned_until == wait->owned_from)
            wait->owned_until = blocking->waits.items[*next - 1].owned_until;
        *next = (uint32_t)i + 1;
    }
    lc_map_free(&later);
}

static void add_blamed_slices(lc_blocking *blocking, const slices *all) {
    for (size_t i = 0; i < all->count; i++) {
        const slice *each = &all->items[i];
        if (each->blame <= 0) continue;
        lc_sample sample = each->of->sample;
        uint64_t ticket = each->of->ticket;
        if (ticket && blocking->last_ticket - ticket < ANSWERS && blocking->answers[ticket % ANSWERS])
            sample.context = blocking->answers[ticket % ANSWERS];
        add_row(blocking, sample, each->time, each->blame);
    }
}

void lc_blocking_settle(lc_blocking *blocking, bool all) {
    int64_t due_until = all ? INT64_MAX : blocking->latest - LATEST_REPORT;
    extend_first_pieces(blocking);
    slices sliced = blocking->waits.count ? slice_holds(blocking, due_until) : (slices){0};
    size_t kept = 0;
    for (size_t i = 0; i < blocking->waits.count; i++) {
        lock_wait wait = blocking->waits.items[i];
        if (wait.end > due_until)
            blocking->waits.items[kept++] = wait;
        else
            charge(blocking, &sliced, &wait);
    }
    blocking->waits.count = kept;
    add_blamed_slices(blocking, &sliced);
    LC_ARRAY_FREE(sliced);
    kept = 0;
    for (size_t i = 0; i < blocking->holds.count; i++)
        if (blocking->holds.items[i].sample.time >= blocking->latest - KEPT_TIME)
            blocking->holds.items[kept++] = blocking->holds.items[i];
    blocking->holds.count = kept;
    if (all) lc_add_contention_findings(&blocking->contention, blocking->profile, blocking->latest);
}
