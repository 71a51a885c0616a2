#include "query/diff/join.h"

#include <string.h>

#include "base/hash.h"
#include "query/diff/places.h"

/* Copies one run into the shared tables. The new run goes first, and so gives the names. */
typedef struct {
    lc_join *join;
    const lc_profile *from;
    lc_place_matcher *matcher; /* NULL for the new run */
    lc_map *seats;             /* the shared processes and threads, by seat_of */
    lc_map seen;
} copier;

static lc_string copy_text(lc_join *join, const lc_profile *from, lc_string id) {
    lc_text text = lc_strings_get(&from->strings, id);
    return id ? lc_intern_bytes(&join->tables->strings, text.text, text.length) : 0;
}

static void adopt(const copier *copy, lc_string *id) {
    *id = copy_text(copy->join, copy->from, *id);
}

static void adopt_container(const copier *copy, lc_string *id, bool is_file) {
    const lc_place_matcher *matcher = copy->matcher;
    lc_string mate = matcher ? (is_file ? matcher->files : matcher->modules)[*id] : 0;
    *id = mate ? copy_text(copy->join, matcher->new, mate) : copy_text(copy->join, copy->from, *id);
}

static void remember(const copier *copy, lc_frame_id id, lc_frame_id old_id) {
    lc_frame was = copy->from->frames.items[old_id];
    uint32_t function_line = lc_frame_function(copy->from, old_id)->line;
    lc_text text = lc_old_line(copy->matcher, was.file, was.line);
    const char *source = text.text ? lc_arena_text(&copy->join->tables->arena, text.text, text.length) : NULL;
    LC_EXTEND(copy->join->old_places, (size_t)id + 1);
    copy->join->old_places.items[id] =
        (lc_old_place){old_id, was.line, function_line, source ? source + strspn(source, " \t") : NULL};
}

static lc_frame_id copy_frame(const copier *copy, lc_frame_id from_id) {
    lc_frame was = copy->from->frames.items[from_id];
    const lc_function *original = &copy->from->functions.items[was.function];
    lc_function function = *original;
    lc_frame frame = was;
    if (copy->matcher) {
        frame.line = lc_line_now(copy->matcher, original, was.file, was.line);
        function.line = lc_line_now(copy->matcher, original, original->file, original->line) & ~LC_LINE_REMOVED;
    }
    adopt(copy, &function.name);
    adopt(copy, &function.signature);
    adopt(copy, &function.binary);
    adopt_container(copy, &function.module, false);
    adopt_container(copy, &function.file, true);
    adopt_container(copy, &frame.file, true);
    frame.function = lc_profile_add_function(copy->join->tables, function);
    lc_frame_id id = lc_profile_add_frame(copy->join->tables, frame);
    if (copy->matcher) remember(copy, id, from_id);
    return id;
}

static lc_stack_id *copy_stacks(const copier *copy, const lc_frame_id *frames) {
    const lc_profile *from = copy->from;
    lc_stack_id *stacks = lc_alloc(from->stacks.count, sizeof *stacks);
    for (size_t id = 1; id < from->stacks.count; id++) {
        lc_stack stack = from->stacks.items[id];
        stacks[id] = lc_profile_add_stack(copy->join->tables, stacks[stack.parent], frames[stack.frame]);
    }
    return stacks;
}

/* Ids differ from run to run. So a process is known by its rank and a thread by its process, and then by its name and
   how many have had that before. The first needs no name, since it has the program's, which may have changed. */
static uint32_t *seat_of(copier *copy, uint64_t owner, lc_string name) {
    uint64_t key = lc_hash_word(owner);
    if ((*lc_map_at(&copy->seen, key))++) {
        key = lc_hash_word(key + name + 1);
        key = lc_hash_word(key + (*lc_map_at(&copy->seen, key))++);
    }
    return lc_map_at(copy->seats, key);
}

static lc_thread_id *copy_threads(copier *copy) {
    const lc_profile *from = copy->from;
    lc_process_id *processes = lc_alloc(from->processes.count, sizeof *processes);
    for (size_t id = 1; id < from->processes.count; id++) {
        lc_process process = from->processes.items[id];
        adopt(copy, &process.name);
        adopt(copy, &process.command);
        adopt(copy, &process.host);
        uint32_t *seat = seat_of(copy, lc_pair(1, (uint32_t)process.rank), process.name);
        processes[id] = *seat = *seat ? *seat : lc_profile_add_process(copy->join->tables, process);
    }
    lc_thread_id *threads = lc_alloc(from->threads.count, sizeof *threads);
    for (size_t id = 1; id < from->threads.count; id++) {
        lc_thread thread = from->threads.items[id];
        thread.process = processes[thread.process];
        adopt(copy, &thread.name);
        uint32_t *seat = seat_of(copy, lc_pair(2, thread.process), thread.name);
        threads[id] = *seat = *seat ? *seat : lc_profile_add_thread(copy->join->tables, thread);
    }
    free(processes);
    return threads;
}

static lc_context_id *copy_contexts(copier *copy, const lc_stack_id *stacks) {
    lc_thread_id *threads = copy_threads(copy);
    lc_context_id *contexts = lc_alloc(copy->from->contexts.count, sizeof *contexts);
    for (size_t id = 1; id < copy->from->contexts.count; id++) {
        lc_context context = copy->from->contexts.items[id];
        context.thread = threads[context.thread];
        context.zones = stacks[context.zones];
        adopt(copy, &context.type);
        contexts[id] = lc_profile_add_context(copy->join->tables, context);
    }
    free(threads);
    return contexts;
}

static void copy_sources(const copier *copy) {
    const lc_profile *from = copy->from;
    lc_profile *tables = copy->join->tables;
    for (size_t i = 0; i < from->sources.count; i++) {
        lc_source source = from->sources.items[i];
        lc_string mate = copy->matcher ? copy->matcher->files[source.path] : 0;
        adopt(copy, &source.path);
        if (!mate) lc_profile_add_source(tables, source);
    }
    for (size_t i = 0; i < from->library_roots.count; i++)
        lc_profile_add_library_root(tables, lc_profile_text(from, from->library_roots.items[i]));
    lc_profile_copy_path_rules(tables, from);
    for (size_t i = 0; !copy->matcher && i < from->findings.count; i++) {
        lc_finding finding = from->findings.items[i];
        adopt(copy, &finding.file);
        adopt(copy, &finding.kind);
        adopt(copy, &finding.message);
        lc_profile_add_finding(tables, finding);
    }
}

/* Returns what the run does not share. Of its samples, only the columns of ids are its own. */
static lc_profile copy_run(copier *copy) {
    const lc_profile *from = copy->from;
    lc_profile run = {.samples = from->samples, .info = from->info};
    lc_frame_id *frames = lc_alloc(from->frames.count, sizeof *frames);
    for (lc_frame_id id = 1; id < from->frames.count; id++) frames[id] = copy_frame(copy, id);
    lc_stack_id *stacks = copy_stacks(copy, frames);
    lc_context_id *contexts = copy_contexts(copy, stacks);
    run.samples.spans.count = 0;
    run.samples.stacks = lc_alloc(run.samples.count + 1, sizeof *stacks);
    run.samples.contexts = lc_alloc(run.samples.count + 1, sizeof *contexts);
    for (size_t row = 0; row < run.samples.count; row++) {
        run.samples.stacks[row] = stacks[from->samples.stacks[row]];
        run.samples.contexts[row] = contexts[from->samples.contexts[row]];
    }
    for (size_t i = 0; i < from->edges.count; i++) {
        lc_edge edge = from->edges.items[i];
        LC_PUSH(run.edges,
                (lc_edge){frames[edge.caller], frames[edge.callee], contexts[edge.context], edge.metric, edge.cost});
    }
    for (size_t i = 0; i < from->loops.count; i++) {
        LC_PUSH(run.loops, from->loops.items[i]);
        LC_LAST(run.loops).header = frames[from->loops.items[i].header];
    }
    free(frames);
    copy->join->inputs[copy->matcher ? LC_OLD : LC_NEW] = (lc_join_input){from, stacks, contexts};
    lc_map_free(&copy->seen);
    copy_sources(copy);
    for (size_t i = 0; i < from->metrics.count; i++) {
        LC_PUSH(run.metrics, from->metrics.items[i]);
        adopt(copy, &LC_LAST(run.metrics).name);
        adopt(copy, &LC_LAST(run.metrics).unit);
    }
    for (size_t i = 0; i < from->notes.count; i++)
        LC_PUSH(run.notes, copy_text(copy->join, from, from->notes.items[i]));
    adopt(copy, &run.info.command);
    adopt(copy, &run.info.directory);
    adopt(copy, &run.info.host);
    adopt(copy, &run.info.engine);
    adopt(copy, &run.info.origin);
    return run;
}

lc_join *lc_join_runs(const lc_profile *old, const lc_profile *new) {
    lc_join *join = lc_alloc(1, sizeof *join);
    lc_profile *tables = join->tables = lc_profile_new();
    lc_place_matcher matcher = lc_place_matcher_for(old, new);
    lc_map seats = {0};
    join->runs[LC_NEW] = copy_run(&(copier){join, new, NULL, &seats, {0}});
    join->runs[LC_OLD] = copy_run(&(copier){join, old, &matcher, &seats, {0}});
    LC_EXTEND(join->old_places, tables->frames.count);
    for (lc_profile *run = join->runs; run < join->runs + LC_RUN_COUNT; run++) {
        lc_profile whole = *tables;
        whole.samples = run->samples;
        whole.metrics = run->metrics;
        whole.edges = run->edges;
        whole.loops = run->loops;
        whole.notes = run->notes;
        whole.info = run->info;
        *run = whole;
    }
    join->old_lines = lc_alloc(tables->frames.count, sizeof *join->old_lines);
    for (size_t id = 0; id < tables->frames.count; id++) join->old_lines[id] = join->old_places.items[id].line;
    join->runs[LC_OLD].old_lines = join->old_lines;
    lc_map_free(&seats);
    lc_place_matcher_free(&matcher);
    return join;
}

void lc_join_free(lc_join *join) {
    if (!join) return;
    for (lc_profile *run = join->runs; run < join->runs + LC_RUN_COUNT; run++) {
        free(run->samples.stacks);
        free(run->samples.contexts);
        LC_ARRAY_FREE(run->metrics);
        LC_ARRAY_FREE(run->edges);
        LC_ARRAY_FREE(run->loops);
        LC_ARRAY_FREE(run->notes);
    }
    for (int run = 0; run < LC_RUN_COUNT; run++) {
        free(join->inputs[run].stacks);
        free(join->inputs[run].contexts);
    }
    LC_ARRAY_FREE(join->old_places);
    free(join->old_lines);
    lc_profile_free(join->tables);
    free(join);
}
