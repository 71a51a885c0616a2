/* The shared cache of rules, with no lock. Signal-safe.

   A slot holds a rule, and that rule XORed with a key: a hash of the address and the epoch. Words from two different
   writes, or from an earlier epoch, do not give the key back (but for a 64-bit collision), and so read as a miss.
   An address may be in either slot of a pair. */
#ifndef LC_UNWIND_CACHE_H
#define LC_UNWIND_CACHE_H

#include "arch/arch.h"

#include LC_ARCH_HEADER(unwind_rule.h)

/* The cache as of one epoch. A walk keeps one view, so a rule from before an unloading is never filed after it. */
typedef struct {
    lc_rule_slot *slots;
    uint64_t mask, salt;
} lc_cache_view;

static inline lc_cache_view lc_cache_open(lc_rule_cache *cache) {
    uint64_t epoch = atomic_load_explicit(&cache->epoch, memory_order_acquire);
    return (lc_cache_view){cache->slots, cache->slot_count - 1, (epoch + 1) * 0xd6e8feb86659fd93U};
}

static inline uint64_t lc_cache_key(const lc_cache_view *view, uint64_t pc, bool interrupted) {
    return (pc ^ (interrupted ? ~view->salt : view->salt)) * 0x9e3779b97f4a7c15U;
}

static inline lc_rule_slot *lc_cache_slot(const lc_cache_view *view, uint64_t key, unsigned way) {
    return &view->slots[(key >> 40 ^ way) & view->mask];
}

static inline lc_rule lc_cache_find(const lc_cache_view *view, uint64_t key) {
    for (unsigned way = 0; way < 2; way++) {
        lc_rule_slot *slot = lc_cache_slot(view, key, way);
        lc_rule rule = atomic_load_explicit(&slot->rule, memory_order_relaxed);
        if ((atomic_load_explicit(&slot->check, memory_order_relaxed) ^ rule) == key) return rule;
    }
    return LC_RULE_NONE;
}

static inline lc_rule lc_cache_find_recent(const lc_cache_view *view, lc_recent_rules *recent, uint64_t key) {
    if (!recent) return lc_cache_find(view, key);
    unsigned at = key >> 56;
    if (recent->slots[at].key == key) return recent->slots[at].rule;
    lc_rule rule = lc_cache_find(view, key);
    if (rule) recent->slots[at].key = key, recent->slots[at].rule = rule;
    return rule;
}

static inline void lc_cache_write(lc_rule_slot *slot, uint64_t check, lc_rule rule) {
    atomic_store_explicit(&slot->rule, rule, memory_order_relaxed);
    atomic_store_explicit(&slot->check, check, memory_order_relaxed);
}

/* What was in the first slot moves to the second. */
static inline void lc_cache_keep(const lc_cache_view *view, uint64_t key, lc_rule rule) {
    lc_rule_slot *slot = lc_cache_slot(view, key, 0);
    lc_rule old = atomic_load_explicit(&slot->rule, memory_order_relaxed);
    if (old) lc_cache_write(lc_cache_slot(view, key, 1), atomic_load_explicit(&slot->check, memory_order_relaxed), old);
    lc_cache_write(slot, key ^ rule, rule);
}

#endif
