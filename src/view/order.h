/* Putting the rows of any view in the order that a query asks for. */
#ifndef LC_VIEW_ORDER_H
#define LC_VIEW_ORDER_H

#include "view/labels/label.h"

/* Rows are ordered by text, then by line, then with the largest value first. */
typedef struct {
    const char *text;
    uint32_t line;
    double value;
    size_t row;
} lc_sort_key;

/* The label is needed only for LC_SORT_NAME, and its texts must outlive the key. */
lc_sort_key lc_sort_key_for(lc_order order, double self, double total, const lc_causes *causes, const lc_label *label);

/* `keys` has one for each row, and is left in no useful order. Equal rows keep their order. */
void lc_sort_rows(void *rows, size_t row_size, lc_sort_key *keys, size_t count, lc_order order);

#endif
