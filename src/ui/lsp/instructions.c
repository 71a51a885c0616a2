/* A line's instructions as text, for its hover and for `linecost/instructions`. */
#include <locale.h>

#include "ui/lsp/features.h"
#include "ui/text/draw_assembly.h"

/* In columns. A hover is narrower than an editor. */
enum { HOVER_WIDTH = 80, LISTING_WIDTH = 89, MOST_IN_HOVER = 12 };

typedef struct {
    lc_terminal terminal;
    lc_buffer *text;
} text_terminal;

static void add_bytes(lc_terminal *terminal, lc_style style __attribute__((unused)), const char *bytes, size_t length) {
    lc_buffer_add(((text_terminal *)terminal)->text, bytes, length);
}

static void write_listing(lc_buffer *text, const lc_assembly_view *view, int width) {
    /* The protocol is UTF-8 in any locale, but only a UTF-8 locale knows the widths of its characters. */
    locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0), before = uselocale(utf8);
    text_terminal page = {{.paint = add_bytes, .width = width, .unicode = utf8 != (locale_t)0}, text};
    lc_draw_assembly(&page.terminal, view);
    uselocale(before);
    if (utf8) freelocale(utf8);
}

void lc_write_hover_instructions(lc_buffer *text, const lc_lsp_state *state, const lc_annotated_line *line) {
    if (!state->profile->instructions.count || state->selection.measure != LC_MEASURE_CPU) return;
    lc_assembly_view view = lc_view_assembly_of_line(&state->selection, line->file, line->number, MOST_IN_HOVER);
    if (view.costliest > 0) {
        lc_buffer_add_text(text, "\n\n");
        write_listing(text, &view, HOVER_WIDTH);
        if (view.left_out)
            lc_buffer_format(text, "%zu more are left out.", view.left_out);
        else
            text->count--; /* the last line's break */
    }
    lc_assembly_view_free(&view);
}

bool lc_answer_instructions(const lc_lsp_call *call, lc_error *error) {
    size_t line;
    if (!lc_read_line(call, "position.line", &line, error)) return false;
    lc_line_iterator iterator = {.document = call->document};
    if (!lc_lsp_seek_line(call->state, &iterator, line)) {
        yajl_gen_null(call->result);
        return true;
    }
    lc_assembly_view view =
        lc_view_assembly_of_line(&call->state->selection, iterator.line->file, iterator.line->number, 0);
    lc_buffer text = {0};
    write_listing(&text, &view, LISTING_WIDTH);
    lc_put_text(call->result, lc_buffer_text(&text));
    LC_ARRAY_FREE(text);
    lc_assembly_view_free(&view);
    return true;
}
