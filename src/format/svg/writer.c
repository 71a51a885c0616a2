#include <string.h>

#include "format/common/exporter.h"
#include "format/svg/svg.h"
#include "view/flame/text_layout.h"
#include "view/labels/label.h"
#include "view/wording/precision.h"
#include "view/wording/summary.h"
#include "view/wording/units.h"
#include "view/wording/utf8.h"

/* In pixels. A column of the layout is one pixel wide. */
enum { WIDTH = 1200, MARGIN = 16, TOP = 96, ROW = 20, PADDING = 4, SWATCH = 12 };
enum { GRAPH = WIDTH - 2 * MARGIN, NARROWEST_NAME = 3 };
/* Of the usual monospaced fonts, at the size in the style sheet. */
#define LETTER 7.23

/* After the causes, of which "none" stands for my own code. */
enum { LIBRARY = LC_CAUSE_COUNT, COLOUR_COUNT };

/* The terminal's hues, light enough for dark text. */
static const char *const colours[COLOUR_COUNT] = {
    [LC_CAUSE_NONE] = "#8fd19e",   [LC_CAUSE_DISPATCH] = "#f4877d", [LC_CAUSE_ALLOC] = "#f9dc6b",
    [LC_CAUSE_GC] = "#f7ad5c",     [LC_CAUSE_COMPILE] = "#8ab4f8",  [LC_CAUSE_LOCK] = "#c79bf0",
    [LC_CAUSE_SPIN] = "#f3b0dc",   [LC_CAUSE_SYSTEM] = "#b3bdf2",   [LC_CAUSE_EXCEPTION] = "#d4a08c",
    [LC_CAUSE_NATIVE] = "#7fd6de", [LC_CAUSE_MEMORY] = "#5cc4b0",   [LC_CAUSE_BRANCH] = "#cfd067",
    [LC_CAUSE_DIVIDE] = "#f5a3b1", [LC_CAUSE_ATOMIC] = "#dc8fd3",   [LC_CAUSE_CHAIN] = "#c9b48a",
    [LIBRARY] = "#dde1e6"};

typedef struct {
    FILE *stream;
    const lc_selection *selection;
    lc_tree tree;
    lc_labeller labeller;
} picture;

/* From the radicals on, most characters are East Asian or emoji, and twice as wide. */
static int letters_of(uint32_t code) {
    return code >= 0x2e80 && code != LC_BAD_CHARACTER ? 2 : 1;
}

static int text_width(const char *text) {
    int width = 0;
    while (*text) width += letters_of(lc_utf8_next(&text));
    return width;
}

/* Cuts the text to that many letters. */
static void put_fitted(FILE *stream, const char *text, int room) {
    lc_buffer printable = {0};
    lc_add_printable(&printable, text);
    const char *at = lc_buffer_text(&printable);
    bool cut = text_width(at) > room;
    for (room -= cut; *at;) {
        const char *start = at;
        uint32_t code = lc_utf8_next(&at);
        if ((room -= letters_of(code)) < 0) break;
        if (code == '<' || code == '>' || code == '&')
            (void)fprintf(stream, "&#%u;", code);
        else
            (void)fwrite(start, 1, (size_t)(at - start), stream);
    }
    if (cut) (void)fputs("…", stream);
    LC_ARRAY_FREE(printable);
}

static void put_text(FILE *stream, const char *before, const char *text) {
    if (!text) return;
    (void)fputs(before, stream);
    put_fitted(stream, text, INT32_MAX);
}

static const char *cause_name(const picture *it, lc_cause cause) {
    return (it->selection->counts_waits ? lc_words_on_waits(cause) : lc_words_for(cause))->name;
}

/* A bare majority would paint every outer frame in one cause's colour. */
static int colour_of(const picture *it, const lc_flame_box *box) {
    const lc_branch *branch = &it->tree.items[box->branch];
    if (box->cause && lc_branch_causes(&it->tree, box->branch).of[box->cause] >= 0.9 * branch->total.value)
        return (int)box->cause;
    return it->selection->marks[branch->frame].mine ? LC_CAUSE_NONE : LIBRARY;
}

static void put_tooltip(const picture *it, const lc_flame_box *box, const lc_label *label, const char *share) {
    const lc_branch *branch = &it->tree.items[box->branch];
    const lc_selection *selection = it->selection;
    put_text(it->stream, "<title>", label->function ? label->function : label->name);
    put_text(it->stream, "\n", label->file ? label->file : label->module);
    if (label->file && label->line) (void)fprintf(it->stream, ":%u", label->line);
    put_text(it->stream, "\n", label->source);
    put_text(it->stream, "\n", lc_cost_figure(selection, branch->total.value).text);
    put_text(it->stream, ", ", share);
    if (branch->recursion > 1) (void)fprintf(it->stream, "\nrecursive, up to %u deep", branch->recursion);
    lc_cause ranked[LC_CAUSE_COUNT];
    lc_causes causes = lc_branch_causes(&it->tree, box->branch);
    for (int i = 0, count = lc_rank_causes(&causes, 0.01, ranked); i < count; i++) {
        put_text(it->stream, i ? ", " : "\n", cause_name(it, ranked[i]));
        put_text(it->stream, " ", lc_part_figure(selection, causes.of[ranked[i]], branch->total.value).text);
    }
    (void)fputs("</title>", it->stream);
}

/* Go's names start with an import path, which would be all that a narrow box shows. */
static const char *short_name(const lc_label *label) {
    const char *name = label->function ? label->function : label->name;
    if (!label->file || !lc_ends_with(label->file, ".go")) return name;
    const char *slash = memrchr(name, '/', strcspn(name, "[("));
    return slash ? slash + 1 : name;
}

/* The fullest of these that fits: `function file:line share`, `function file:line`, `function`. */
static void put_caption(FILE *stream, const lc_label *label, const char *share, int room) {
    lc_buffer text = {0};
    lc_buffer_add_text(&text, short_name(label));
    const char *more[] = {label->is_line && label->function ? label->name : NULL, share};
    for (size_t i = 0; i < LC_COUNT_OF(more); i++)
        if (more[i] && text_width(lc_buffer_text(&text)) + 1 + text_width(more[i]) <= room)
            lc_buffer_format(&text, " %s", more[i]);
    put_fitted(stream, lc_buffer_text(&text), room);
    LC_ARRAY_FREE(text);
}

static void put_box(picture *it, const lc_flame_box *box) {
    const lc_branch *branch = &it->tree.items[box->branch];
    lc_label label = {.name = "all"};
    if (box->branch)
        label = lc_label_frame(&it->labeller, branch->frame, lc_tree_grouping(it->selection, branch->frame));
    lc_figure share = lc_part_figure(it->selection, branch->total.value, it->tree.items->total.value);
    int x = MARGIN + box->start, y = TOP + (int)box->depth * ROW, room = (int)((box->width - 2 * PADDING) / LETTER);
    (void)fputs("<g>", it->stream);
    put_tooltip(it, box, &label, share.text);
    (void)fprintf(it->stream, "<rect x=\"%d\" y=\"%d\" width=\"%g\" height=\"%d\" rx=\"2\" fill=\"%s\"/>", x, y,
                  box->width > 2 ? box->width - 1 : box->width - 0.25, ROW - 1, colours[colour_of(it, box)]);
    if (room >= NARROWEST_NAME) {
        (void)fprintf(it->stream, "<text x=\"%d\" y=\"%d\">", x + PADDING, y + ROW - 6);
        put_caption(it->stream, &label, share.text, room);
        (void)fputs("</text>", it->stream);
    }
    (void)fputs("</g>\n", it->stream);
}

static void put_legend(const picture *it, const lc_flame *boxes) {
    bool used[COLOUR_COUNT] = {0};
    for (size_t i = 0; i < boxes->count; i++) used[colour_of(it, &boxes->items[i])] = true;
    for (int colour = 0, x = MARGIN; colour < COLOUR_COUNT; colour++) {
        if (!used[colour]) continue;
        const char *name = colour == LIBRARY ? "library" : colour ? cause_name(it, (lc_cause)colour) : "yours";
        (void)fprintf(it->stream,
                      "<rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\" rx=\"2\" fill=\"%s\"/>"
                      "<text x=\"%d\" y=\"%d\">%s</text>\n",
                      x, TOP - 2 * SWATCH, SWATCH, SWATCH, colours[colour], x + SWATCH + 6, TOP - SWATCH - 2, name);
        x += (int)(text_width(name) * LETTER) + 3 * SWATCH;
    }
}

static void put_words(FILE *stream, const char *style, int y, const char *text, int room) {
    (void)fprintf(stream, "<text class=\"%s\" x=\"%d\" y=\"%d\">", style, MARGIN, y);
    put_fitted(stream, text, room);
    (void)fputs("</text>\n", stream);
}

static void put_picture(FILE *stream, const lc_selection *selection) {
    picture it = {stream, selection, lc_call_tree(selection, LC_TREE_TOP_DOWN), lc_labeller_for(selection)};
    lc_flame boxes = lc_lay_out_flame(selection, &it.tree, 0, GRAPH);
    lc_summary summary = lc_summarise(selection);
    int bottom = TOP + ((int)LC_LAST(boxes).depth + 1) * ROW,
        height = bottom + (int)summary.caveats.count * ROW + MARGIN;
    (void)fprintf(stream,
                  "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
                  "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" viewBox=\"0 0 %d %d\">\n"
                  "<style>text{font-family:Menlo,'DejaVu Sans Mono',Consolas,monospace;font-size:12px;fill:#1b1f24}"
                  ".title{font-size:16px;font-weight:bold}.note{fill:#57606a}g:hover rect{stroke:#1b1f24}</style>\n"
                  "<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n",
                  WIDTH, height, WIDTH, height);
    lc_string command = selection->profile->info.command;
    int room = (int)(GRAPH / LETTER);
    put_words(stream, "title", 32, command ? lc_profile_text(selection->profile, command) : "Flame graph",
              room * 3 / 4);
    put_words(stream, "note", 54, summary.headline, room);
    put_legend(&it, &boxes);
    for (size_t i = 0; i < boxes.count && !ferror(stream); i++) put_box(&it, &boxes.items[i]);
    for (size_t i = 0; i < summary.caveats.count; i++)
        put_words(stream, "note", bottom + (int)(i + 1) * ROW, summary.caveats.items[i], room);
    (void)fputs("</svg>\n", stream);
    lc_summary_free(&summary);
    LC_ARRAY_FREE(boxes);
    lc_labeller_free(&it.labeller);
    lc_tree_free(&it.tree);
}

/* An export has every frame, and a view would leave out most of the libraries'. */
void lc_write_svg(FILE *stream, const lc_selection *selection) {
    lc_selection whole = *selection;
    whole.shows_libraries = true;
    whole.only_mine = false;
    whole.marks = lc_alloc(selection->profile->frames.count, sizeof *whole.marks);
    for (size_t id = 0; id < selection->profile->frames.count; id++) {
        whole.marks[id] = selection->marks[id];
        if (whole.marks[id].role == LC_ROLE_CALLED) whole.marks[id].role = LC_ROLE_SHOWN;
    }
    put_picture(stream, &whole);
    free(whole.marks);
}
