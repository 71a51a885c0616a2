#include <ctype.h>
#include <inttypes.h>

#include "base/map.h"
#include "format/callgrind/callgrind.h"
#include "format/common/exporter.h"

/* A line's own cost, or what it spent in one function that it called. */
typedef struct {
    lc_function_id function, callee;
    uint32_t line, row; /* in the costs */
} entry;

typedef enum { BINARIES, FILES, FUNCTIONS } name_kind;

typedef struct {
    FILE *stream;
    lc_export out;
    size_t event_count;
    lc_metric_id events[LC_MAX_METRICS]; /* the selection's metric is first */
    LC_ARRAY(entry) entries;
    LC_ARRAY(int64_t) costs; /* a row of events for each entry */
    lc_map rows, named;
    lc_map last_seen_in; /* the stack that last held a function, which this format knows only by its file and name */
} writer;

static void add_cost(writer *to, lc_frame_id id, lc_function_id callee, const int64_t *costs, bool counted) {
    uint32_t *row = lc_map_at(&to->rows, lc_pair(id, callee));
    if (!*row) {
        const lc_frame *frame = &to->out.code->frames.items[id];
        LC_PUSH(to->entries, (entry){frame->function, callee, frame->line, (uint32_t)to->rows.count - 1});
        *row = (uint32_t)to->entries.count;
        LC_EXTEND(to->costs, to->entries.count * to->event_count);
    }
    int64_t *sums = &to->costs.items[(*row - 1) * to->event_count];
    for (size_t event = 0; counted && event < to->event_count; event++)
        if (__builtin_add_overflow(sums[event], costs[event], &sums[event])) sums[event] = INT64_MAX;
}

/* Readers add up the calls into a function to get its total, so a call back into one that is open has no cost. */
static void add_stack(writer *to, const lc_stack_path *path, const int64_t *costs) {
    const lc_profile *code = to->out.code;
    lc_frame_id caller = 0;
    for (size_t depth = 0; depth < path->count; depth++) {
        lc_frame_id frame = code->stacks.items[path->items[depth]].frame;
        lc_function_id function = code->frames.items[frame].function;
        const lc_function *called = &code->functions.items[function];
        uint32_t *seen_in = lc_map_at(&to->last_seen_in, lc_pair(called->file, called->name));
        if (caller) add_cost(to, caller, function, costs, *seen_in != LC_LAST(*path));
        *seen_in = LC_LAST(*path);
        caller = frame;
    }
    add_cost(to, caller, 0, costs, true);
}

/* The format has no sign, so a stack whose sum is negative is left out. */
static void add_samples(writer *to, lc_rounder *rounders) {
    const lc_profile *code = to->out.code;
    double *sums = lc_alloc(code->stacks.count * to->event_count, sizeof *sums);
    for (size_t i = 0; i < to->out.samples.count; i++) {
        const lc_export_sample *sample = &to->out.samples.items[i];
        for (size_t event = 0; event < to->event_count; event++)
            sums[sample->stack * to->event_count + event] += lc_export_weight(&to->out, sample, to->events[event]);
    }
    lc_stack_path path = {0};
    for (lc_stack_id stack = 1; stack < code->stacks.count; stack++) {
        int64_t costs[LC_MAX_METRICS] = {0}, any = 0;
        for (size_t event = 0; event < to->event_count; event++)
            any |= costs[event] = lc_round(&rounders[event], LC_MAX(sums[stack * to->event_count + event], 0.0));
        if (!any) continue;
        lc_export_path(&to->out, stack, &path);
        add_stack(to, &path, costs);
    }
    LC_ARRAY_FREE(path);
    free(sums);
}

/* A profile with no stacks has its calls apart. */
static void add_edges(writer *to, lc_rounder *rounders) {
    const lc_profile *profile = to->out.selection->profile;
    for (size_t i = 0; i < profile->edges.count; i++) {
        const lc_edge *edge = &profile->edges.items[i];
        if (!lc_export_keeps_edge(&to->out, edge)) continue;
        int64_t costs[LC_MAX_METRICS] = {0};
        for (size_t event = 0; event < to->event_count; event++)
            if (to->events[event] == edge->metric)
                costs[event] = lc_round(&rounders[event], (double)LC_MAX(edge->cost, 0));
        lc_frame_id caller = lc_export_frame(&to->out, edge->caller), callee = lc_export_frame(&to->out, edge->callee);
        add_cost(to, caller, to->out.code->frames.items[callee].function, costs, true);
    }
}

static void put_event_name(writer *to, size_t event) {
    const char *name = lc_export_metric_name(&to->out, to->events[event]);
    (void)fputs(isalpha((unsigned char)*name) ? " " : " E", to->stream);
    for (; *name; name++) (void)fputc(isalnum((unsigned char)*name) ? *name : '_', to->stream);
}

static void put_header(writer *to, const lc_rounder *rounders) {
    (void)fputs("# callgrind format\nversion: 1\ncreator: linecost " LINECOST_VERSION "\n", to->stream);
    lc_string command = to->out.selection->profile->info.command;
    if (command) (void)fprintf(to->stream, "cmd: %s\n", lc_export_text(&to->out, command));
    (void)fputs("desc: Calls: not counted, and each is written as 1\npositions: line\n", to->stream);
    for (size_t event = 0; event < to->event_count; event++) {
        (void)fputs("event:", to->stream);
        put_event_name(to, event);
        (void)fprintf(to->stream, " : %s (%s)\n", lc_export_metric_name(&to->out, to->events[event]),
                      rounders[event].unit);
    }
    (void)fputs("events:", to->stream);
    for (size_t event = 0; event < to->event_count; event++) put_event_name(to, event);
    (void)fputc('\n', to->stream);
}

/* Always under a number, so that a name such as "(1)" is not taken for one. */
static void put_name(writer *to, const char *key, name_kind kind, lc_string name) {
    uint32_t *number = lc_map_at(&to->named, lc_pair(kind, name));
    if (*number) {
        (void)fprintf(to->stream, "%s=(%u)\n", key, *number);
        return;
    }
    const char *text = lc_profile_text(to->out.code, name);
    while (*text == ' ') text++;
    *number = (uint32_t)to->named.count;
    (void)fprintf(to->stream, "%s=(%u) %s\n", key, *number, *text ? text : "???");
}

static void put_function(writer *to, lc_function_id id, bool called) {
    const lc_function *function = &to->out.code->functions.items[id];
    put_name(to, called ? "cob" : "\nob", BINARIES, function->binary);
    put_name(to, called ? "cfi" : "fl", FILES, function->file);
    put_name(to, called ? "cfn" : "fn", FUNCTIONS, function->name);
    if (called) (void)fprintf(to->stream, "calls=1 %u\n", function->line);
}

static int compare_entries(const void *first, const void *second) {
    const entry *a = first, *b = second;
    if (a->function != b->function) return a->function < b->function ? -1 : 1;
    if (a->line != b->line) return a->line < b->line ? -1 : 1;
    return (a->callee > b->callee) - (a->callee < b->callee);
}

static void put_entries(writer *to) {
    uint64_t totals[LC_MAX_METRICS] = {0};
    if (to->entries.count) qsort(to->entries.items, to->entries.count, sizeof(entry), compare_entries);
    for (size_t i = 0; i < to->entries.count && !ferror(to->stream); i++) {
        const entry *it = &to->entries.items[i];
        if (!i || it->function != it[-1].function) put_function(to, it->function, false);
        if (it->callee) put_function(to, it->callee, true);
        (void)fprintf(to->stream, "%u", it->line);
        for (size_t event = 0; event < to->event_count; event++) {
            int64_t cost = to->costs.items[it->row * to->event_count + event];
            (void)fprintf(to->stream, " %" PRId64, cost);
            if (!it->callee) totals[event] += (uint64_t)cost;
        }
        (void)fputc('\n', to->stream);
    }
    (void)fputs("\ntotals:", to->stream);
    for (size_t event = 0; event < to->event_count; event++) (void)fprintf(to->stream, " %" PRIu64, totals[event]);
    (void)fputc('\n', to->stream);
}

void lc_write_callgrind(FILE *stream, const lc_selection *selection) {
    writer to = {.stream = stream, .out = lc_export_new(selection)};
    to.events[to.event_count++] = to.out.metric;
    for (lc_metric_id metric = 0; metric < lc_export_metric_count(&to.out); metric++)
        if (metric != to.out.metric) to.events[to.event_count++] = metric;
    lc_rounder rounders[LC_MAX_METRICS] = {0};
    for (size_t event = 0; event < to.event_count; event++)
        rounders[event] = lc_rounder_for(lc_export_metric_unit(&to.out, to.events[event]));
    add_samples(&to, rounders);
    add_edges(&to, rounders);
    put_header(&to, rounders);
    put_entries(&to);
    LC_ARRAY_FREE(to.entries);
    LC_ARRAY_FREE(to.costs);
    lc_map_free(&to.rows);
    lc_map_free(&to.named);
    lc_map_free(&to.last_seen_in);
    lc_export_free(&to.out);
}
