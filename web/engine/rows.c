#include "rows.h"

#include <string.h>

#include "view/wording/causes.h"
#include "view/wording/query_flags.h"

void lc_page_name_parts(lc_json_writer *json, const char *name, const char *text, lc_name_parts parts) {
    if (!text || !parts.third) {
        lc_json_text(json, name, NULL);
        return;
    }
    const size_t ends[] = {0, parts.second, parts.third, strlen(text)};
    lc_json_open(json, name, '[');
    for (size_t i = 1; i < LC_COUNT_OF(ends); i++) {
        char *part = lc_format("%.*s", (int)(ends[i] - ends[i - 1]), text + ends[i - 1]);
        lc_json_text(json, NULL, part);
        free(part);
    }
    lc_json_close(json, ']');
}

void lc_page_label(lc_json_writer *json, const lc_label *label, lc_grouping by) {
    lc_arena texts = {0};
    lc_json_label(json, label);
    lc_page_name_parts(json, "name_parts", label->name, label->name_parts);
    lc_page_name_parts(json, "function_parts", label->function, label->function_parts);
    lc_json_text(json, "container", label->container);
    lc_json_text(json, "source", label->source);
    lc_json_text(json, "pattern", lc_pattern_for(&texts, label, by));
    lc_json_known(json, "line_to_open", label->line_to_open);
    lc_json_known(json, "tid", label->tid);
    lc_json_flag(json, "mine", label->mine);
    lc_json_flag(json, "is_line", label->is_line);
    lc_json_flag(json, "is_rest", label->is_rest);
    lc_json_findings(json, label->findings);
    lc_arena_free(&texts);
}

void lc_page_causes(lc_json_writer *json, const lc_causes *causes) {
    lc_cause ranked[LC_CAUSE_COUNT];
    int count = lc_main_causes(causes, ranked);
    lc_json_causes(json, causes);
    lc_json_open(json, "main_causes", '[');
    for (int i = 0; i < count; i++) lc_json_text(json, NULL, lc_words_for(ranked[i])->name);
    lc_json_close(json, ']');
}
