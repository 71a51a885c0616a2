#include "runtimes/julia/record/advice/findings.h"

#include <string.h>

#include "base/lines.h"
#include "os/clock.h"
#include "runtimes/julia/record/advice/line_syntax.h"
#include "runtimes/julia/record/advice/rules.h"

/* Of the running time. */
#define LEAST_SHARE 0.05
enum { FEWEST_SAMPLES = 12, LINES_OF_A_LOOP = 20 };

/* From the frame's line plus `skipped` on. Empty where the source is missing, or may have changed. */
static lc_text lines_at(const lc_profile *profile, lc_frame frame, size_t skipped, size_t count) {
    const lc_source *source = lc_profile_find_source(profile, frame.file);
    bool is_sure = source && !(source->flags & LC_SOURCE_NEWER_THAN_CODE);
    lc_lines lines = is_sure ? lc_split_lines(source->text, source->length) : (lc_lines){0};
    size_t first = frame.line - 1 + skipped;
    lc_text text = {"", 0};
    if (first < lines.count) {
        lc_text last = lines.items[LC_MIN(first + count, lines.count) - 1];
        text = (lc_text){lines.items[first].text, (size_t)(last.text - lines.items[first].text) + last.length};
    }
    LC_ARRAY_FREE(lines);
    return text;
}

/* A loop at top level is slow in all of its lines, and its costliest speaks for them. */
static bool is_said_already(const lc_profile *profile, lc_frame frame, const char *kind) {
    uint32_t reach = strcmp(kind, LC_TOP_LEVEL_LOOP) == 0 ? LINES_OF_A_LOOP : 0;
    for (size_t i = 0; i < profile->findings.count; i++) {
        const lc_finding *each = &profile->findings.items[i];
        if (each->file == frame.file && each->line + reach >= frame.line && each->line <= frame.line + reach &&
            strcmp(lc_profile_text(profile, each->kind), kind) == 0)
            return true;
    }
    return false;
}

static void judge_line(lc_profile *profile, const lc_survey *survey, const lc_line_survey *line) {
    lc_frame frame = profile->frames.items[line->frame];
    char *code = lc_julia_code_in(lines_at(profile, frame, 0, 1));
    lc_arena arena = {0};
    lc_text next = lines_at(profile, frame, 1, LINES_OF_A_LOOP);
    const char *after = lc_arena_text(&arena, next.text, next.length);
    for (const lc_advice_rule *rule = lc_julia_advice_rules; rule->kind; rule++) {
        lc_verdict verdict = rule->judge(&(lc_advice_subject){survey, line, code, after, &arena});
        if (!verdict.message || verdict.stake < LEAST_SHARE * survey->running ||
            verdict.stake * line->whole.samples < FEWEST_SAMPLES * line->whole.cost ||
            is_said_already(profile, frame, rule->kind))
            continue;
        lc_finding row = {frame.file, frame.line,
                          .stake = (uint32_t)LC_MIN(verdict.stake / LC_MILLISECOND + 1, UINT32_MAX)};
        row.kind = lc_profile_intern(profile, rule->kind);
        row.message = lc_profile_intern(profile, verdict.message);
        lc_profile_add_finding(profile, row);
    }
    lc_arena_free(&arena);
    free(code);
}

static int costliest_first(const void *left, const void *right) {
    double a = ((const lc_line_survey *)left)->whole.cost, b = ((const lc_line_survey *)right)->whole.cost;
    return (a < b) - (a > b);
}

void lc_julia_add_findings(lc_profile *profile, const lc_block_sizes *sizes) {
    lc_survey survey;
    if (!lc_survey_lines(profile, sizes, &survey)) return;
    if (survey.lines.count) qsort(survey.lines.items, survey.lines.count, sizeof *survey.lines.items, costliest_first);
    for (size_t i = 0; i < survey.lines.count && survey.lines.items[i].whole.cost > LEAST_SHARE * survey.running; i++)
        if (profile->frames.items[survey.lines.items[i].frame].line)
            judge_line(profile, &survey, &survey.lines.items[i]);
    lc_survey_free(&survey);
}
