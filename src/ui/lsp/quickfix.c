#include "ui/lsp/quickfix.h"

#include <unistd.h>

#include "ui/lsp/workspace.h"
#include "ui/text/terminal.h"
#include "view/wording/causes.h"
#include "view/wording/precision.h"

static void describe(lc_buffer *text, const lc_selection *selection, const lc_top_row *row) {
    lc_buffer_format(text, "%s (%s)", lc_cost_share_figure(selection, row->self.value).text,
                     lc_cost_figure(selection, row->self.value).text);
    if (row->label.function) lc_buffer_format(text, " in %s", row->label.function);
    lc_figure why = lc_causes_figure(selection, &row->causes, false);
    if (*why.text) lc_buffer_format(text, "; %s", why.text);
    if (row->mostly_in) lc_buffer_format(text, "; mostly in %s", row->mostly_in);
    for (size_t i = 0; i < row->label.findings.count; i++)
        lc_buffer_format(text, "; %s", row->label.findings.items[i].message);
}

void lc_write_quickfix(FILE *stream, const lc_top_view *view) {
    /* A path must keep its letters whatever the locale. */
    lc_terminal terminal = {.stream = stream, .unicode = true};
    lc_workspace workspace = {0};
    lc_workspace_add(&workspace, ".");
    for (size_t i = 0; i < view->rows.count; i++) {
        const lc_top_row *row = &view->rows.items[i];
        if (!row->label.file || !row->label.line || row->self.value == 0) continue;
        bool is_foreign = row->label.mine && access(row->label.file, F_OK) != 0;
        char *local = is_foreign ? lc_workspace_find(&workspace, row->label.file) : NULL;
        lc_buffer text = {0};
        lc_buffer_format(&text, "%s:%u: ", local ? local : row->label.file, row->label.line);
        describe(&text, view->selection, row);
        lc_put(&terminal, LC_PLAIN, lc_buffer_text(&text));
        lc_end_line(&terminal);
        LC_ARRAY_FREE(text);
        free(local);
    }
    lc_workspace_free(&workspace);
}
