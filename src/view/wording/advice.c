#include "view/wording/advice.h"

#include <string.h>

#include "query/groups/group.h"
#include "view/labels/label.h"
#include "view/wording/causes.h"

/* The share of the whole from which a cause or a chore gets advice. */
#define DOMINANT 0.15
enum { MOST_TIPS = 3 };

static const lc_cause_words chore_words[LC_CHORE_COUNT] = {
    [LC_CHORE_FRESH_MEMORY] = {.label = "Fresh memory from the kernel",
                               .advice = "Each new page is a fault: allocate once, outside the loop, and reuse the "
                                         "memory. If it is allocated once already, use less of it."},
    [LC_CHORE_TRANSFER] = {.label = "Reading and writing",
                           .advice = "Each call enters the kernel: gather small pieces into 64 kB or more, and do not "
                                     "flush after each. If they are large already, move less data."},
    [LC_CHORE_SYNC] = {.label = "Forcing data to the disk",
                       .advice = "Call fsync once for a batch of writes, and only where a crash must not lose them."},
    [LC_CHORE_FORMATTING] = {.label = "Converting to or from text",
                             .advice =
                                 "Write and read the numbers as binary, with fwrite and fread, or print less often."},
};

/* What a tip may be on: a chore, or else a cause. */
typedef struct {
    lc_chore chore;
    lc_cause cause;
    double cost;
} topic;

typedef struct {
    const lc_selection *selection;
    lc_groups lines; /* their causes lose what a chore or a finding accounts for */
    lc_map rows;     /* by the key of a line: its row, plus one */
    lc_chores chores;
    lc_labeller labeller;
    lc_finding_table findings;
    lc_map inferred; /* by function: a row of the labeller's findings, plus one, that explains dispatch in it */
    lc_loop_nest loops;
    lc_causes explained; /* by the findings that the reader sees */
    bool joins_gc;
} adviser;

static const char *cure_for(const lc_line_chores *line, lc_chore chore) {
    return chore == LC_CHORE_FORMATTING && line->formatting_cure ? line->formatting_cure : chore_words[chore].advice;
}

/* Nobody can act on the rest. */
static lc_causes sum_causes(const adviser *from) {
    lc_causes causes = {{0}};
    for (size_t i = 0; i < from->lines.count; i++)
        if (from->lines.items[i].frame) lc_causes_add(&causes, &from->lines.items[i].causes);
    return causes;
}

/* A chore takes the place of its causes if it is large, or is most of a large time in the kernel. Returns its cost
   then, and otherwise 0. */
static double set_chore_apart(adviser *from, lc_chore chore, double in_kernel) {
    lc_causes sum = {{0}};
    for (size_t i = 0; i < from->chores.count; i++) lc_causes_add(&sum, &from->chores.items[i].costs[chore]);
    double least = DOMINANT * from->selection->cost.value, cost = lc_causes_sum(&sum);
    if (cost < least && (in_kernel < least || sum.of[LC_CAUSE_SYSTEM] <= in_kernel / 2)) return 0;
    for (size_t i = 0; i < from->chores.count; i++) {
        const lc_line_chores *line = &from->chores.items[i];
        uint32_t row = lc_map_get(&from->rows, lc_frame_key(from->selection->profile, line->frame, LC_BY_LINE));
        for (int cause = 0; row && cause < LC_CAUSE_COUNT; cause++)
            from->lines.items[row - 1].causes.of[cause] -= line->costs[chore].of[cause];
    }
    return cost;
}

/* A finding stands under one line, and speaks for the others of its loop too. NULL if none explains the cause. */
static const lc_finding_row *finding_for(adviser *from, lc_frame_id id, lc_cause cause) {
    lc_frame frame = from->selection->profile->frames.items[id];
    const lc_nested_loop *loop = lc_loop_of_line(&from->loops, frame.file, frame.line);
    for (size_t i = 0; i < from->findings.count; i++) {
        const lc_finding_row *finding = &from->findings.items[i];
        bool is_near = finding->place == lc_pair(frame.file, frame.line) ||
                       (loop && loop == lc_loop_of_line(&from->loops, finding->place >> 32, (uint32_t)finding->place));
        if (is_near && lc_finding_explains(finding, cause)) return finding;
    }
    if (!id || !from->selection->profile->findings.count) return NULL;
    /* Inference's findings have no stake, and stand where a type is lost, which may be earlier in the function. */
    lc_label label = lc_label_frame(&from->labeller, id, LC_BY_LINE);
    const lc_line_findings near[] = {label.findings, label.findings_above};
    for (size_t i = 0; i < LC_COUNT_OF(near); i++)
        for (size_t k = 0; k < near[i].count; k++)
            if (!near[i].items[k].stake && lc_finding_explains(&near[i].items[k], cause)) return &near[i].items[k];
    uint32_t row = cause == LC_CAUSE_DISPATCH ? lc_map_get(&from->inferred, frame.function) : 0;
    return row ? &from->labeller.findings.items[row - 1] : NULL;
}

/* One lost type makes many lines of its function dispatch, and only the costliest get its finding. */
static void index_inferred(adviser *from) {
    const lc_profile *profile = from->selection->profile;
    const lc_finding_table *all = &from->labeller.findings;
    for (size_t id = 1; all->count && id < profile->frames.count; id++) {
        lc_frame frame = profile->frames.items[id];
        lc_line_findings here = lc_findings_at(all, frame.file, frame.line);
        for (size_t i = 0; i < here.count; i++)
            if (!here.items[i].stake && lc_finding_explains(&here.items[i], LC_CAUSE_DISPATCH))
                *lc_map_at(&from->inferred, frame.function) = (uint32_t)(&here.items[i] - all->items) + 1;
    }
}

static void set_findings_apart(adviser *from) {
    if (!from->selection->profile->findings.count) return;
    for (size_t i = 0; i < from->chores.count; i++) {
        lc_line_chores *line = &from->chores.items[i];
        if (finding_for(from, line->frame, LC_CAUSE_ALLOC)) memset(line->costs, 0, sizeof line->costs);
    }
    for (size_t i = 0; i < from->lines.count; i++) {
        lc_group *line = &from->lines.items[i];
        for (lc_cause cause = LC_CAUSE_NONE + 1; cause < LC_CAUSE_COUNT; cause++) {
            if (line->causes.of[cause] <= 0 || !finding_for(from, line->frame, cause)) continue;
            from->explained.of[cause] += line->causes.of[cause];
            line->causes.of[cause] = 0;
        }
    }
}

/* `, mostly at solve.c:5`, or nothing unless that line is mine and has most of the cost. */
static const char *place_of(adviser *from, lc_frame_id line, double part, double cost) {
    if (!from->selection->marks[line].mine || part <= cost / 2) return "";
    return lc_arena_format(&from->labeller.arena, ", %s at %s", part < cost ? "mostly" : "all",
                           lc_label_frame(&from->labeller, line, LC_BY_LINE).name);
}

static const char *tip_on_chore(adviser *from, topic on, lc_arena *arena) {
    const lc_line_chores *costliest = from->chores.items;
    for (const lc_line_chores *line = costliest; line < from->chores.items + from->chores.count; line++)
        if (lc_causes_sum(&line->costs[on.chore]) > lc_causes_sum(&costliest->costs[on.chore])) costliest = line;
    return lc_arena_format(arena, "%s takes %s%s. %s", chore_words[on.chore].label,
                           lc_share_figure(on.cost, from->selection->cost.value).text,
                           place_of(from, costliest->frame, lc_causes_sum(&costliest->costs[on.chore]), on.cost),
                           cure_for(costliest, on.chore));
}

static const char *count_of_collections(lc_arena *arena, const lc_profile *profile, lc_cause cause) {
    uint64_t count = profile->info.collections;
    if (!count || (cause != LC_CAUSE_GC && cause != LC_CAUSE_ALLOC)) return "";
    return lc_arena_format(arena, " The run had %s collection%s.", lc_count_figure((double)count).text,
                           count == 1 ? "" : "s");
}

static const char *tip_on_cause(adviser *from, topic on, lc_arena *arena) {
    const lc_selection *selection = from->selection;
    lc_frame_id line = 0;
    double most = 0;
    for (const lc_group *each = from->lines.items; each < from->lines.items + from->lines.count; each++) {
        double part = each->causes.of[on.cause] + (on.cause == LC_CAUSE_GC ? each->causes.of[LC_CAUSE_ALLOC] : 0);
        if (each->frame && part > most) line = each->frame, most = part;
    }
    const lc_cause_words *words = lc_cause_words_in(selection, on.cause);
    const lc_finding_row *finding = most > on.cost / 2 ? finding_for(from, line, on.cause) : NULL;
    return lc_arena_format(arena, "%s%s takes %s%s%s.%s %s", words->label,
                           from->joins_gc && on.cause == LC_CAUSE_GC ? ", with allocation," : "",
                           from->explained.of[on.cause] > 0 ? "another " : "",
                           lc_share_figure(on.cost, selection->cost.value).text, place_of(from, line, most, on.cost),
                           count_of_collections(arena, selection->profile, on.cause),
                           finding ? finding->message : words->advice);
}

static int costliest_first(const void *left, const void *right) {
    const topic *a = left, *b = right;
    if (a->cost != b->cost) return a->cost > b->cost ? -1 : 1;
    return a->cause != b->cause ? (int)a->cause - (int)b->cause : (int)a->chore - (int)b->chore;
}

static size_t rank_topics(adviser *from, topic topics[LC_CHORE_COUNT + LC_CAUSE_COUNT]) {
    size_t count = 0;
    double in_kernel = sum_causes(from).of[LC_CAUSE_SYSTEM];
    for (lc_chore chore = LC_CHORE_NONE + 1; from->chores.count && chore < LC_CHORE_COUNT; chore++) {
        double cost = set_chore_apart(from, chore, in_kernel);
        if (cost > 0) topics[count++] = (topic){.chore = chore, .cost = cost};
    }
    lc_causes causes = sum_causes(from);
    from->joins_gc = lc_join_memory_causes(&causes);
    for (lc_cause cause = LC_CAUSE_NONE + 1; cause < LC_CAUSE_COUNT; cause++)
        if (causes.of[cause] > 0 && causes.of[cause] >= DOMINANT * from->selection->cost.value)
            topics[count++] = (topic){.cause = cause, .cost = causes.of[cause]};
    qsort(topics, count, sizeof *topics, costliest_first);
    return count;
}

lc_advice lc_advise(const lc_selection *selection, bool shows_findings) {
    lc_advice advice = {0};
    if (!lc_causes_apply(selection)) return advice;
    adviser from = {selection,
                    lc_group_by(selection, LC_BY_LINE),
                    .chores = lc_find_chores(selection),
                    .labeller = lc_labeller_for(selection),
                    .findings = lc_rank_findings(selection),
                    .loops = lc_nest_loops(selection->profile)};
    for (uint32_t i = 0; from.chores.count && i < from.lines.count; i++)
        *lc_map_at(&from.rows, lc_group_key(selection->profile, &from.lines.items[i], LC_BY_LINE)) = i + 1;
    index_inferred(&from);
    if (shows_findings) set_findings_apart(&from);
    topic topics[LC_CHORE_COUNT + LC_CAUSE_COUNT];
    size_t count = rank_topics(&from, topics);
    for (size_t i = 0; i < LC_MIN(count, (size_t)MOST_TIPS); i++)
        LC_PUSH(advice.tips, (topics[i].chore ? tip_on_chore : tip_on_cause)(&from, topics[i], &advice.arena));
    LC_ARRAY_FREE(from.lines);
    lc_map_free(&from.rows);
    lc_map_free(&from.inferred);
    LC_ARRAY_FREE(from.chores);
    lc_labeller_free(&from.labeller);
    LC_ARRAY_FREE(from.findings);
    LC_ARRAY_FREE(from.loops);
    return advice;
}

void lc_advice_free(lc_advice *advice) {
    LC_ARRAY_FREE(advice->tips);
    lc_arena_free(&advice->arena);
}

const char *lc_advice_on_line(const lc_selection *selection, const lc_chores *chores, uint64_t place,
                              const lc_causes *causes, lc_cause cause, lc_line_findings findings) {
    for (size_t i = 0; i < findings.count; i++)
        if (lc_finding_explains(&findings.items[i], cause)) return NULL;
    for (size_t i = 0; i < chores->count; i++) {
        const lc_line_chores *line = &chores->items[i];
        if (lc_frame_key(selection->profile, line->frame, LC_BY_LINE) != place) continue;
        for (lc_chore chore = LC_CHORE_NONE + 1; chore < LC_CHORE_COUNT; chore++)
            if (lc_causes_sum(&line->costs[chore]) > (cause ? causes->of[cause] : lc_causes_sum(causes)) / 2 &&
                (!cause || line->costs[chore].of[cause] > 0))
                return cure_for(line, chore);
    }
    return cause ? lc_cause_words_in(selection, cause)->advice : NULL;
}
