/* Columns that share a terminal's width. A table copies its texts, and lc_table_print frees it. */
#ifndef LC_UI_TEXT_TABLE_H
#define LC_UI_TEXT_TABLE_H

#include "base/array.h"
#include "ui/text/terminal.h"

typedef struct {
    const char *heading;
    lc_fit fit;
    int weight; /* its claim on the room when there is too little; 0 is never cut */
    bool is_bar;
} lc_column;

typedef struct {
    const char *text;
    lc_style style;
    double fraction; /* of a bar */
    bool whole;      /* its column is cut no narrower than it */
    bool is_name;    /* it is cut by its parts, whatever its column does */
    lc_name_parts parts;
    bool spills; /* takes the next cell's room too */
} lc_cell;

typedef struct {
    size_t row;
    const char *text;
    bool saves_room;
} lc_remark;

typedef struct {
    LC_ARRAY(lc_column) columns;
    LC_ARRAY(lc_cell) cells; /* row after row */
    LC_ARRAY(lc_remark) remarks;
    bool without_headings;
    size_t remark_column; /* where remarks start */
    lc_arena arena;
} lc_table;

/* NULL is an empty cell. A column with only empty cells is not drawn. */
void lc_table_add(lc_table *table, lc_style style, const char *text);
void lc_table_add_name(lc_table *table, lc_style style, const char *name, lc_name_parts parts);
void lc_table_add_bar(lc_table *table, double fraction);
/* Goes under the last whole row. */
void lc_table_add_remark(lc_table *table, const char *text);
/* Likewise, but it starts at the table's left edge unless it fits on one line. It then takes lc_finding_height lines.
 */
void lc_table_add_finding(lc_table *table, const char *text);
int lc_finding_height(const lc_terminal *terminal, const char *text);
void lc_table_print(lc_terminal *terminal, lc_table *table);

int lc_bar_width(const lc_terminal *terminal);

/* Whether the terminal has room for only the brief form of a cause. */
bool lc_is_narrow(const lc_terminal *terminal);

#endif
