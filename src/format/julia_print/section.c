#include "format/julia_print/section.h"

#include <math.h>

#include "query/calls/edges.h"
#include "runtimes/rules.h"

typedef struct {
    lc_profile *profile;
    const lc_julia_section *section;
    double counted, idle; /* so far */
} section_reader;

static void add_samples(section_reader *reader, lc_stack_id stack, double value) {
    if (value <= 0) return;
    reader->counted += value;
    bool are_bytes = reader->section->profiler == LC_JULIA_ALLOCATIONS;
    lc_sample sample = {.stack = stack, .context = reader->section->context};
    sample.count = are_bytes ? 1 : (uint32_t)fmin(value, UINT32_MAX);
    const lc_weight weights[] = {{0, value}, {1, value}};
    lc_samples_add(&reader->profile->samples, sample, weights, reader->profile->metrics.count);
}

static lc_frame_id stand_in(lc_profile *profile, const char *name) {
    return lc_import_frame(profile, (lc_import_place){.name = lc_text_of(name), .module = lc_text_of(name)});
}

static void add_idle_samples(section_reader *reader, lc_stack_id stack, double count) {
    if (count <= 0) return;
    reader->idle += count;
    add_samples(reader, lc_profile_add_stack(reader->profile, stack, stand_in(reader->profile, LC_IDLE_FRAME)), count);
}

/* A narrow terminal cuts the end off a name, and the start off a path. */
static bool may_be(const section_reader *reader, lc_frame_id frame, const char *function, const char *file) {
    const lc_profile *profile = reader->profile;
    lc_text name = lc_text_of(lc_profile_text(profile, lc_frame_function(profile, frame)->name));
    lc_text whole = lc_text_of(function);
    if (lc_drop_suffix(&name, "…") || lc_drop_suffix(&name, "...")) whole.length = LC_MIN(whole.length, name.length);
    lc_text base = lc_text_of(lc_base_name(lc_profile_text(profile, profile->frames.items[frame].file)));
    bool is_cut = lc_take_prefix(&base, "…") && base.length >= strlen("sk.jl");
    return reader->section->profiler == LC_JULIA_THREADS && name.length && lc_text_equals(name, whole) &&
           (is_cut ? lc_ends_with(file, base.text) : lc_text_is(base, file));
}

/* A thread that has no task to run stays in `poptask`. */
static bool is_idling(const section_reader *reader, lc_frame_id frame) {
    return may_be(reader, frame, "poptask", "task.jl");
}

/* Where `maxdepth` hides `poptask`, the tree ends in a caller of it. */
static bool leads_to_idling(const section_reader *reader, lc_frame_id frame) {
    return may_be(reader, frame, "wait", "task.jl") || may_be(reader, frame, "wait_forever", "task.jl") ||
           may_be(reader, frame, "task_done_hook", "task.jl") ||
           may_be(reader, frame, "profile_printing_listener", "Base.jl");
}

static bool is_collector_thread(const section_reader *reader, lc_frame_id frame) {
    return may_be(reader, frame, "jl_parallel_gc_threadfun", "gc-stock.c") ||
           may_be(reader, frame, "jl_concurrent_gc_threadfun", "gc-stock.c") ||
           may_be(reader, frame, "jl_gc_mark_threadfun", "partr.c") ||
           may_be(reader, frame, "jl_gc_sweep_threadfun", "partr.c");
}

/* With C=true, that is where a waiting thread's samples end. */
static bool is_in_libc(const section_reader *reader, lc_frame_id frame) {
    const char *binary = lc_profile_text(reader->profile, lc_frame_function(reader->profile, frame)->binary);
    return strstr(binary, "libc.so") || strstr(binary, "libpthread") || strstr(binary, "libsystem_");
}

typedef struct {
    lc_stack_id stack;
    size_t root;     /* the row at the top of its branch */
    double children; /* their counts */
    double self;
    bool under_scheduler, under_collector; /* or that frame itself */
} tree_node;

/* The caller frees the nodes, which are by row. */
static tree_node *link_rows(const section_reader *reader) {
    const lc_julia_section_row *rows = reader->section->rows.items;
    tree_node *nodes = lc_alloc(reader->section->rows.count + 1, sizeof *nodes);
    LC_ARRAY(size_t) open = {0};
    for (size_t i = 0; i < reader->section->rows.count; i++) {
        while (open.count && rows[LC_LAST(open)].depth >= rows[i].depth) open.count--;
        lc_stack_id caller = open.count      ? nodes[LC_LAST(open)].stack
                             : rows[i].depth ? lc_profile_truncated_root(reader->profile)
                                             : 0;
        if (open.count) nodes[LC_LAST(open)].children += rows[i].count;
        tree_node above = open.count ? nodes[LC_LAST(open)] : (tree_node){.root = i};
        nodes[i] =
            (tree_node){.stack = lc_profile_add_stack(reader->profile, caller, rows[i].frame), .root = above.root};
        nodes[i].under_scheduler = above.under_scheduler || is_idling(reader, rows[i].frame);
        nodes[i].under_collector = above.under_collector || is_collector_thread(reader, rows[i].frame);
        LC_PUSH(open, i);
    }
    LC_ARRAY_FREE(open);
    return nodes;
}

/* A row keeps what its children do not account for, which includes the rows that `mincount` and `maxdepth` hide. But
   with recur=:flat a sample counts in each branch that its recursion passed through, and only the column Overhead adds
   up. What is hidden then goes to the top of the branch. */
static void find_self_costs(const lc_julia_section *section, tree_node *nodes) {
    const lc_julia_section_row *rows = section->rows.items;
    bool is_collapsed = false;
    for (size_t i = 0; i < section->rows.count; i++) is_collapsed |= rows[i].count - nodes[i].children < rows[i].own;
    for (size_t i = 0; i < section->rows.count; i++) {
        if (!is_collapsed) {
            nodes[i].self = rows[i].count - nodes[i].children;
        } else if (nodes[i].root == i) {
            nodes[i].self = rows[i].count;
        } else {
            nodes[i].self = rows[i].own;
            nodes[nodes[i].root].self -= rows[i].own;
        }
    }
}

static void add_tree(section_reader *reader) {
    tree_node *nodes = link_rows(reader);
    find_self_costs(reader->section, nodes);
    for (size_t i = 0; i < reader->section->rows.count; i++) {
        const lc_julia_section_row *row = &reader->section->rows.items[i];
        bool hides_callees = nodes[i].children == 0 && row->own == 0;
        bool idles = nodes[i].under_scheduler || (nodes[i].under_collector && is_in_libc(reader, row->frame)) ||
                     (hides_callees && leads_to_idling(reader, row->frame));
        (idles ? add_idle_samples : add_samples)(reader, nodes[i].stack, nodes[i].self);
    }
    free(nodes);
}

/* The samples that lie below the frames in which threads wait. A table has them only with C=true. */
static double waiting_in_callees(const section_reader *reader) {
    double count = 0;
    for (size_t i = 0; i < reader->section->rows.count; i++) {
        const lc_julia_section_row *row = &reader->section->rows.items[i];
        if (is_idling(reader, row->frame) || is_collector_thread(reader, row->frame)) count += row->count - row->own;
    }
    return count;
}

/* A table has no stacks. What a row's callees cost is an edge. */
static void add_table(section_reader *reader) {
    lc_profile *profile = reader->profile;
    double waiting = waiting_in_callees(reader);
    for (size_t i = 0; i < reader->section->rows.count; i++) {
        lc_julia_section_row row = reader->section->rows.items[i];
        double idle = is_in_libc(reader, row.frame) ? fmin(row.own, waiting) : 0;
        waiting -= idle;
        if (is_idling(reader, row.frame)) idle = row.own;
        add_idle_samples(reader, 0, idle);
        row.own -= idle;
        if (row.own > 0) add_samples(reader, lc_profile_add_stack(profile, 0, row.frame), row.own);
        for (lc_metric_id metric = 0; row.count > row.own && metric < profile->metrics.count; metric++)
            LC_PUSH(profile->edges, (lc_edge){row.frame, stand_in(profile, LC_UNKNOWN_CALLEES),
                                              reader->section->context, metric, (int64_t)(row.count - row.own)});
    }
}

/* The total also counts samples that have no row. Most are of the collector's threads, which have no Julia frame and
   wait through nearly all of a run. The others are work: stacks that did not unwind out of C, and what `mincount` hid
   from a table. Each thread is sampled equally often, so the first kind comes in amounts as large as a busy thread's,
   and only in a process that has several threads. */
static double idle_without_frames(const section_reader *reader, double rest) {
    const lc_julia_section *section = reader->section;
    if (section->profiler != LC_JULIA_THREADS) return 0;
    double smallest = INFINITY;
    for (size_t i = 0; i < section->rows.count; i++) smallest = fmin(smallest, section->rows.items[i].count);
    double asleep = fmax(round(section->total * (1 - section->utilization)) - reader->idle, 0);
    if (!section->rows.count) return rest;
    if (section->flat && smallest > 1) return fmin(rest, asleep);
    if (section->utilization == 1 && reader->idle == 0) return 0;
    enum { MOST_BUSY_THREADS_FOR_EACH_COLLECTOR = 4 };
    return rest * MOST_BUSY_THREADS_FOR_EACH_COLLECTOR >= reader->counted - reader->idle ? rest : fmin(rest, asleep);
}

double lc_add_julia_section(lc_profile *profile, const lc_julia_section *section) {
    section_reader reader = {profile, section, 0, 0};
    (section->flat ? add_table : add_tree)(&reader);
    double rest = fmax(section->total - reader.counted, 0), idle = idle_without_frames(&reader, rest);
    add_idle_samples(&reader, 0, idle);
    add_samples(&reader, 0, rest - idle);
    return idle;
}
