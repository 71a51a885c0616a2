#include "query/merge.h"

#include <string.h>

#include "base/buffer.h"
#include "query/groups/loop_nest.h"

/* Notes that hold a figure or a pid differ from rank to rank. */
enum { MOST_NOTES = 20 };

/* From the ids of one input to those of the merged profile. */
typedef struct {
    const lc_profile *from;
    lc_profile *to;
    lc_placement placement;
    uint32_t *strings, *functions, *frames, *stacks, *contexts, *locations;
    lc_metric_id metrics[LC_MAX_METRICS];
    lc_arena arena;
} translation;

lc_merger lc_merger_new(void) {
    return (lc_merger){.profile = lc_profile_new()};
}

void lc_merger_free(lc_merger *merger) {
    lc_profile_free(merger->profile);
    free(merger->metrics_from);
    lc_map_free(&merger->source_rows);
    lc_map_free(&merger->ranks);
    lc_map_free(&merger->listed);
    lc_map_free(&merger->loop_rows);
    for (size_t i = 0; i < merger->findings.count; i++) free(merger->findings.items[i].message);
    LC_ARRAY_FREE(merger->findings);
    lc_map_free(&merger->finding_lines);
    lc_map_free(&merger->finding_rows);
}

static uint32_t *new_ids(translation *ids, size_t count) {
    return lc_arena_alloc(&ids->arena, count, sizeof(uint32_t));
}

static void translate(translation *ids, lc_string *string) {
    lc_text text = lc_strings_get(&ids->from->strings, *string);
    if (!ids->strings[*string]) ids->strings[*string] = lc_intern_bytes(&ids->to->strings, text.text, text.length);
    *string = ids->strings[*string];
}

static bool match_metrics(translation *ids) {
    const lc_profile *from = ids->from, *to = ids->to;
    uint64_t taken = 0;
    for (size_t i = 0; i < from->metrics.count; i++) {
        const lc_metric *theirs = &from->metrics.items[i];
        if (!lc_profile_find_metric(to, lc_profile_text(from, theirs->name), &ids->metrics[i])) return false;
        const lc_metric *ours = &to->metrics.items[ids->metrics[i]];
        if (strcmp(lc_profile_text(to, ours->unit), lc_profile_text(from, theirs->unit)) != 0 ||
            ours->flags != theirs->flags || taken >> ids->metrics[i] & 1)
            return false;
        taken |= UINT64_C(1) << ids->metrics[i];
    }
    /* A recording that was cut off at its very start names no metric. */
    return !from->metrics.count || from->metrics.count == to->metrics.count;
}

static void describe_metrics(lc_buffer *text, const char *name, const lc_profile *profile) {
    lc_buffer_format(text, "%s has", name);
    for (size_t i = 0; i < profile->metrics.count; i++) {
        const lc_metric *metric = &profile->metrics.items[i];
        lc_buffer_format(text, "%s %s (%s%s)", i ? "," : "", lc_profile_text(profile, metric->name),
                         lc_profile_text(profile, metric->unit),
                         metric->flags & LC_METRIC_ESTIMATED ? ", estimated"
                         : metric->flags & LC_METRIC_EXACT   ? ", exact"
                                                             : "");
    }
}

static bool add_metrics(lc_merger *merger, translation *ids, const char *name, lc_error *error) {
    if (!ids->to->metrics.count) {
        for (lc_metric_id id = 0; id < ids->from->metrics.count; id++) {
            lc_metric metric = ids->from->metrics.items[id];
            translate(ids, &metric.name);
            translate(ids, &metric.unit);
            LC_PUSH(ids->to->metrics, metric);
            ids->metrics[id] = id;
        }
        free(merger->metrics_from);
        merger->metrics_from = lc_format("%s", name);
        return true;
    }
    if (match_metrics(ids)) return true;
    lc_buffer text = {0};
    describe_metrics(&text, merger->metrics_from, ids->to);
    lc_buffer_add_text(&text, ", but ");
    describe_metrics(&text, name, ids->from);
    lc_error_set(error, "the metrics differ: %s. Merge profiles that were recorded with the same options",
                 lc_buffer_text(&text));
    LC_ARRAY_FREE(text);
    return false;
}

static void add_stacks(translation *ids) {
    const lc_profile *from = ids->from;
    ids->functions = new_ids(ids, from->functions.count);
    for (size_t id = 1; id < from->functions.count; id++) {
        lc_function function = from->functions.items[id];
        lc_string *texts[] = {&function.name, &function.signature, &function.module, &function.binary, &function.file};
        for (size_t i = 0; i < LC_COUNT_OF(texts); i++) translate(ids, texts[i]);
        ids->functions[id] = lc_profile_add_function(ids->to, function);
    }
    ids->frames = new_ids(ids, from->frames.count);
    for (size_t id = 1; id < from->frames.count; id++) {
        lc_frame frame = from->frames.items[id];
        frame.function = ids->functions[frame.function];
        translate(ids, &frame.file);
        ids->frames[id] = lc_profile_add_frame(ids->to, frame);
    }
    ids->stacks = new_ids(ids, from->stacks.count);
    for (size_t id = 1; id < from->stacks.count; id++) {
        lc_stack stack = from->stacks.items[id];
        ids->stacks[id] = lc_profile_add_stack(ids->to, ids->stacks[stack.parent], ids->frames[stack.frame]);
    }
}

static void add_locations(translation *ids) {
    const lc_profile *from = ids->from;
    uint32_t *binaries = new_ids(ids, from->binaries.count);
    for (size_t id = 1; id < from->binaries.count; id++) {
        lc_binary_identity binary = from->binaries.items[id];
        translate(ids, &binary.path);
        translate(ids, &binary.build_id);
        binaries[id] = lc_profile_add_binary(ids->to, binary);
    }
    ids->locations = new_ids(ids, from->locations.count);
    for (size_t id = 1; id < from->locations.count; id++) {
        lc_location location = from->locations.items[id];
        location.binary = binaries[location.binary];
        location.frames = ids->stacks[location.frames];
        ids->locations[id] = lc_profile_add_location(ids->to, location);
    }
}

static void add_instructions(lc_merger *merger, translation *ids) {
    for (size_t i = 0; i < ids->from->instructions.count; i++) {
        lc_instruction row = ids->from->instructions.items[i];
        row.location = ids->locations[row.location];
        uint32_t *is_listed = lc_map_at(&merger->listed, row.location);
        if (*is_listed) continue;
        *is_listed = true;
        translate(ids, &row.text);
        LC_PUSH(ids->to->instructions, row);
    }
}

/* The first input that knows a loop's width gives it. */
static void add_loops(lc_merger *merger, translation *ids) {
    lc_loop_nest nest = lc_nest_loops(ids->from);
    for (lc_nested_loop *loop = nest.items + 1; loop < nest.items + nest.count; loop++) {
        translate(ids, &loop->file);
        uint32_t *row = lc_map_at(&merger->loop_rows, lc_pair(loop->file, loop->first));
        lc_loop kept = *row ? ids->to->loops.items[*row - 1] : (lc_loop){0};
        lc_loop merged = {ids->frames[loop->header], LC_MAX(kept.last_line, loop->last),
                          kept.lanes ? kept.lanes : loop->lanes};
        if (merged.last_line == kept.last_line && merged.lanes == kept.lanes) continue;
        LC_PUSH(ids->to->loops, merged);
        *row = (uint32_t)ids->to->loops.count;
    }
    LC_ARRAY_FREE(nest);
}

static void add_contexts(translation *ids) {
    const lc_profile *from = ids->from;
    uint32_t processes = (uint32_t)ids->to->processes.count - 1, threads = (uint32_t)ids->to->threads.count - 1;
    for (size_t id = 1; id < from->processes.count; id++) {
        lc_process process = from->processes.items[id];
        translate(ids, &process.name);
        translate(ids, &process.command);
        translate(ids, &process.host);
        lc_profile_add_process(ids->to, process);
    }
    for (size_t id = 1; id < from->threads.count; id++) {
        lc_thread thread = from->threads.items[id];
        if (thread.process) thread.process += processes;
        translate(ids, &thread.name);
        lc_profile_add_thread(ids->to, thread);
    }
    ids->contexts = new_ids(ids, from->contexts.count);
    for (size_t id = 1; id < from->contexts.count; id++) {
        lc_context context = from->contexts.items[id];
        if (context.thread) context.thread += threads;
        context.zones = ids->stacks[context.zones];
        translate(ids, &context.type);
        ids->contexts[id] = lc_profile_add_context(ids->to, context);
    }
}

static bool has_times(const lc_samples *samples) {
    for (size_t row = 0; row < samples->count; row++)
        if (samples->times[row]) return true;
    return false;
}

static void add_samples(translation *ids) {
    const lc_samples *samples = &ids->from->samples;
    bool is_timed = has_times(samples);
    for (size_t row = 0; row < samples->count; row++) {
        lc_sample sample = lc_samples_get(samples, row);
        if (is_timed) sample.time = lc_place_time(ids->placement, sample.time);
        sample.stack = ids->stacks[sample.stack];
        sample.context = ids->contexts[sample.context];
        sample.location = ids->locations[sample.location];
        lc_weight weights[LC_MAX_METRICS];
        size_t count = lc_samples_weights(samples, row, weights);
        for (size_t i = 0; i < count; i++) weights[i].metric = ids->metrics[weights[i].metric];
        lc_samples_add(&ids->to->samples, sample, weights, count);
    }
    for (size_t i = 0; i < samples->spans.count; i++) {
        lc_span span = samples->spans.items[i];
        span.start = lc_place_time(ids->placement, span.start);
        span.context = ids->contexts[span.context];
        span.stack = ids->stacks[span.stack];
        translate(ids, &span.text);
        LC_PUSH(ids->to->samples.spans, span);
    }
}

/* Only the meetings are kept, which a later merge aligns on. */
static void add_meetings(translation *ids) {
    for (size_t i = 0; i < ids->from->samples.communications.count; i++) {
        lc_communication call = ids->from->samples.communications.items[i];
        if (!call.meeting) continue;
        call.start = lc_place_time(ids->placement, call.start);
        call.end = lc_place_time(ids->placement, call.end);
        call.context = ids->contexts[call.context];
        translate(ids, &call.name);
        translate(ids, &call.peers);
        LC_PUSH(ids->to->samples.communications, call);
    }
}

static void add_edges(const translation *ids) {
    for (size_t i = 0; i < ids->from->edges.count; i++) {
        lc_edge edge = ids->from->edges.items[i];
        LC_PUSH(ids->to->edges, (lc_edge){ids->frames[edge.caller], ids->frames[edge.callee],
                                          ids->contexts[edge.context], ids->metrics[edge.metric], edge.cost});
    }
}

static void add_source(lc_merger *merger, lc_source source) {
    lc_profile *profile = merger->profile;
    uint32_t *row = lc_map_at(&merger->source_rows, source.path);
    if (*row) {
        const lc_source *kept = &profile->sources.items[*row - 1];
        if (kept->length != source.length || memcmp(kept->text, source.text, source.length) != 0) {
            lc_profile_add_note(profile,
                                "The merged profiles hold different versions of %s. The first is shown, so costs may "
                                "be beside the wrong text.",
                                lc_profile_text(profile, source.path));
            return;
        }
        if (!(source.flags & ~kept->flags)) return;
        source.flags |= kept->flags;
    }
    lc_profile_add_source(profile, source);
    *row = (uint32_t)profile->sources.count;
}

/* Of an input's sources with one path, only the last counts. */
static void add_sources(lc_merger *merger, translation *ids) {
    uint32_t *seen = new_ids(ids, lc_strings_count(&ids->from->strings));
    for (size_t i = ids->from->sources.count; i-- > 0;) {
        lc_source source = ids->from->sources.items[i];
        if (seen[source.path]++) continue;
        translate(ids, &source.path);
        add_source(merger, source);
    }
}

static void add_note(lc_profile *profile, const char *text) {
    for (size_t i = 0; i < profile->notes.count; i++)
        if (strcmp(lc_profile_text(profile, profile->notes.items[i]), text) == 0) return;
    bool fits = profile->notes.count < MOST_NOTES;
    lc_profile_add_note(profile, "%s", fits ? text : "More notes are left out. linecost info shows those of an input.");
}

static void add_remarks(translation *ids) {
    const lc_profile *from = ids->from;
    for (size_t i = 0; i < from->notes.count; i++) add_note(ids->to, lc_profile_text(from, from->notes.items[i]));
    for (size_t i = 0; i < from->library_roots.count; i++)
        lc_profile_add_library_root(ids->to, lc_profile_text(from, from->library_roots.items[i]));
    lc_profile_copy_path_rules(ids->to, from);
}

/* Its message holds figures, which differ from input to input, so only the one that is kept becomes a string. */
static void add_to_stake(lc_merger *merger, lc_finding finding, const char *message) {
    uint32_t *line = lc_map_at(&merger->finding_lines, lc_pair(finding.file, finding.line));
    if (!*line) *line = (uint32_t)merger->finding_lines.count;
    uint32_t *row = lc_map_at(&merger->finding_rows, lc_pair(*line, finding.kind));
    if (!*row) {
        LC_PUSH(merger->findings, (lc_merged_finding){.finding = {finding.file, finding.line, finding.kind}});
        *row = (uint32_t)merger->findings.count;
    }
    lc_merged_finding *sum = &merger->findings.items[*row - 1];
    sum->finding.stake += LC_MIN(finding.stake, UINT32_MAX - sum->finding.stake);
    if (finding.stake <= sum->largest_stake) return;
    sum->largest_stake = finding.stake;
    free(sum->message);
    sum->message = lc_format("%s", message);
}

/* A line may have several findings of a kind from lint, each on another variable. Those have no stake. */
static void add_findings(lc_merger *merger, translation *ids) {
    for (size_t i = 0; i < ids->from->findings.count; i++) {
        lc_finding finding = ids->from->findings.items[i];
        translate(ids, &finding.file);
        translate(ids, &finding.kind);
        if (finding.stake) {
            add_to_stake(merger, finding, lc_profile_text(ids->from, finding.message));
        } else {
            translate(ids, &finding.message);
            lc_profile_add_finding(ids->to, finding);
        }
    }
}

void lc_merger_finish(lc_merger *merger) {
    for (size_t i = 0; i < merger->findings.count; i++) {
        lc_finding finding = merger->findings.items[i].finding;
        finding.message = lc_profile_intern(merger->profile, merger->findings.items[i].message);
        lc_profile_add_finding(merger->profile, finding);
    }
}

/* A file may hold any number. */
static int64_t wrapping_sum(int64_t a, int64_t b) {
    return (int64_t)((uint64_t)a + (uint64_t)b);
}

/* When one rank crashes, its launcher ends the others with SIGTERM or SIGKILL. The crash is the one to tell. */
static int severity_of_ending(const lc_info *info) {
    enum { KILL = 9, TERM = 15 };
    if (info->ending == LC_ENDED_BY_EXIT) return info->ending_code ? 3 : 0;
    if (info->ending != LC_ENDED_BY_SIGNAL) return 1;
    return info->ending_code == KILL || info->ending_code == TERM ? 2 : 4;
}

/* What the inputs disagree on is not known of the whole. */
static void add_info(translation *ids, bool is_first) {
    lc_info more = ids->from->info, *info = &ids->to->info;
    lc_string *texts[] = {&more.command, &more.directory, &more.host, &more.engine, &more.origin};
    for (size_t i = 0; i < LC_COUNT_OF(texts); i++) translate(ids, texts[i]);
    if (more.duration) more.duration = lc_place_time(ids->placement, more.duration);
    if (is_first) {
        *info = more;
        return;
    }
    if (info->host != more.host) info->host = 0;
    if (info->engine != more.engine) info->engine = 0;
    if (info->asked_rate != more.asked_rate) info->asked_rate = 0;
    if (!info->started_at || (more.started_at && more.started_at < info->started_at))
        info->started_at = more.started_at;
    info->duration = LC_MAX(info->duration, more.duration);
    info->cpu_time = wrapping_sum(info->cpu_time, more.cpu_time);
    info->queued = wrapping_sum(info->queued, more.queued);
    info->cores = 0; /* ranks may share theirs */
    info->is_parallel = false;
    info->lost += more.lost;
    info->collections += more.collections;
    info->complete &= more.complete;
    if (severity_of_ending(&more) <= severity_of_ending(info)) return;
    info->ending = more.ending;
    info->ending_code = more.ending_code;
}

/* A wildcard easily takes in an earlier merge. */
static void note_repeated_rank(lc_merger *merger, const lc_profile *input, const char *name) {
    for (size_t id = 1; id < input->processes.count; id++) {
        int32_t rank = input->processes.items[id].rank;
        if (rank < 0) continue;
        uint32_t *owner = lc_map_at(&merger->ranks, (uint64_t)rank);
        if (!*owner) *owner = (uint32_t)merger->inputs;
        if (*owner == merger->inputs || merger->repeats_a_rank) continue;
        merger->repeats_a_rank = true;
        lc_profile_add_note(merger->profile,
                            "Rank %d is in %s and in another merged profile. Their costs are added up.", rank, name);
    }
}

static bool has_callers(const lc_profile *profile) {
    for (size_t id = 1; id < profile->stacks.count; id++)
        if (profile->stacks.items[id].parent) return true;
    return false;
}

/* Totals come from edges or from stacks, so a mixture would lose those of one kind. */
static bool check_shape(const lc_merger *merger, const lc_profile *input, const char *name, lc_error *error) {
    bool lacks_stacks = input->edges.count && merger->has_callers;
    if (!lacks_stacks && !(merger->profile->edges.count && has_callers(input))) return true;
    return lc_fail(error,
                   "%s has %s, unlike the profiles before it, so their totals do not add up. Merge each kind apart",
                   name, lacks_stacks ? "no stacks" : "stacks");
}

bool lc_merge(lc_merger *merger, const lc_profile *input, lc_placement placement, const char *name, lc_error *error) {
    translation ids = {.from = input, .to = merger->profile, .placement = placement};
    ids.strings = new_ids(&ids, lc_strings_count(&input->strings));
    bool fits = check_shape(merger, input, name, error) && add_metrics(merger, &ids, name, error);
    if (fits) {
        add_info(&ids, merger->inputs++ == 0);
        merger->has_callers |= has_callers(input);
        add_stacks(&ids);
        add_locations(&ids);
        add_instructions(merger, &ids);
        add_loops(merger, &ids);
        add_contexts(&ids);
        add_samples(&ids);
        add_meetings(&ids);
        add_edges(&ids);
        add_sources(merger, &ids);
        add_remarks(&ids);
        add_findings(merger, &ids);
        note_repeated_rank(merger, input, name);
    }
    lc_arena_free(&ids.arena);
    return fits;
}
