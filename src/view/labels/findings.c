#include "view/labels/findings.h"

#include "base/map.h"

static int by_place(const void *left, const void *right) {
    const lc_finding_row *a = left, *b = right;
    if (a->place != b->place) return a->place < b->place ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

lc_finding_table lc_sort_findings(const lc_profile *profile) {
    lc_finding_table table = {0};
    for (size_t i = 0; i < profile->findings.count; i++) {
        const lc_finding *finding = &profile->findings.items[i];
        LC_PUSH(table,
                (lc_finding_row){lc_pair(finding->file, finding->line), i, lc_profile_text(profile, finding->kind),
                                 lc_profile_text(profile, finding->message)});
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
