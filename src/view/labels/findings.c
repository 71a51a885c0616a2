#include "view/labels/findings.h"

#include <string.h>

#include "base/map.h"
#include "query/causes/classifier.h"
#include "view/wording/causes.h"

static int by_place(const void *left, const void *right) {
    const lc_finding_row *a = left, *b = right;
    if (a->place != b->place) return a->place < b->place ? -1 : 1;
    if (a->stake != b->stake) return a->stake > b->stake ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

/* The stake of these is elapsed time, and that of the others is the CPU time of all threads together. */
static bool holds_up_clock(const lc_finding_row *finding) {
    return lc_matches_any("serial imbalance oversubscribed small-region", finding->kind);
}

static int by_stake(const void *left, const void *right) {
    const lc_finding_row *a = left, *b = right;
    if (holds_up_clock(a) != holds_up_clock(b)) return holds_up_clock(a) ? -1 : 1;
    return a->stake == b->stake ? by_place(a, b) : a->stake > b->stake ? -1 : 1;
}

void lc_sort_by_stake(lc_finding_row *findings, size_t count) {
    if (count) qsort(findings, count, sizeof *findings, by_stake);
}

lc_finding_table lc_sort_findings(const lc_profile *profile) {
    lc_finding_table table = {0};
    for (size_t i = 0; i < profile->findings.count; i++) {
        const lc_finding *finding = &profile->findings.items[i];
        LC_PUSH(table,
                (lc_finding_row){lc_pair(finding->file, finding->line), i, lc_profile_text(profile, finding->kind),
                                 lc_profile_text(profile, finding->message), finding->stake});
    }
    if (table.count) qsort(table.items, table.count, sizeof *table.items, by_place);
    return table;
}

lc_line_findings lc_findings_between(const lc_finding_table *table, lc_string file, uint32_t from, uint32_t to) {
    uint64_t place = lc_pair(file, from);
    size_t first = 0, count = 0;
    for (size_t end = table->count; first < end;) {
        size_t middle = first + (end - first) / 2;
        if (table->items[middle].place < place)
            first = middle + 1;
        else
            end = middle;
    }
    while (first + count < table->count && table->items[first + count].place < lc_pair(file, to)) count++;
    return (lc_line_findings){count ? &table->items[first] : NULL, count};
}

lc_line_findings lc_findings_at(const lc_finding_table *table, lc_string file, uint32_t line) {
    return lc_findings_between(table, file, line, line + 1);
}

/* The caller frees the map. */
static lc_map lines_with_cost(const lc_selection *selection) {
    const lc_profile *profile = selection->profile;
    bool *has_cost = lc_alloc(profile->frames.count, sizeof *has_cost);
    for (uint32_t node = 1; node < selection->node_count; node++) has_cost[selection->nodes[node].frame] = true;
    lc_map lines = {0};
    for (lc_frame_id id = 1; id < profile->frames.count; id++)
        if (has_cost[id] && selection->marks[id].role == LC_ROLE_SHOWN)
            *lc_map_at(&lines, lc_pair(profile->frames.items[id].file, profile->frames.items[id].line)) = true;
    free(has_cost);
    return lines;
}

bool lc_finding_applies(const lc_selection *selection, const lc_finding_row *finding) {
    bool counts_allocations =
        selection->measure == LC_MEASURE_ALLOC_BYTES || selection->measure == LC_MEASURE_ALLOC_COUNT;
    return !finding->stake || lc_causes_apply(selection) ||
           (counts_allocations && lc_finding_explains(finding, LC_CAUSE_ALLOC));
}

lc_finding_table lc_rank_findings(const lc_selection *selection) {
    lc_finding_table table = lc_sort_findings(selection->profile);
    lc_sort_by_stake(table.items, table.count);
    lc_map lines = table.count && table.items[0].stake ? lines_with_cost(selection) : (lc_map){0};
    size_t kept = 0;
    for (size_t i = 0; i < table.count && table.items[i].stake; i++)
        if (lc_finding_applies(selection, &table.items[i]) && lc_map_get(&lines, table.items[i].place))
            table.items[kept++] = table.items[i];
    table.count = kept;
    lc_map_free(&lines);
    return table;
}

bool lc_holds_finding(lc_line_findings findings, const lc_finding_row *finding) {
    for (size_t i = 0; i < findings.count; i++)
        if (findings.items[i].order == finding->order) return true;
    return false;
}

bool lc_is_about_build(const lc_finding_row *finding) {
    return strcmp(finding->kind, LC_UNOPTIMISED) == 0;
}

bool lc_finding_explains(const lc_finding_row *finding, lc_cause cause) {
    enum { MEMORY = 1 << LC_CAUSE_MEMORY, ATOMIC = 1 << LC_CAUSE_ATOMIC, CHAIN = 1 << LC_CAUSE_CHAIN };
    static const struct {
        const char *kind;
        unsigned causes;
    } explained[] = {
        {"stride", MEMORY},
        {"indirect", MEMORY | CHAIN},
        {"streaming", MEMORY},
        {"false-sharing", MEMORY | ATOMIC | CHAIN},
        {"scalar", CHAIN},
        {"bounds-check", CHAIN},
        {"subnormal", CHAIN | 1 << LC_CAUSE_DIVIDE},
    };
    for (size_t i = 0; finding->stake && i < LC_COUNT_OF(explained); i++)
        if (strcmp(finding->kind, explained[i].kind) == 0) return explained[i].causes >> cause & 1;
    LC_FOR_RUNTIMES_WITH (id, lc_rules_of, finding_kinds)
        for (const lc_finding_kind *each = lc_rules_of[id]->finding_kinds; each->kind; each++)
            if (strcmp(finding->kind, each->kind) == 0) return each->causes >> cause & 1;
    return false;
}
