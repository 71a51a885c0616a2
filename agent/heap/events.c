#include "agent/heap/events.h"

#include <errno.h>

#include "agent/code/code.h"
#include "agent/features.h"
#include "agent/heap/blocks.h"
#include "agent/heap/heap.h"
#include "agent/heap/reporting.h"
#include "agent/heap/sampling.h"
#include "agent/sample/origins.h"
#include "agent/sample/sampler.h"
#include "agent/support/channel.h"
#include "agent/support/probe.h"
#include "agent/zones/zones.h"
#include "arch/arch.h"
#include "base/hash.h"

#include LC_ARCH_HEADER(atomics.h)

#define NO_RECORDING UINT32_MAX

/* What exact mode needs of the thread at every call. It holds for one recording. */
typedef struct {
    const lc_stack_cache *cache;
    lc_ledger *ledger;
    const _Atomic uint16_t *region;
    uint64_t life;
    uint32_t recording;
} fast_path_state;

static _Thread_local fast_path_state own = {.recording = NO_RECORDING};

static uint64_t life_of(const lc_agent_thread *thread) {
    return (uint64_t)thread->lives << 40;
}

/* All that one thread's sites depend on, but for the stack and the type. */
static inline uint64_t setting_from(uint64_t life, const _Atomic uint16_t *region) {
    return life ^ lc_zone_path ^ (uint64_t)lc_code_rules()->epoch << 16 ^
           atomic_load_explicit(region, memory_order_relaxed);
}

/* Where an allocation is counted. The row is 0 if it is not. */
typedef struct {
    lc_ledger *ledger;
    uint32_t row, site;
} account;

/* A thread that is not sampled has its allocations under the empty stack. */
static __attribute__((noinline)) account find_account(uint64_t type, lc_stack_cache_key cache_key) {
    int saved = errno;
    lc_agent_thread *thread = lc_thread_enter(NULL);
    lc_stack_trace trace = thread ? lc_stack_walk(thread, NULL) : (lc_stack_trace){0};
    uint64_t hash = type;
    if (thread) {
        uint64_t parts[] = {lc_hash_bytes(trace.frames, trace.count * sizeof *trace.frames), type,
                            setting_from(life_of(thread), lc_worker_origin(thread)), lc_task_origin()};
        hash = lc_hash_bytes(parts, sizeof parts);
    }
    account found = {.ledger = lc_own_ledger()};
    bool is_new = false;
    if ((type || !lc_is_runtime_overhead(trace.frames, trace.count)) && lc_ledger_lock(found.ledger)) {
        found.row = lc_ledger_row_of_hash(found.ledger, lc_hash_word(hash), type, &is_new);
        if (found.row) found.site = lc_ledger_site_in(found.ledger, found.row);
        lc_lock_release(&found.ledger->lock);
    }
    /* The root calls one function, so it needs no look. An interpreter changes lines under the same returns. */
    if (thread && found.row && cache_key.base && trace.complete && trace.count > 1 && !trace.is_interleaved)
        lc_stack_cache_keep(&lc_heap_thread_of(thread)->cache, cache_key, trace.frames, thread->stack_pointers,
                            trace.count - 1, found.row);
    if (thread && is_new) {
        if (lc_heap_sampling.is_exact) lc_channel_wait_for_room();
        lc_lane_flush();
        lc_send_site(thread, trace, found.site);
    }
    if (thread) lc_thread_leave(thread);
    errno = saved;
    return found;
}

uint32_t lc_allocation_site(uint64_t type) {
    if (!lc_heap_enter()) return 0;
    uint32_t site = find_account(type, (lc_stack_cache_key){0}).site;
    lc_is_in_heap_code = false;
    return site;
}

/* With a row of 0, the allocation must name its site. */
static inline void enter_in_ledger(const lc_allocation *allocation, lc_ledger *ledger, uint32_t row, bool is_exact) {
    if ((!row && !allocation->site) || !lc_ledger_lock(ledger)) return;
    double count = allocation->probability == 1 ? 1 : 1 / allocation->probability;
    uint64_t address = (uintptr_t)allocation->address;
    uint64_t bytes =
        allocation->probability == 1 ? allocation->size : (uint64_t)((double)allocation->size * count + 0.5);
    if (!row) row = lc_ledger_row_of_site(ledger, allocation->site);
    /* The ledger may have been emptied meanwhile. */
    if (row && row <= ledger->totals.row_count) {
        if (allocation->site) lc_ledger_set_type(ledger, row, allocation->type);
        lc_ledger_count(ledger, row, bytes, count);
        if (allocation->is_mapping)
            lc_ledger_map(ledger, row, address, bytes);
        else if (is_exact)
            lc_ledger_start_exact_block(ledger, row, address, bytes);
        else if (address)
            lc_ledger_start_block(ledger, row, address, bytes);
    }
    lc_ledger_unlock_after(ledger, bytes);
}

void lc_note_allocation(const lc_allocation *allocation) {
    if (!lc_heap_enter()) return;
    account found = allocation->site ? (account){.ledger = lc_own_ledger()}
                                     : find_account(allocation->type, (lc_stack_cache_key){0});
    enter_in_ledger(allocation, found.ledger, found.row, false);
    lc_is_in_heap_code = false;
}

static lc_stack_cache_key cache_key_at(const void *base, const void *caller) {
    return (lc_stack_cache_key){base, (uintptr_t)caller, setting_from(own.life, own.region)};
}

/* For a thread that has come in. */
static __attribute__((noinline, flatten)) void *note_block_in(void *block, size_t size, lc_ledger *ledger,
                                                              uint32_t row) {
    enter_in_ledger(&(lc_allocation){.address = block, .size = size, .probability = 1}, ledger, row, true);
    lc_is_in_heap_code = false;
    return block;
}

/* Likewise. */
static __attribute__((noinline, flatten)) void *note_block_among_threads(void *block, size_t size, uint32_t row) {
    lc_ledger *ledger = own.ledger;
    if (!lc_credit_covers(&ledger->credit, size) || LC_UNLIKELY(!lc_lock_try(&ledger->lock)))
        return note_block_in(block, size, ledger, row);
    bool is_noted = lc_ledger_count_on_credit(ledger, row, (uintptr_t)block, size);
    lc_lock_release(&ledger->lock);
    if (LC_UNLIKELY(!is_noted)) return note_block_in(block, size, ledger, row);
    lc_is_in_heap_code = false;
    return block;
}

static __attribute__((noinline)) void *note_block_slowly(void *block, size_t size, const void *caller,
                                                         const void *base) {
    if (lc_is_runtime_allocator_code(caller) || !lc_heap_enter()) return block;
    uint32_t recording = lc_heap_sampling.recording;
    lc_agent_thread *thread = lc_thread_self();
    account found = {.ledger = lc_own_ledger()};
    if (thread) {
        own = (fast_path_state){&lc_heap_thread_of(thread)->cache, found.ledger, lc_worker_origin(thread),
                                life_of(thread), recording};
        found.row = lc_stack_cache_find(own.cache, cache_key_at(base, caller));
    }
    if (!found.row) found = find_account(0, thread ? cache_key_at(base, caller) : (lc_stack_cache_key){0});
    return note_block_in(block, size, found.ledger, found.row);
}

__attribute__((flatten)) void *lc_note_exact_block(void *block, size_t size, void *const *return_address) {
    const void *caller = *return_address;
    if (own.recording != lc_heap_sampling.recording || LC_UNLIKELY(lc_is_in_heap_code) ||
        LC_UNLIKELY(size >= LC_NOTABLE_BYTES))
        return note_block_slowly(block, size, caller, return_address);
    lc_is_in_heap_code = true;
    uint32_t row = lc_stack_cache_find(own.cache, cache_key_at(return_address, caller));
    /* The next CPU sample sends the updates of quick counts. */
    if (LC_LIKELY(row) && !lc_is_only_thread()) return note_block_among_threads(block, size, row);
    if (LC_LIKELY(row) && LC_UNLIKELY(!lc_ledger_count_quickly(own.ledger, row, (uintptr_t)block, size)))
        return note_block_in(block, size, own.ledger, row);
    lc_is_in_heap_code = false;
    return LC_LIKELY(row) ? block : note_block_slowly(block, size, caller, return_address);
}

void lc_heap_end_thread(void) {
    own.recording = NO_RECORDING;
}

static __attribute__((noinline, flatten)) lc_site_entry end_in_ledger(const void *address) {
    lc_ledger *ledger = lc_ledger_open();
    if (!ledger) return (lc_site_entry){0};
    lc_site_entry block = lc_ledger_end_block(ledger, (uintptr_t)address);
    lc_ledger_close(ledger, block.bytes);
    return block;
}

lc_site_entry lc_note_free(const void *address) {
    if (!address) return (lc_site_entry){0};
    lc_site_entry block = lc_is_only_thread() ? (lc_site_entry){0} : lc_blocks_take_pending((uintptr_t)address);
    return block.key ? block : end_in_ledger(address);
}

bool lc_note_unmapping(const void *start, size_t size) {
    lc_ledger *ledger = lc_ledger_open();
    if (!ledger) return false;
    bool known = lc_ledger_unmap(ledger, (uintptr_t)start, size);
    lc_ledger_close(ledger, known ? size : 0);
    return known;
}

void lc_note_still_live(lc_site_entry block) {
    lc_ledger *ledger = lc_ledger_open();
    if (!ledger) return;
    uint32_t row = lc_ledger_row_of_site(ledger, block.site);
    if (row) lc_ledger_start_block(ledger, row, block.key, block.bytes);
    lc_ledger_close(ledger, block.bytes);
}
