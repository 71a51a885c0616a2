/* What the screens share, and what each must provide. A screen's state lasts as long as the interface; its view is made
   when it is first shown, and dropped whenever the selection changes. */
#ifndef LC_UI_TUI_SCREEN_H
#define LC_UI_TUI_SCREEN_H

#include "base/buffer.h"
#include "query/calls/tree.h"
#include "ui/tui/actions.h"
#include "ui/tui/display.h"
#include "ui/tui/model.h"
#include "view/labels/label.h"

/* The row or box that is selected. Its label's name is NULL if there is none. */
typedef struct {
    lc_label label;
    lc_grouping by;
    const char *old_source;          /* in a comparison, what an edited line was */
    const lc_rank_stats *rank_stats; /* or NULL, and a line's is then looked up */
} lc_subject;

/* A tree tells my frames apart by line, and library frames by function. */
static inline lc_subject lc_subject_in_tree(lc_label label) {
    return (lc_subject){.label = label, .by = label.mine ? LC_BY_LINE : LC_BY_FUNCTION};
}

typedef struct {
    size_t count, at, first_shown;
} lc_list_cursor;

typedef enum {
    LC_LINES,
    LC_FLAME,
    LC_SOURCE,
    LC_CALLERS,
    LC_TABLE,
    LC_TIME,
    LC_TIMELINE,
    LC_SCREEN_COUNT
} lc_screen_id;

typedef struct lc_tui lc_tui;

typedef struct {
    const char *name;
    const char *hints;                /* the keys that matter most here */
    const char *hints_when_comparing; /* or NULL, if they are the same */
    size_t state_size;                /* it starts zeroed */
    bool fits_width;                  /* its view is made again when the width changes */
    bool is_list; /* one line of headings, and then a line for each item; the cursor's keys are then not its job */

    /* Makes the view, and sets the cursor's count. */
    void (*prepare)(lc_tui *tui, void *state);
    /* Frees the view; or with `for_good`, once that is gone, what outlasts it. */
    void (*release)(void *state, bool for_good);
    /* Draws the body, from the display's cursor on. */
    void (*draw)(lc_tui *tui, void *state);
    lc_subject (*subject_at)(lc_tui *tui, void *state, size_t index);
    /* These may be NULL. `act` returns whether the action was the screen's. `aim` comes before `prepare`. */
    bool (*act)(lc_tui *tui, void *state, lc_action action);
    void (*point)(lc_tui *tui, void *state, lc_input mouse);
    void (*aim)(lc_tui *tui, void *state, const lc_subject *subject);
    /* For trees: the nearest row of mine that the selected one lies under, or else none. */
    lc_subject (*owner)(lc_tui *tui, void *state);
    /* Brings a row that matches the search out of hiding and selects it, if there is one. */
    bool (*reveal)(lc_tui *tui, void *state);
} lc_screen;

extern const lc_screen lc_lines_screen, lc_flame_screen, lc_source_screen, lc_callers_screen, lc_table_screen,
    lc_time_screen, lc_timeline_screen, lc_changes_screen;

enum { LC_BODY_ROW = 2, LC_FOOTER_ROWS = 2 };

struct lc_tui {
    lc_display display;
    lc_tui_model model;
    lc_screen_id current;
    struct {
        void *state;
        lc_list_cursor cursor;
        bool is_prepared, is_aimed;
    } screens[LC_SCREEN_COUNT];
    lc_buffer message, search;
    bool is_typing, shows_help, is_done;
    size_t help_scroll;
    int width; /* of the last drawing */
};

/* screens.c */

/* A comparison has the changes in place of the lines, and the flame graph. Only spans make a timeline. */
lc_screen_id lc_screen_count(const lc_tui *tui);
const lc_screen *lc_screen_at(const lc_tui *tui, lc_screen_id id);
lc_list_cursor *lc_tui_cursor(lc_tui *tui);
int lc_tui_body_height(const lc_tui *tui);
/* Prepares the current screen if need be, and returns its state. */
void *lc_tui_state(lc_tui *tui);
lc_subject lc_tui_subject(lc_tui *tui);
/* Shows a screen, aimed at the subject that is selected now if it takes one. */
void lc_tui_show(lc_tui *tui, lc_screen_id id);
/* Drops one screen's view, or all. */
void lc_tui_release(lc_tui *tui, lc_screen_id id);
void lc_tui_release_all(lc_tui *tui);
/* The costliest branch that matches the search, or 0. */
uint32_t lc_tui_search_tree(lc_tui *tui, const lc_tree *tree, lc_labeller *labeller);
/* The label of the branch or of its nearest ancestor that is mine, or else one with no name. */
lc_label lc_nearest_of_mine(const lc_tree *tree, lc_labeller *labeller, uint32_t branch);
/* Applies the edit of the query that the caller has made. */
void lc_tui_apply(lc_tui *tui);
bool lc_tui_matches_search(lc_tui *tui, const lc_label *label);
/* Until the next key. */
void lc_tui_say(lc_tui *tui, const char *format, ...) LC_PRINTF(2, 3);

/* layout.c: all that is around a screen's body. */
void lc_tui_draw(lc_tui *tui);
/* The screen whose tab is at that column, or lc_screen_count. */
lc_screen_id lc_tui_tab_at(const lc_tui *tui, int column);

/* input.c */
void lc_tui_handle(lc_tui *tui, lc_input input);

/* editor.c */
void lc_tui_edit(lc_tui *tui, lc_label place);

#endif
