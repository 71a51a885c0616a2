#include "ui/text/table.h"

#include <string.h>

enum { GAP = 2, NARROWEST = 6, NARROWEST_BAR = 4, WIDEST = 1000, FINDING_INDENT = 3 };

void lc_table_add(lc_table *table, lc_style style, const char *text) {
    LC_PUSH(table->cells,
            (lc_cell){.text = text ? lc_arena_text(&table->arena, text, strlen(text)) : "", .style = style});
}

void lc_table_add_name(lc_table *table, lc_style style, const char *name, lc_name_parts parts) {
    lc_table_add(table, style, name);
    LC_LAST(table->cells).is_name = true;
    LC_LAST(table->cells).parts = parts;
}

void lc_table_add_bar(lc_table *table, double fraction) {
    LC_PUSH(table->cells, (lc_cell){.text = "", .fraction = fraction});
}

void lc_table_add_remark(lc_table *table, const char *text) {
    LC_PUSH(table->remarks, (lc_remark){table->cells.count / table->columns.count - 1,
                                        lc_arena_text(&table->arena, text, strlen(text)), false});
}

void lc_table_add_finding(lc_table *table, const char *text) {
    lc_table_add_remark(table, text);
    LC_LAST(table->remarks).saves_room = true;
}

int lc_finding_height(const lc_terminal *terminal, const char *text) {
    lc_line_counter counter = lc_line_counter_for(terminal);
    lc_put_remark(&counter.terminal, text, FINDING_INDENT);
    return counter.lines;
}

bool lc_is_narrow(const lc_terminal *terminal) {
    return terminal->width < 110;
}

int lc_bar_width(const lc_terminal *terminal) {
    return terminal->width < 90 ? NARROWEST_BAR : terminal->width < 120 ? 8 : terminal->width < 160 ? 12 : 20;
}

/* A bar stays close to the share before it. */
static int gap_before(const lc_table *table, size_t column) {
    return column == 0 || table->columns.items[column].is_bar ? 1 : GAP;
}

static void measure(const lc_terminal *terminal, const lc_table *table, int *widths) {
    size_t count = table->columns.count;
    if (!count) return;
    for (size_t i = 0; i < table->cells.count; i++) {
        const lc_cell *cell = &table->cells.items[i];
        int width = cell->spills ? 1 : lc_text_width(terminal, cell->text);
        widths[i % count] = LC_MAX(widths[i % count], LC_MIN(width, WIDEST));
    }
    for (size_t column = 0; column < count; column++) {
        int heading = lc_text_width(terminal, table->columns.items[column].heading);
        if (table->columns.items[column].is_bar) widths[column] = lc_bar_width(terminal);
        if (widths[column]) widths[column] = LC_MAX(widths[column], heading);
    }
    for (size_t i = 0; i < table->cells.count; i++) {
        if (!table->cells.items[i].spills) continue;
        int *own = &widths[i % count], *next = own + 1;
        int missing = lc_text_width(terminal, table->cells.items[i].text) - *own - (*next ? GAP + *next : 0);
        *(*next ? next : own) += LC_MAX(missing, 0);
    }
}

/* The caller frees the array. */
static int *least_widths(const lc_terminal *terminal, const lc_table *table) {
    int *least = lc_alloc(table->columns.count, sizeof *least);
    for (size_t i = 0; table->columns.count && i < table->cells.count; i++) {
        const lc_cell *cell = &table->cells.items[i];
        int *own = &least[i % table->columns.count];
        /* Half of a very narrow terminal is too much for one column. */
        int width = cell->whole ? LC_MIN(lc_text_width(terminal, cell->text), terminal->width / 3) : NARROWEST;
        *own = LC_MAX(*own, width);
    }
    return least;
}

/* Bars give way to text, down to a stub. After that, takes one column at a time from whichever has most for its weight.
 */
static void squeeze(const lc_terminal *terminal, const lc_table *table, int *widths) {
    const lc_column *columns = table->columns.items;
    size_t count = table->columns.count;
    int excess = -terminal->width;
    for (size_t column = 0; column < count; column++)
        if (widths[column]) excess += gap_before(table, column) + widths[column];
    for (size_t column = 0; column < count; column++)
        for (; columns[column].is_bar && excess > 0 && widths[column] > NARROWEST_BAR; excess--) widths[column]--;
    int *least = least_widths(terminal, table);
    for (; excess > 0; excess--) {
        size_t widest = count;
        for (size_t column = 0; column < count; column++) {
            if (!columns[column].weight || widths[column] <= least[column]) continue;
            if (widest == count || widths[column] * columns[widest].weight > widths[widest] * columns[column].weight)
                widest = column;
        }
        if (widest == count) break;
        widths[widest]--;
    }
    free(least);
}

/* The last text of a row may run on through the empty cells after it. */
static int room_after(const lc_table *table, const int *widths, const lc_cell *cells, size_t column) {
    int room = 0;
    while (++column < table->columns.count) {
        if (*cells[column].text || table->columns.items[column].is_bar) return 0;
        if (widths[column]) room += GAP + widths[column];
    }
    return room;
}

static void print_row(lc_terminal *terminal, const lc_table *table, const int *widths, const lc_cell *cells) {
    for (size_t column = 0; column < table->columns.count; column++) {
        const lc_cell *cell = &cells[column];
        const lc_column *kind = &table->columns.items[column];
        int width = widths[column];
        if (!width) continue;
        lc_put_spaces(terminal, gap_before(table, column));
        if (cell->spills && widths[++column]) width += GAP + widths[column];
        if (kind->weight) width += room_after(table, widths, cells, column);
        if (kind->is_bar)
            lc_put_bar(terminal, cell->fraction, width);
        else if (cell->is_name && !cell->spills && width >= LC_LEAST_ROOM)
            lc_put_spaces(terminal, lc_put_name(terminal, cell->style, cell->text, cell->parts, width));
        else
            lc_put_fitted(terminal, cell->style, cell->text, width, cell->spills ? LC_KEEP_START : kind->fit);
    }
    lc_end_line(terminal);
}

static void print_remark(lc_terminal *terminal, const lc_table *table, const int *widths, lc_remark remark) {
    int indent = GAP;
    for (size_t column = 0; column < table->remark_column; column++)
        if (widths[column]) indent += gap_before(table, column) + widths[column];
    bool fits = indent + GAP + lc_text_width(terminal, remark.text) <= terminal->width;
    lc_put_remark(terminal, remark.text, remark.saves_room && !fits ? FINDING_INDENT : indent);
}

void lc_table_print(lc_terminal *terminal, lc_table *table) {
    size_t count = table->columns.count;
    int *widths = lc_alloc(count, sizeof *widths);
    lc_cell *headings = lc_alloc(count, sizeof *headings);
    for (size_t column = 0; column < count; column++)
        headings[column] = (lc_cell){.text = table->columns.items[column].heading, .style = LC_DIM};
    measure(terminal, table, widths);
    squeeze(terminal, table, widths);
    if (table->cells.count && !table->without_headings) print_row(terminal, table, widths, headings);
    for (size_t row = 0, remark = 0; row * count < table->cells.count; row++) {
        print_row(terminal, table, widths, &table->cells.items[row * count]);
        for (; remark < table->remarks.count && table->remarks.items[remark].row == row; remark++)
            print_remark(terminal, table, widths, table->remarks.items[remark]);
    }
    LC_ARRAY_FREE(table->remarks);
    free(headings);
    free(widths);
    LC_ARRAY_FREE(table->columns);
    LC_ARRAY_FREE(table->cells);
    lc_arena_free(&table->arena);
}
