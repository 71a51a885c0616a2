#include "ui/text/table.h"

#include <string.h>

enum { GAP = 2, NARROWEST = 6, WIDEST = 1000 };

void lc_table_add(lc_table *table, lc_style style, const char *text) {
    LC_PUSH(table->cells,
            (lc_cell){.text = text ? lc_arena_text(&table->arena, text, strlen(text)) : "", .style = style});
}

void lc_table_add_bar(lc_table *table, double fraction) {
    LC_PUSH(table->cells, (lc_cell){.text = "", .fraction = fraction});
}

int lc_bar_width(const lc_terminal *terminal) {
    return terminal->width < 70 ? 4 : terminal->width < 100 ? 8 : terminal->width < 140 ? 12 : 20;
}

/* A bar stays close to the share before it. */
static int gap_before(const lc_table *table, size_t column) {
    return column == 0 || table->columns.items[column].is_bar ? 1 : GAP;
}

static void measure(const lc_terminal *terminal, const lc_table *table, int *widths) {
    size_t count = table->columns.count;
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

/* Takes one column at a time from whichever has most for its weight. */
static void squeeze(const lc_terminal *terminal, const lc_table *table, int *widths) {
    const lc_column *columns = table->columns.items;
    size_t count = table->columns.count;
    int excess = -terminal->width;
    for (size_t column = 0; column < count; column++)
        if (widths[column]) excess += gap_before(table, column) + widths[column];
    for (; excess > 0; excess--) {
        size_t widest = count;
        for (size_t column = 0; column < count; column++) {
            if (!columns[column].weight || widths[column] <= NARROWEST) continue;
            if (widest == count || widths[column] * columns[widest].weight > widths[widest] * columns[column].weight)
                widest = column;
        }
        if (widest == count) return;
        widths[widest]--;
    }
}

static void print_row(lc_terminal *terminal, const lc_table *table, const int *widths, const lc_cell *cells) {
    for (size_t column = 0; column < table->columns.count; column++) {
        const lc_cell *cell = &cells[column];
        const lc_column *kind = &table->columns.items[column];
        int width = widths[column];
        if (!width) continue;
        lc_put_spaces(terminal, gap_before(table, column));
        if (cell->spills && widths[++column]) width += GAP + widths[column];
        if (kind->is_bar)
            lc_put_bar(terminal, cell->fraction, width);
        else
            lc_put_fitted(terminal, cell->style, cell->text, width, cell->spills ? LC_KEEP_START : kind->fit);
    }
    lc_end_line(terminal);
}

void lc_table_print(lc_terminal *terminal, lc_table *table) {
    size_t count = table->columns.count;
    int *widths = lc_alloc(count, sizeof *widths);
    lc_cell *headings = lc_alloc(count, sizeof *headings);
    for (size_t column = 0; column < count; column++)
        headings[column] = (lc_cell){.text = table->columns.items[column].heading, .style = LC_DIM};
    measure(terminal, table, widths);
    squeeze(terminal, table, widths);
    if (table->cells.count) print_row(terminal, table, widths, headings);
    for (size_t first = 0; first < table->cells.count; first += count)
        print_row(terminal, table, widths, &table->cells.items[first]);
    free(headings);
    free(widths);
    LC_ARRAY_FREE(table->columns);
    LC_ARRAY_FREE(table->cells);
    lc_arena_free(&table->arena);
}
