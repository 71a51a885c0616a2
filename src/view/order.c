#include "view/order.h"

#include <string.h>

#include "view/wording/causes.h"

lc_sort_key lc_sort_key_for(lc_order order, double self, double total, const lc_causes *causes, const lc_label *label) {
    lc_sort_key key = {.text = "", .value = order.column == LC_SORT_TOTAL ? total : self};
    if (order.column == LC_SORT_NAME) {
        key.text = label->is_line ? label->file : label->name;
        key.line = label->is_line ? label->line : 0;
    }
    lc_cause ranked[LC_CAUSE_COUNT];
    /* Rows with no cause come after every name. */
    if (order.column == LC_SORT_CAUSE) key.text = lc_main_causes(causes, ranked) ? lc_words_for(ranked[0])->name : "~";
    return key;
}

static int compare(const void *left, const void *right) {
    const lc_sort_key *a = left, *b = right;
    int by_text = a->text == b->text ? 0 : strcmp(a->text, b->text);
    if (by_text) return by_text;
    if (a->line != b->line) return a->line < b->line ? -1 : 1;
    if (a->value != b->value) return a->value > b->value ? -1 : 1;
    return (a->row > b->row) - (a->row < b->row);
}

void lc_sort_rows(void *rows, size_t row_size, lc_sort_key *keys, size_t count, lc_order order) {
    if (count < 2) return;
    for (size_t i = 0; i < count; i++) keys[i].row = i;
    qsort(keys, count, sizeof *keys, compare);
    char *before = memcpy(lc_resize(NULL, count, row_size), rows, count * row_size);
    for (size_t i = 0; i < count; i++)
        memcpy((char *)rows + i * row_size, before + keys[order.reversed ? count - 1 - i : i].row * row_size, row_size);
    free(before);
}
