#include <stdarg.h>
#include <string.h>

#include "ui/tui/screen.h"

lc_screen_id lc_screen_count(const lc_tui *tui) {
    if (tui->model.old_profile) return LC_FLAME + 1;
    /* A file that is replaced may lose its spans, and the screen must then still be released. */
    bool was_shown = tui->current == LC_TIMELINE || tui->screens[LC_TIMELINE].is_prepared;
    return tui->model.profile->samples.spans.count || was_shown ? LC_SCREEN_COUNT : LC_TIMELINE;
}

const lc_screen *lc_screen_at(const lc_tui *tui, lc_screen_id id) {
    static const lc_screen *const screens[LC_SCREEN_COUNT] = {&lc_lines_screen,   &lc_flame_screen, &lc_source_screen,
                                                              &lc_callers_screen, &lc_table_screen, &lc_time_screen,
                                                              &lc_timeline_screen};
    return tui->model.old_profile && id == LC_LINES ? &lc_changes_screen : screens[id];
}

lc_list_cursor *lc_tui_cursor(lc_tui *tui) {
    return &tui->screens[tui->current].cursor;
}

int lc_tui_body_height(const lc_tui *tui) {
    return LC_MAX(tui->display.height - LC_BODY_ROW - LC_FOOTER_ROWS, 2);
}

void *lc_tui_state(lc_tui *tui) {
    void *state = tui->screens[tui->current].state;
    if (!tui->screens[tui->current].is_prepared) lc_screen_at(tui, tui->current)->prepare(tui, state);
    tui->screens[tui->current].is_prepared = true;
    lc_list_cursor *cursor = lc_tui_cursor(tui);
    cursor->at = LC_MIN(cursor->at, LC_MAX(cursor->count, (size_t)1) - 1);
    return state;
}

lc_subject lc_tui_subject(lc_tui *tui) {
    void *state = lc_tui_state(tui);
    const lc_list_cursor *cursor = lc_tui_cursor(tui);
    return cursor->count ? lc_screen_at(tui, tui->current)->subject_at(tui, state, cursor->at) : (lc_subject){0};
}

static bool is_a_place(const lc_subject *subject) {
    return !subject->label.is_rest && (subject->label.function || subject->label.file || subject->label.module);
}

static lc_subject subject_for(lc_tui *tui, lc_screen_id id) {
    lc_subject subject = lc_tui_subject(tui);
    const lc_screen *from = lc_screen_at(tui, tui->current);
    if (id == LC_SOURCE && from->owner && subject.label.name && tui->model.selection.only_mine) {
        lc_subject owner = from->owner(tui, lc_tui_state(tui));
        if (owner.label.name) return owner;
    }
    if (is_a_place(&subject) || tui->screens[id].is_aimed) return subject;
    tui->current = LC_LINES;
    return lc_tui_subject(tui);
}

void lc_tui_show(lc_tui *tui, lc_screen_id id) {
    if (id >= lc_screen_count(tui)) {
        lc_tui_say(tui, tui->model.old_profile
                            ? "A comparison has two views. Open one run alone for its source and callers."
                            : "A timeline needs zones or GPU work. Record with --zones or --gpu.");
        return;
    }
    lc_subject subject = lc_screen_at(tui, id)->aim ? subject_for(tui, id) : (lc_subject){0};
    tui->current = id;
    if (!is_a_place(&subject)) return;
    tui->screens[id].is_aimed = true;
    lc_screen_at(tui, id)->aim(tui, tui->screens[id].state, &subject);
    lc_tui_release(tui, id);
}

void lc_tui_release(lc_tui *tui, lc_screen_id id) {
    if (tui->screens[id].is_prepared) lc_screen_at(tui, id)->release(tui->screens[id].state, false);
    tui->screens[id].is_prepared = false;
}

void lc_tui_release_all(lc_tui *tui) {
    for (lc_screen_id id = 0; id < lc_screen_count(tui); id++) lc_tui_release(tui, id);
}

void lc_tui_apply(lc_tui *tui) {
    lc_tui_release_all(tui);
    lc_error error;
    if (!lc_tui_model_apply(&tui->model, &error)) lc_tui_say(tui, "%s", error.message);
}

bool lc_tui_matches_search(lc_tui *tui, const lc_label *label) {
    const char *texts[] = {label->name, label->function, label->source};
    for (size_t i = 0; i < LC_COUNT_OF(texts); i++)
        if (texts[i] && strcasestr(texts[i], lc_buffer_text(&tui->search))) return true;
    return false;
}

uint32_t lc_tui_search_tree(lc_tui *tui, const lc_tree *tree, lc_labeller *labeller) {
    enum { UNTRIED, MATCHES, DIFFERS };
    uint8_t *verdicts = lc_alloc(labeller->selection->profile->frames.count, sizeof *verdicts);
    uint32_t best = 0;
    for (uint32_t i = 1; i < tree->count; i++) {
        const lc_branch *branch = &tree->items[i];
        if (!branch->total.samples || (best && branch->total.value <= tree->items[best].total.value)) continue;
        if (verdicts[branch->frame] == UNTRIED) {
            lc_label label =
                lc_label_frame(labeller, branch->frame, lc_tree_grouping(labeller->selection, branch->frame));
            verdicts[branch->frame] = lc_tui_matches_search(tui, &label) ? MATCHES : DIFFERS;
        }
        if (verdicts[branch->frame] == MATCHES) best = i;
    }
    free(verdicts);
    return best;
}

lc_label lc_nearest_of_mine(const lc_tree *tree, lc_labeller *labeller, uint32_t branch) {
    while (branch && !labeller->selection->marks[tree->items[branch].frame].mine) branch = tree->items[branch].parent;
    return branch ? lc_label_frame(labeller, tree->items[branch].frame, LC_BY_LINE) : (lc_label){0};
}

void lc_tui_say(lc_tui *tui, const char *format, ...) {
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    tui->message.count = 0;
    char *reworded = lc_reword_hints(text, tui->display.terminal.hints);
    lc_buffer_add_text(&tui->message, reworded);
    free(reworded);
}
