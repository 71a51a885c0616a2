#include "record/outside/walk/walker.h"

#include <errno.h>
#include <string.h>

#include "arch/arch.h"
#include "base/hash.h"
#include "base/map.h"
#include "base/strings.h"
#include "os/clock.h"
#include "os/file.h"
#include "os/process_memory.h"
#include "record/outside/walk/mapped_code.h"
#include "runtimes/walk.h"
#include "unwind/memory.h"

/* Nothing says when a mapping is replaced, so the list is read again this often, unless that would take more than a
   small share of the time. An address that no mapping holds has it read sooner. */
#define MAPPINGS_INTERVAL (20 * LC_MILLISECOND)
enum { USUAL_COST_RATIO = 100, URGENT_COST_RATIO = 4 };

enum {
    RULE_SLOTS = 1 << 13,
    FIRST_STACK_READ = 8 << 10,
    LARGEST_STACK_READ = 256 << 10,
    GENERATED_TEXT_REACH = 8 << 10,
};

/* The kernel gives each exec 16 random bytes, on the stack. */
typedef struct {
    uint64_t address, bytes[2];
} exec_mark;

struct lc_walker {
    lc_unwind_target target;
    pid_t pid;
    lc_feed *feed;
    exec_mark mark;

    LC_ARRAY(lc_mapped_code) code; /* lowest address first */
    int64_t mappings_read_at, mappings_cost;
    lc_interleaving interleaving;       /* it knows the agent and a runtime once a stack has run through their code */
    const lc_memory_window *stack_copy; /* of the walk under way, or NULL */
    lc_map announced_places;
    lc_rule_cache rules;
    size_t stack_read_size; /* 0 in a walk over a copy */

    lc_rule_slot rule_slots[RULE_SLOTS];
    uint8_t generated_text[2 * GENERATED_TEXT_REACH];
    uint8_t stack[LARGEST_STACK_READ];
    uint64_t frames[LC_MAX_FRAMES], stack_pointers[LC_MAX_FRAMES];
};

#define OBSERVER(name) [LC_RUNTIME_##name] = &lc_##name##_observer,
static const lc_runtime_observer *const observers[LC_RUNTIME_COUNT] = {LC_EACH_RUNTIME_WALK(OBSERVER)};

static bool read_mark(pid_t pid, exec_mark *mark) {
    Elf64_auxv_t entries[64];
    ssize_t length = lc_read_start((char *)entries, sizeof entries, "/proc/%d/auxv", pid);
    if (length >= 0 || errno == ENOENT) errno = ESRCH;
    if (errno == EACCES) errno = EPERM;
    for (ssize_t i = 0; i < length / (ssize_t)sizeof *entries; i++) {
        if (entries[i].a_type != AT_RANDOM) continue;
        mark->address = entries[i].a_un.a_val;
        return lc_read_memory(pid, mark->address, mark->bytes, sizeof mark->bytes);
    }
    return false;
}

static void forget_code(lc_walker *walker) {
    for (size_t i = 0; i < walker->code.count; i++) lc_mapped_code_free(&walker->code.items[i]);
    LC_ARRAY_FREE(walker->code);
    lc_rule_cache_forget(&walker->rules);
    walker->mappings_read_at = 0;
    walker->interleaving.agent_size = 0;
    for (size_t i = 0; i < LC_RUNTIME_COUNT; i++) {
        if (observers[i] && walker->interleaving.states[i]) observers[i]->close(walker->interleaving.states[i]);
        walker->interleaving.states[i] = NULL;
    }
    lc_map_free(&walker->announced_places);
}

bool lc_walker_follow_exec(lc_walker *walker) {
    exec_mark now = walker->mark;
    if (lc_read_memory(walker->pid, now.address, now.bytes, sizeof now.bytes)
            ? memcmp(&now, &walker->mark, sizeof now) == 0
            : errno != EFAULT)
        return false;
    if (!read_mark(walker->pid, &now)) return false;
    walker->mark = now;
    forget_code(walker);
    lc_feed_begin_image(walker->feed, now.address);
    return true;
}

/* Generated code keeps its meaning when its mapping grows. */
static bool is_same_code(const lc_mapping *old, const lc_mapping *now) {
    if (!old->inode && !now->inode && !old->path[0] && !now->path[0]) return now->start <= old->start;
    return old->start == now->start && old->inode == now->inode && old->offset == now->offset;
}

static void replace_mappings(lc_walker *walker, const lc_maps *maps) {
    lc_mapped_code *all_old = walker->code.items;
    size_t old_count = walker->code.count, next = 0;
    memset(&walker->code, 0, sizeof walker->code);
    bool lost_some = false;
    for (size_t i = 0; i <= maps->mappings.count; i++) {
        const lc_mapping *now = i < maps->mappings.count ? &maps->mappings.items[i] : NULL;
        if (now && !now->executable) continue;
        lc_mapped_code kept = {0};
        for (; next < old_count && (!now || all_old[next].mapping.start < now->end); next++) {
            lc_mapped_code *old = &all_old[next];
            bool same = now && old->mapping.end > now->start && is_same_code(&old->mapping, now);
            lost_some |= !same && old->loaded;
            if (same && !kept.mapping.path)
                kept = *old;
            else
                lc_mapped_code_free(old);
        }
        if (!now) break;
        const char *path = kept.mapping.path ? kept.mapping.path : lc_format("%s", now->path);
        kept.mapping = *now;
        kept.mapping.path = path;
        LC_PUSH(walker->code, kept);
    }
    free(all_old);
    if (lost_some) lc_rule_cache_forget(&walker->rules);
}

void lc_walker_read_mappings(lc_walker *walker) {
    int64_t start = lc_clock_read(CLOCK_THREAD_CPUTIME_ID);
    lc_maps maps = {0};
    lc_error error;
    if (lc_maps_read(walker->pid, &maps, &error) && maps.mappings.count) replace_mappings(walker, &maps);
    lc_maps_free(&maps);
    walker->mappings_cost = lc_clock_read(CLOCK_THREAD_CPUTIME_ID) - start;
    walker->mappings_read_at = lc_now();
}

static lc_mapped_code *mapped_at(const lc_walker *walker, uint64_t address) {
    for (size_t i = 0; i < walker->code.count; i++)
        if (address < walker->code.items[i].mapping.end)
            return address >= walker->code.items[i].mapping.start ? &walker->code.items[i] : NULL;
    return NULL;
}

/* The recorder asks a runtime for the names of generated code only once it has heard of its library. */
static void announce_runtimes(lc_walker *walker) {
    for (size_t i = 0; i < walker->code.count; i++) {
        lc_mapped_code *each = &walker->code.items[i];
        if (!each->loaded && lc_runtime_claiming(each->mapping.path) != LC_RUNTIME_COUNT)
            lc_mapped_code_load(each, walker->pid, walker->feed);
    }
}

/* Read anew each time, since a compiler goes on filling the pages. */
static lc_unwind_code generated_code(lc_walker *walker, const lc_mapping *mapping, uint64_t address) {
    uint64_t start = address - LC_MIN(address - mapping->start, (uint64_t)GENERATED_TEXT_REACH);
    size_t size = LC_MIN(mapping->end - start, sizeof walker->generated_text);
    size = lc_read_some_memory(walker->pid, start, walker->generated_text, size);
    return (lc_unwind_code){mapping->start, mapping->end, .text = {start, start + size, walker->generated_text}};
}

static void observe_if_claimed(lc_walker *walker, const lc_mapping *mapping) {
    lc_runtime_id runtime = lc_runtime_claiming(mapping->path);
    if (runtime == LC_RUNTIME_COUNT || !observers[runtime]) return;
    void **state = &walker->interleaving.states[runtime];
    if (!*state) *state = observers[runtime]->open(walker->pid);
    observers[runtime]->set_code(*state, mapping->start, mapping->end);
}

static bool find_code(lc_unwind_target *target, uint64_t address, lc_unwind_code *code) {
    lc_walker *walker = (lc_walker *)target;
    lc_mapped_code *mapped = mapped_at(walker, address);
    if (!mapped && lc_now() - walker->mappings_read_at > URGENT_COST_RATIO * walker->mappings_cost) {
        lc_walker_read_mappings(walker);
        mapped = mapped_at(walker, address);
    }
    if (!mapped) return false;
    if (!mapped->loaded) {
        lc_mapped_code_load(mapped, walker->pid, walker->feed);
        if (!mapped->elf) announce_runtimes(walker);
        if (lc_starts_with(lc_base_name(mapped->mapping.path), "liblinecost-agent")) {
            walker->interleaving.agent_start = mapped->mapping.start;
            walker->interleaving.agent_size = mapped->mapping.end - mapped->mapping.start;
        }
    }
    observe_if_claimed(walker, &mapped->mapping);
    *code = mapped->elf ? mapped->code : generated_code(walker, &mapped->mapping, address);
    return address >= code->start && address < code->end;
}

/* Most stacks fit in the first piece. Each later one is larger, so a deep stack takes few calls too. */
static bool reach(lc_unwind_target *target, uint64_t address) {
    lc_walker *walker = (lc_walker *)target;
    if (!walker->stack_read_size) return false;
    uint64_t start = address - LC_RED_ZONE_BYTES;
    size_t size = lc_read_some_memory(walker->pid, start, walker->stack, walker->stack_read_size);
    if (!size) {
        start = lc_page_of(address);
        size = lc_read_some_memory(walker->pid, start, walker->stack, walker->stack_read_size);
    }
    if (!size) return false;
    target->stack = (lc_memory_window){start, start + size, walker->stack};
    walker->stack_read_size = LC_MIN(4 * walker->stack_read_size, sizeof walker->stack);
    return true;
}

static lc_walker *walker_of(lc_interleaving *in) {
    return (lc_walker *)((char *)in - offsetof(lc_walker, interleaving));
}

/* The copy of the stack comes first, since the thread may have moved on. */
static bool read_memory(lc_interleaving *in, uint64_t address, void *bytes, size_t size) {
    const lc_walker *walker = walker_of(in);
    const lc_memory_window *copy = walker->stack_copy;
    if (!copy || address < copy->start || address > copy->end) return lc_read_memory(walker->pid, address, bytes, size);
    if (size > copy->end - address) return false;
    memcpy(bytes, lc_window_at(copy, address), size);
    return true;
}

static uint64_t announce_place(lc_interleaving *in, lc_runtime_id runtime, const lc_place *place) {
    lc_walker *walker = walker_of(in);
    const char *file = place->file ? (const char *)(uintptr_t)place->file : ""; /* NOLINT(performance-no-int-to-ptr) */
    uint64_t parts[] = {runtime,
                        place->outer,
                        place->owner,
                        place->identity,
                        place->kind,
                        place->line,
                        lc_hash_bytes(file, strlen(file))};
    lc_wire_place record = {.address = lc_hash_bytes(parts, sizeof parts) | LC_PLACE_BIT,
                            .outer = place->outer,
                            .owner = place->owner,
                            .runtime = runtime,
                            .kind = (uint16_t)place->kind,
                            .line = place->line};
    uint32_t *is_announced = lc_map_at(&walker->announced_places, record.address);
    if (!*is_announced) *is_announced = lc_feed_place(walker->feed, &record, file);
    return *is_announced ? record.address : 0;
}

lc_stack_trace lc_walker_walk(lc_walker *walker, const lc_registers *registers, const lc_memory_window *copy) {
    lc_walker_follow_exec(walker);
    if (lc_now() - walker->mappings_read_at > LC_MAX(MAPPINGS_INTERVAL, USUAL_COST_RATIO * walker->mappings_cost))
        lc_walker_read_mappings(walker);
    walker->target.stack = copy ? *copy : (lc_memory_window){0};
    walker->stack_read_size = copy ? 0 : FIRST_STACK_READ;
    lc_unwind_result result = lc_unwind(&walker->target, registers, walker->frames, LC_MAX_FRAMES);
    lc_interleaving *in = &walker->interleaving;
    walker->stack_copy = copy;
    in->count = result.count;
    in->is_cut = false;
    lc_interleave(in);
    return (lc_stack_trace){in->frames, in->count, result.complete && !in->is_cut,
                            .leaf_flags = lc_leaf_flags(registers, in->frames, in->count)};
}

lc_walker *lc_walker_open(lc_session *session, pid_t pid, lc_error *error) {
    exec_mark mark;
    if (!read_mark(pid, &mark)) {
        int cause = errno == EFAULT ? ESRCH : errno;
        lc_explain_unreadable_process(pid, cause, error);
        errno = cause;
        return NULL;
    }
    lc_walker *walker = lc_alloc(1, sizeof *walker);
    walker->rules = (lc_rule_cache){.slots = walker->rule_slots, .slot_count = RULE_SLOTS};
    walker->target = (lc_unwind_target){.cache = &walker->rules, .reach = reach, .find_code = find_code};
    walker->target.stack_pointers = walker->stack_pointers;
    walker->pid = pid;
    walker->mark = mark;
    walker->feed = lc_feed_new(session, pid);
    walker->interleaving = (lc_interleaving){.frames = walker->frames,
                                             .stack_pointers = walker->stack_pointers,
                                             .capacity = LC_MAX_FRAMES,
                                             .read = read_memory,
                                             .announce = announce_place};
    lc_feed_begin_image(walker->feed, mark.address);
    return walker;
}

void lc_walker_close(lc_walker *walker) {
    forget_code(walker);
    lc_feed_free(walker->feed);
    free(walker);
}

lc_feed *lc_walker_feed(lc_walker *walker) {
    return walker->feed;
}
