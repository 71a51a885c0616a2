#include "agent/zones/marks/marks.h"

#include <stdlib.h>
#include <string.h>

#include "agent/sample/sampler.h"
#include "agent/support/channel.h"
#include "agent/support/state.h"
#include "base/hash.h"

enum { BUCKETS = 1 << 12, DEEPEST = 1024 };

typedef struct interned {
    struct interned *next;
    uint64_t family;
    size_t length;
    const char *name;
    uint64_t object[];
} interned;

static interned *_Atomic buckets[BUCKETS];

void *lc_mark_intern(uint64_t family, const char *name, size_t length, size_t size,
                     void (*fill)(void *object, const char *name, uint64_t family)) {
    interned *_Atomic *bucket = &buckets[lc_hash_bytes(name, length) % BUCKETS];
    interned *added = NULL;
    for (interned *first = *bucket;;) {
        for (interned *each = first; each; each = each->next) {
            if (each->family != family || each->length != length || memcmp(each->name, name, length) != 0) continue;
            free(added);
            return each->object;
        }
        if (!added) {
            if (!(added = calloc(1, sizeof *added + size + length + 1))) return NULL;
            *added = (interned){NULL, family, length, memcpy((char *)added->object + size, name, length)};
            fill(added->object, added->name, family);
        }
        added->next = first;
        if (atomic_compare_exchange_strong(bucket, &first, added)) return added->object;
    }
}

void lc_mark_fill_text(void *object, const char *name, uint64_t family) {
    (void)family;
    *(const char **)object = name;
}

typedef struct {
    const void *domain;
    uint64_t kind;
    lc_zone zone;
} open_mark;

/* On the heap, since the agent's thread-local room is scarce when it is loaded late. */
typedef struct {
    size_t count, too_deep;
    open_mark items[DEEPEST];
} mark_stack;

static pthread_key_t stack_key;

static void make_key(void) {
    pthread_key_create(&stack_key, free);
}

static mark_stack *own_stack(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (lc_agent_current_state() == LC_ABSENT_OLD_LIBC) return NULL;
    pthread_once(&once, make_key);
    mark_stack *stack = pthread_getspecific(stack_key);
    if (!stack) pthread_setspecific(stack_key, stack = calloc(1, sizeof *stack));
    return stack;
}

static int depth_in(const mark_stack *stack, const void *domain) {
    size_t depth = stack->too_deep;
    for (size_t i = 0; i < stack->count; i++) depth += stack->items[i].domain == domain;
    return (int)depth;
}

int lc_mark_push(const void *domain, const lc_zone_description *description) {
    mark_stack *stack = own_stack();
    if (!stack) return -1;
    int depth = depth_in(stack, domain);
    if (stack->count == DEEPEST) {
        stack->too_deep++;
        lc_lane_count_lost();
        return depth;
    }
    uint64_t kind = lc_zone_kind_of(description);
    stack->items[stack->count++] = (open_mark){domain, kind, lc_zone_begin_known(kind)};
    return depth;
}

/* Zones of other domains that outlast this one are cut in two at its end. */
int lc_mark_pop(const void *domain) {
    mark_stack *stack = own_stack();
    if (!stack) return -1;
    if (stack->too_deep) {
        stack->too_deep--;
        return depth_in(stack, domain);
    }
    size_t after = stack->count;
    while (after && stack->items[after - 1].domain != domain) after--;
    if (!after) {
        lc_range_end(0);
        return -1;
    }
    for (size_t i = stack->count; i >= after; i--) lc_zone_end(stack->items[i - 1].zone);
    for (size_t i = after; i < stack->count; i++) {
        open_mark *moved = &stack->items[i - 1];
        *moved = stack->items[i];
        moved->zone = lc_zone_handle_is_current(moved->kind) ? lc_zone_begin_known(moved->kind) : 0;
    }
    stack->count--;
    return depth_in(stack, domain);
}

void lc_mark_name_thread(const char *name) {
    lc_agent_thread *thread = name ? lc_thread_enter(NULL) : NULL;
    if (!thread) return;
    lc_wire_thread *record =
        lc_announce_thread(thread) ? lc_channel_reserve(LC_WIRE_THREAD, sizeof *record, thread->tid) : NULL;
    if (record) {
        *record = (lc_wire_thread){record->head, thread->own.serial, thread->tid, ""};
        memcpy(record->name, name, strnlen(name, sizeof record->name - 1));
        lc_channel_send(record);
    }
    lc_thread_leave(thread);
}
