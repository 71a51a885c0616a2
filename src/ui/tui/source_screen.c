/* One file, with the cost, the causes and the findings of each line, and the instructions of one. */
#include <string.h>

#include "os/file.h"
#include "ui/text/draw_assembly.h"
#include "ui/text/table.h"
#include "ui/tui/cost_row.h"
#include "view/source/annotations.h"
#include "view/source/listing.h"
#include "view/wording/causes.h"
#include "view/wording/precision.h"

enum { SHARE_WIDTH = 6, NUMBER_WIDTH = 6 };

typedef struct {
    const lc_listing_line *line;
    const char *remark; /* for a row under its line, a finding or a piece of one; otherwise NULL */
    bool starts_remark;
    const lc_assembly_row *instruction; /* for a row of those under its line; otherwise NULL */
} row;

typedef struct {
    const char *file; /* or NULL for the costliest */
    uint32_t wanted_line;
    bool of_function;
    uint32_t open_line; /* whose instructions are shown, or 0 */
    lc_assembly_view assembly;
    lc_assembly_widths widths;
    lc_listing_view view;
    lc_annotations annotations; /* empty unless `of_function` */
    LC_ARRAY(row) rows;
} source;

static void aim(lc_tui *tui, void *state, const lc_subject *subject) {
    source *self = state;
    if (!subject->label.file) return;
    if (!subject->label.mine && tui->model.selection.only_mine) {
        lc_tui_say(tui, "%s is library code. Press a, and its lines have costs too.", subject->label.name);
        return;
    }
    self->open_line = 0;
    self->file = lc_arena_format(&tui->model.arena, "%s", subject->label.file);
    self->wanted_line = LC_MAX(subject->label.line, 1U);
}

static int remark_indent(const lc_terminal *terminal) {
    return 2 * SHARE_WIDTH + 2 + lc_bar_width(terminal) + NUMBER_WIDTH;
}

/* Breaks it at spaces, into as many rows as it needs. */
static void add_remark(const lc_terminal *terminal, source *self, const lc_listing_line *line, const char *text) {
    char *piece = lc_arena_format(&self->view.arena, "%s", text), *last_space = NULL;
    LC_PUSH(self->rows, (row){line, piece, true, NULL});
    for (char *at = piece;; at++) {
        at += strcspn(at, " ");
        char ending = *at;
        *at = '\0';
        if (last_space && remark_indent(terminal) + lc_text_width(terminal, piece) > terminal->width) {
            *last_space = '\0';
            piece = last_space + 1;
            LC_PUSH(self->rows, (row){line, piece, false, NULL});
        }
        if (!ending) return;
        *at = ending;
        last_space = at;
    }
}

static void add_instructions(lc_tui *tui, source *self, const lc_listing_line *line) {
    const lc_terminal *terminal = &tui->display.terminal;
    self->assembly = lc_view_assembly_of_line(&tui->model.selection, self->view.files.items->file, line->number, 0);
    self->widths = lc_measure_assembly(terminal, &self->assembly);
    for (size_t i = 0; i < self->assembly.rows.count; i++)
        LC_PUSH(self->rows, (row){line, .instruction = &self->assembly.rows.items[i]});
    if (!self->assembly.lack) return;
    char *lack = lc_reword_hints(self->assembly.lack, terminal->hints);
    add_remark(terminal, self, line, lack);
    free(lack);
}

static void prepare(lc_tui *tui, void *state) {
    source *self = state;
    const lc_selection *selection = &tui->model.selection;
    bool is_first = !self->file;
    if (is_first) {
        lc_listing_view costliest = lc_view_listing(selection, NULL, NULL, 1, lc_read_source_file);
        if (costliest.files.count)
            aim(tui, self, &(lc_subject){.label = {.file = costliest.files.items->path, .mine = true}});
        lc_listing_view_free(&costliest);
    }
    self->view = lc_view_listing(selection, lc_query_for_beside(tui), self->file, 0, lc_read_source_file);
    lc_list_cursor *cursor = lc_tui_cursor(tui);
    const lc_listing *file = self->view.files.items;
    for (size_t i = 0; self->view.files.count && i < file->lines.count; i++) {
        const lc_listing_line *line = &file->lines.items[i];
        if (is_first ? line->self >= self->view.costliest_line : line->number <= self->wanted_line)
            cursor->at = self->rows.count;
        LC_PUSH(self->rows, (row){.line = line});
        for (size_t f = 0; f < line->findings.count; f++)
            add_remark(&tui->display.terminal, self, line, line->findings.items[f].message);
        if (line->number == self->open_line) add_instructions(tui, self, line);
    }
    cursor->count = self->rows.count;
    if (self->wanted_line)
        cursor->first_shown =
            cursor->at - LC_MIN(cursor->at, (size_t)lc_tui_body_height(tui) / (self->open_line ? 8 : 2));
    const char *warning = self->rows.count ? lc_text_origin_warning(file->origin) : NULL;
    if (warning && self->wanted_line) lc_tui_say(tui, "%s", warning);
    self->wanted_line = 0;
    if (self->of_function && self->rows.count) self->annotations = lc_view_annotations(selection);
}

static void release(void *state, bool for_good) {
    source *self = state;
    if (!for_good) lc_listing_view_free(&self->view);
    lc_assembly_view_free(&self->assembly);
    self->assembly = (lc_assembly_view){0};
    lc_annotations_free(&self->annotations);
    LC_ARRAY_FREE(self->rows);
}

static void draw_costs(lc_terminal *terminal, const source *self, const lc_listing_line *line, bool is_selected) {
    double whole = self->view.selection->cost.value;
    if (self->of_function)
        whole = lc_annotations_enclosing_total(&self->annotations, self->view.files.items->path, line->number);
    bool has_self = line->sampled && whole && line->self, has_total = (line->sampled || line->loop.header) && whole;
    lc_put_fitted(terminal, LC_BOLD, has_self ? lc_part_figure(self->view.selection, line->self, whole).text : "",
                  SHARE_WIDTH, LC_ALIGN_RIGHT);
    lc_put_fitted(terminal, LC_PLAIN,
                  has_total ? lc_part_figure(self->view.selection, lc_shown_total(line), whole).text : "", SHARE_WIDTH,
                  LC_ALIGN_RIGHT);
    lc_put(terminal, LC_PLAIN, " ");
    terminal->highlighted = false;
    double fraction = self->of_function ? lc_shown_total(line) / whole : line->self / self->view.costliest_line;
    lc_put_bar(terminal, has_total ? fraction : 0, lc_bar_width(terminal));
    lc_put(terminal, LC_PLAIN, " ");
    terminal->highlighted = is_selected;
}

static void put_side_metrics(lc_terminal *terminal, lc_style style, const source *self, const double *values) {
    char *columns = lc_after_beside(&self->view.side_metrics, values, NULL);
    lc_put(terminal, style, columns);
    free(columns);
}

static void draw_instruction(lc_tui *tui, const source *self, const lc_assembly_row *instruction, bool is_selected) {
    lc_terminal *terminal = &tui->display.terminal;
    double cost = instruction->self.value;
    lc_put_fitted(terminal, LC_PLAIN, cost != 0 ? lc_cost_share_figure(self->view.selection, cost).text : "",
                  SHARE_WIDTH, LC_ALIGN_RIGHT);
    lc_put_spaces(terminal, SHARE_WIDTH + 1);
    terminal->highlighted = false;
    lc_put_bar(terminal, cost / self->view.costliest_line, lc_bar_width(terminal));
    lc_put(terminal, LC_PLAIN, " ");
    terminal->highlighted = is_selected;
    lc_put(terminal, LC_PLAIN, "  ");
    lc_put_assembly_row(terminal, &self->assembly, self->widths, instruction, terminal->width - tui->display.column);
}

static void draw_row(lc_tui *tui, const source *self, row drawn, bool is_selected) {
    lc_terminal *terminal = &tui->display.terminal;
    terminal->highlighted = is_selected;
    if (drawn.instruction) {
        draw_instruction(tui, self, drawn.instruction, is_selected);
    } else if (drawn.remark) {
        lc_put_spaces(terminal, remark_indent(terminal) - 2);
        lc_put(terminal, LC_WARNING, !drawn.starts_remark ? "  " : terminal->unicode ? "↳ " : "^ ");
        lc_put(terminal, LC_WARNING, drawn.remark);
    } else {
        draw_costs(terminal, self, drawn.line, is_selected);
        put_side_metrics(terminal, LC_PLAIN, self, drawn.line->side_metrics);
        char number[16];
        (void)snprintf(number, sizeof number, "%*u ", NUMBER_WIDTH - 1, drawn.line->number);
        lc_put(terminal, LC_DIM, number);
        lc_figure why = lc_causes_figure(self->view.selection, &drawn.line->causes, lc_is_narrow(terminal));
        int room = terminal->width - tui->display.column - (*why.text ? 2 + lc_text_width(terminal, why.text) : 0);
        lc_figure loop = lc_loop_figure(&drawn.line->loop);
        if (*loop.text) room -= 2 + lc_text_width(terminal, loop.text);
        lc_put_fitted(terminal, LC_PLAIN, drawn.line->text ? drawn.line->text : "", LC_MAX(room, 4), LC_KEEP_START);
        if (*loop.text) {
            lc_put_spaces(terminal, 2);
            lc_put(terminal, LC_DIM, loop.text);
        }
        lc_put_spaces(terminal, 2);
        lc_put(terminal, LC_CAUSE, why.text);
    }
    lc_end_line(terminal);
    terminal->highlighted = false;
}

static void draw(lc_tui *tui, void *state) {
    const source *self = state;
    lc_terminal *terminal = &tui->display.terminal;
    if (!self->rows.count) {
        lc_end_line(terminal);
        lc_put_line(terminal, LC_PLAIN, " No line of %s has a cost in the frames shown.",
                    self->file ? lc_base_name(self->file) : "any file");
        lc_put_line(terminal, LC_PLAIN, " %s",
                    tui->model.selection.only_mine ? "Press a to show all frames." : "Native code needs -g for lines.");
        return;
    }
    const char *warning = lc_text_origin_warning(self->view.files.items->origin);
    lc_put_fitted(terminal, LC_DIM, "self", SHARE_WIDTH, LC_ALIGN_RIGHT);
    lc_put_fitted(terminal, LC_DIM, "total", SHARE_WIDTH, LC_ALIGN_RIGHT);
    if (self->view.side_metrics.count) lc_put_spaces(terminal, 2 + lc_bar_width(terminal));
    put_side_metrics(terminal, LC_DIM, self, NULL);
    lc_put(terminal, LC_DIM, self->of_function ? " of its function  " : " of the whole  ");
    lc_put(terminal, LC_PLACE, lc_base_name(self->view.files.items->path));
    lc_put_spaces(terminal, 2);
    lc_put_within(terminal, LC_WARNING, warning ? warning : "", terminal->width - tui->display.column - 2);
    lc_end_line(terminal);
    const lc_list_cursor *cursor = lc_tui_cursor(tui);
    for (size_t i = cursor->first_shown; i < lc_end_of_view(tui); i++)
        draw_row(tui, self, self->rows.items[i], i == cursor->at);
}

static lc_subject subject_at(lc_tui *tui __attribute__((unused)), void *state, size_t index) {
    source *self = state;
    const lc_listing_line *line = self->rows.items[index].line;
    lc_label label = {.file = self->view.files.items->path,
                      .line = line->number,
                      .source = line->text,
                      .mine = true,
                      .is_line = true};
    label.name = lc_arena_format(&self->view.arena, "%s:%u", lc_base_name(label.file), label.line);
    return (lc_subject){.label = label, .by = LC_BY_LINE};
}

static bool act(lc_tui *tui, void *state, lc_action action) {
    source *self = state;
    lc_list_cursor *cursor = lc_tui_cursor(tui);
    if (action == LC_DO_INSTRUCTIONS && cursor->count) {
        uint32_t line = self->rows.items[cursor->at].line->number;
        self->open_line = self->open_line == line ? 0 : line;
        self->wanted_line = line;
        lc_tui_release(tui, LC_SOURCE);
    }
    if (action == LC_DO_INSTRUCTIONS) return true;
    if (action == LC_DO_VARY) {
        self->of_function = !self->of_function;
        lc_tui_release(tui, LC_SOURCE);
        return true;
    }
    if (action != LC_DO_LEFT && action != LC_DO_RIGHT && action != LC_DO_HOTTEST) return false;
    for (size_t step = 1; step <= cursor->count; step++) {
        size_t at = (cursor->at + (action == LC_DO_LEFT ? cursor->count - step : step)) % cursor->count;
        const row *each = &self->rows.items[at];
        if (each->remark || each->instruction || !each->line->sampled ||
            (action == LC_DO_HOTTEST && each->line->self < self->view.costliest_line))
            continue;
        cursor->at = at;
        break;
    }
    return true;
}

const lc_screen lc_source_screen = {.name = "Source",
                                    .hints =
                                        " Right next costly line  i instructions  t share of function  c calls  e edit",
                                    .state_size = sizeof(source),
                                    .fits_width = true,
                                    .is_list = true,
                                    .prepare = prepare,
                                    .release = release,
                                    .draw = draw,
                                    .subject_at = subject_at,
                                    .act = act,
                                    .aim = aim};
