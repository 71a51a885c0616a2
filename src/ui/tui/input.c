/* What keys and the mouse do on every screen. */
#include "ui/tui/screen.h"
#include "view/wording/query_flags.h"

enum { ESCAPE = 27, DELETE = 127, LAST_BYTE = 255, WHEEL_ROWS = 3, LONGEST_SEARCH = 200 };

static bool move_cursor(lc_tui *tui, lc_action action, size_t *at, size_t count) {
    size_t page = (size_t)lc_tui_body_height(tui) - 1, last = LC_MAX(count, (size_t)1) - 1;
    switch (action) {
    case LC_DO_UP: *at -= *at > 0; return true;
    case LC_DO_DOWN: *at += *at < last; return true;
    case LC_DO_PAGE_UP: *at -= LC_MIN(*at, page); return true;
    case LC_DO_PAGE_DOWN: *at = LC_MIN(*at + page, last); return true;
    case LC_DO_FIRST: *at = 0; return true;
    case LC_DO_LAST: *at = last; return true;
    default: return false;
    }
}

static void search(lc_tui *tui, bool backwards) {
    void *state = lc_tui_state(tui);
    lc_list_cursor *cursor = lc_tui_cursor(tui);
    const char *wanted = lc_buffer_text(&tui->search);
    const lc_screen *screen = lc_screen_at(tui, tui->current);
    if (!*wanted) {
        lc_tui_say(tui, "Press / to search.");
        return;
    }
    for (size_t step = 1; step <= cursor->count; step++) {
        size_t at = (cursor->at + (backwards ? cursor->count - step : step)) % cursor->count;
        lc_label label = screen->subject_at(tui, state, at).label;
        if (!lc_tui_matches_search(tui, &label)) continue;
        cursor->at = at;
        return;
    }
    if (!screen->reveal || !screen->reveal(tui, state)) lc_tui_say(tui, "Nothing in this view has '%s'.", wanted);
}

static void type(lc_tui *tui, int key) {
    lc_buffer *text = &tui->search;
    tui->is_typing = key != ESCAPE && lc_action_for(key) != LC_DO_ENTER;
    if (key == DELETE || key == '\b') {
        while (text->count && (text->items[--text->count] & 0xc0) == 0x80) continue;
    } else if (key == 'U' - '@') {
        text->count = 0;
    } else if (key >= ' ' && key <= LAST_BYTE && text->count < LONGEST_SEARCH) {
        LC_PUSH(*text, (char)key);
    } else if (!tui->is_typing && key != ESCAPE) {
        search(tui, false);
    }
}

static void add_filter(lc_tui *tui, lc_filter_kind kind) {
    lc_subject subject = lc_tui_subject(tui);
    lc_arena *arena = &tui->model.arena;
    lc_filter filter = {kind, subject.label.name ? lc_pattern_for(arena, &subject.label, subject.by) : NULL};
    if (subject.label.tid && kind == LC_FILTER_UNDER)
        filter = (lc_filter){LC_FILTER_THREAD, lc_arena_format(arena, "%u", subject.label.tid)};
    if (!filter.text) {
        lc_tui_say(tui, "No filter can stand for this row.");
        return;
    }
    lc_query *query = lc_tui_model_edit(&tui->model);
    LC_PUSH(query->filters, filter);
    lc_tui_apply(tui);
}

static void next_metric(lc_tui *tui) {
    const lc_profile *profile = tui->model.profile;
    lc_metric_id metric = 0;
    if (profile->metrics.count < 2) {
        lc_tui_say(tui, "This profile has one metric. --wall and --allocs record more.");
        return;
    }
    lc_profile_find_metric(profile, tui->model.selection.metric, &metric);
    const lc_join *join = tui->model.join;
    const char *name;
    do {
        metric = (metric + 1) % profile->metrics.count;
        name = lc_profile_text(profile, profile->metrics.items[metric].name);
    } while (join && !lc_share_metric(join, name));
    lc_tui_model_edit(&tui->model)->metric = metric || join ? lc_arena_format(&tui->model.arena, "%s", name) : NULL;
    lc_tui_apply(tui);
}

static void change_query(lc_tui *tui, lc_action action) {
    lc_tui_model *model = &tui->model;
    lc_query *query = lc_tui_model_edit(model);
    if (action == LC_DO_ALL) query->all = !query->all;
    if (action == LC_DO_SORT) query->order = (lc_order){(query->order.column + 1) % LC_SORT_COUNT, false};
    if (action == LC_DO_REVERSE) query->order.reversed = !query->order.reversed;
    if (action == LC_DO_RECENT) query->by_time = model->recent_only = !model->recent_only;
    lc_tui_apply(tui);
    bool is_ranking = tui->current == LC_LINES || tui->current == LC_TABLE;
    if (is_ranking && action != LC_DO_RECENT) *lc_tui_cursor(tui) = (lc_list_cursor){0};
}

static void undo(lc_tui *tui) {
    if (tui->model.history.count) lc_tui_release_all(tui);
    lc_error error;
    if (!lc_tui_model_undo(&tui->model, &error)) lc_tui_say(tui, "%s", error.message);
}

static void act(lc_tui *tui, lc_action action) {
    const lc_screen *screen = lc_screen_at(tui, tui->current);
    void *state = lc_tui_state(tui);
    lc_list_cursor *cursor = lc_tui_cursor(tui);
    if (screen->act && screen->act(tui, state, action)) return;
    if (screen->is_list && move_cursor(tui, action, &cursor->at, cursor->count)) return;
    switch (action) {
    case LC_DO_SEARCH:
        tui->is_typing = true;
        tui->search.count = 0;
        break;
    case LC_DO_NEXT_MATCH:
    case LC_DO_LAST_MATCH: search(tui, action == LC_DO_LAST_MATCH); break;
    case LC_DO_NEXT_SCREEN: lc_tui_show(tui, (tui->current + 1) % lc_screen_count(tui)); break;
    case LC_DO_LAST_SCREEN: lc_tui_show(tui, (tui->current + lc_screen_count(tui) - 1) % lc_screen_count(tui)); break;
    case LC_DO_SOURCE: lc_tui_show(tui, LC_SOURCE); break;
    case LC_DO_INSTRUCTIONS:
        lc_tui_show(tui, LC_SOURCE);
        if (tui->current == LC_SOURCE) lc_source_screen.act(tui, lc_tui_state(tui), action);
        break;
    case LC_DO_ENTER:
    case LC_DO_CALLERS: lc_tui_show(tui, LC_CALLERS); break;
    case LC_DO_EDIT: lc_tui_edit(tui, lc_tui_subject(tui).label); break;
    case LC_DO_FOCUS: add_filter(tui, LC_FILTER_UNDER); break;
    case LC_DO_HIDE: add_filter(tui, LC_FILTER_HIDE); break;
    case LC_DO_DROP: add_filter(tui, LC_FILTER_NOT_UNDER); break;
    case LC_DO_UNDO: undo(tui); break;
    case LC_DO_METRIC: next_metric(tui); break;
    case LC_DO_ALL:
    case LC_DO_SORT:
    case LC_DO_REVERSE:
    case LC_DO_RECENT: change_query(tui, action); break;
    case LC_DO_HELP:
        tui->shows_help = true;
        tui->help_scroll = 0;
        break;
    case LC_DO_QUIT: tui->is_done = true; break;
    default: break;
    }
}

static void press_key(lc_tui *tui, int key) {
    if (tui->is_typing)
        type(tui, key);
    else if (tui->shows_help)
        tui->shows_help = move_cursor(tui, lc_action_for(key), &tui->help_scroll, LC_DO_NOTHING * 4);
    else if (key >= '1' && key < '1' + LC_SCREEN_COUNT)
        lc_tui_show(tui, (lc_screen_id)(key - '1'));
    else
        act(tui, lc_action_for(key));
}

/* A click selects a row, and a click on the selected row opens it. */
static void point(lc_tui *tui, lc_input mouse) {
    const lc_screen *screen = lc_screen_at(tui, tui->current);
    void *state = lc_tui_state(tui);
    lc_list_cursor *cursor = lc_tui_cursor(tui);
    bool is_press = mouse.kind == LC_INPUT_PRESS;
    if (is_press && mouse.row == 0 && lc_tui_tab_at(tui, mouse.column) < lc_screen_count(tui))
        lc_tui_show(tui, lc_tui_tab_at(tui, mouse.column));
    mouse.row -= LC_BODY_ROW;
    /* A drag may end anywhere. */
    if (is_press && (mouse.row < 0 || mouse.row >= lc_tui_body_height(tui))) return;
    if (screen->point) screen->point(tui, state, mouse);
    size_t row = cursor->first_shown + (size_t)mouse.row - 1;
    if (!screen->is_list || !is_press) return;
    if (!mouse.row)
        act(tui, LC_DO_SORT);
    else if (row == cursor->at)
        act(tui, LC_DO_ENTER);
    else if (row < cursor->count)
        cursor->at = row;
}

void lc_tui_handle(lc_tui *tui, lc_input input) {
    if (input.kind != LC_INPUT_RELEASE) tui->message.count = 0;
    if (input.kind == LC_INPUT_END) tui->is_done = true;
    if (input.kind == LC_INPUT_KEY) press_key(tui, input.key);
    for (int i = 0; input.kind == LC_INPUT_WHEEL && !tui->is_typing && i < WHEEL_ROWS; i++)
        press_key(tui, lc_bindings[input.key < 0 ? LC_DO_UP : LC_DO_DOWN].codes[0]);
    if (input.kind == LC_INPUT_PRESS && (tui->shows_help || tui->is_typing))
        tui->shows_help = tui->is_typing = false;
    else if (input.kind == LC_INPUT_PRESS || input.kind == LC_INPUT_RELEASE)
        point(tui, input);
}
