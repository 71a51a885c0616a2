#include "rows.h"

#include "view/wording/causes.h"
#include "view/wording/query_flags.h"

static void put_parts(lc_json_writer *json, const char *name, const char *text, lc_name_parts parts, lc_arena *texts) {
    if (!text || !parts.third) return;
    lc_json_open(json, name, '[');
    lc_json_text(json, NULL, lc_arena_text(texts, text, parts.second));
    lc_json_text(json, NULL, lc_arena_text(texts, text + parts.second, parts.third - parts.second));
    lc_json_text(json, NULL, text + parts.third);
    lc_json_close(json, ']');
}

void lc_page_label(lc_json_writer *json, const lc_label *label, lc_grouping by) {
    lc_arena texts = {0};
    lc_json_label(json, label);
    put_parts(json, "name_parts", label->name, label->name_parts, &texts);
    put_parts(json, "function_parts", label->function, label->function_parts, &texts);
    lc_json_text(json, "container", label->container);
    lc_json_text(json, "source", label->source);
    lc_json_text(json, "pattern", lc_pattern_for(&texts, label, by));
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
