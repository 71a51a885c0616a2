#include "ui/text/draw_flame.h"

#include "view/wording/units.h"

enum { NARROWEST_NAME = 3, ROOM_FOR_PARTS = 16 };

lc_label lc_label_box(const lc_flame_picture *picture, const lc_flame_box *box) {
    if (!box->branch) return (lc_label){.name = "all", .is_rest = true};
    lc_frame_id frame = picture->tree->items[box->branch].frame;
    return lc_label_frame(picture->labeller, frame, lc_tree_grouping(picture->labeller->selection, frame));
}

static lc_style style_of(const lc_flame_picture *picture, const lc_flame_box *box) {
    if (picture->changes) {
        double heat = lc_change_heat(&picture->changes[box->branch]);
        return heat > 0 ? LC_GREW_BLOCK : heat < 0 ? LC_SHRANK_BLOCK : LC_LIBRARY_BLOCK;
    }
    bool mine = picture->labeller->selection->marks[picture->tree->items[box->branch].frame].mine;
    return box->cause || mine ? (lc_style)(LC_BLOCK + box->cause) : LC_LIBRARY_BLOCK;
}

/* The fullest of these that fits: `function more share`, `function less share`, `function share`, `function`. */
static char *fullest_text(const lc_terminal *terminal, const char *function, const char *more, const char *less,
                          const char *share, int room) {
    const char *additions[] = {more, less, ""};
    for (size_t i = 0; i < LC_COUNT_OF(additions); i++) {
        char *text = lc_format("%s%s %s", function, additions[i], share);
        if (lc_text_width(terminal, text) <= room) return text;
        free(text);
    }
    return lc_format("%s", function);
}

static char *text_of(const lc_terminal *terminal, const lc_flame_picture *picture, const lc_flame_box *box,
                     const lc_label *label, int room) {
    const lc_branch *branches = picture->tree->items;
    lc_figure share =
        lc_share_figure(branches[box->branch].total.value, branches[picture->boxes->items->branch].total.value);
    const lc_change *change = picture->changes ? &picture->changes[box->branch] : NULL;
    if (change) share = change->significant ? lc_ratio_figure(change) : (lc_figure){"~"};
    lc_arena texts = {0};
    bool has_place = label->is_line && label->function;
    const char *more = has_place ? lc_arena_format(&texts, " %s", label->name) : "";
    if (box->last != box->branch)
        more = lc_arena_format(&texts, " %s %s", terminal->unicode ? "→" : ">",
                               lc_label_box(picture, &(lc_flame_box){.branch = box->last}).name);
    const char *less = has_place ? lc_arena_format(&texts, ":%u", label->line) : "";
    uint32_t recursion = branches[box->branch].recursion;
    if (recursion > 2) {
        more = lc_arena_format(&texts, "%s (%s deep)", more, lc_count_figure(recursion).text);
        less = lc_arena_format(&texts, "%s (%s deep)", less, lc_count_figure(recursion).text);
    }
    char *text = fullest_text(terminal, has_place ? label->function : label->name, more, less, share.text, room);
    lc_arena_free(&texts);
    return text;
}

/* Returns the room that is left. A few letters say most from the start of the bare name. */
static int draw_text(lc_terminal *terminal, const lc_flame_picture *picture, const lc_flame_box *box, int room) {
    lc_label label = lc_label_box(picture, box);
    lc_style style = style_of(picture, box);
    char *text = text_of(terminal, picture, box, &label, room);
    if (room >= ROOM_FOR_PARTS) {
        room = lc_put_name(terminal, style, text,
                           label.is_line && label.function ? label.function_parts : label.name_parts, room);
    } else {
        const char *shown = lc_text_width(terminal, text) > room ? text + lc_split_name(NULL, text).second : text;
        int width = LC_MIN(lc_text_width(terminal, shown), room);
        lc_put_fitted(terminal, style, shown, width, LC_KEEP_START);
        room -= width;
    }
    free(text);
    return room;
}

/* Each box starts with an edge, which parts it from its neighbour. Without colour, a line shows how far it reaches. */
static void draw_box(lc_terminal *terminal, const lc_flame_picture *picture, const lc_flame_box *box) {
    lc_style style = style_of(picture, box);
    terminal->highlighted = box == picture->selected;
    /* Reverse video alone would look like a library's box. */
    static const char *const edges[2][3] = {{"|", "|", ">"}, {"├", "▏", "▸"}};
    lc_put(terminal, style, edges[terminal->unicode][terminal->highlighted ? 2 : terminal->colour]);
    int room = box->width - 1;
    if (room >= NARROWEST_NAME) room = draw_text(terminal, picture, box, room);
    char *rest = lc_format("%*s", room, "");
    if (terminal->colour) lc_put(terminal, style, rest);
    for (int i = 0; i < room && !terminal->colour; i++)
        lc_put(terminal, style, !i && room < box->width - 1 ? " " : terminal->unicode ? "─" : "-");
    free(rest);
    terminal->highlighted = false;
}

void lc_draw_flame(lc_terminal *terminal, const lc_flame_picture *picture, uint32_t first, uint32_t depths) {
    const lc_flame_box *box = picture->boxes->items, *end = box + picture->boxes->count;
    while (box < end && box->depth < first) box++;
    for (uint32_t depth = first; box < end && depth - first < depths; depth++) {
        for (int column = 0; box < end && box->depth == depth; column = box->start + box->width, box++) {
            lc_put_spaces(terminal, box->start - column);
            draw_box(terminal, picture, box);
        }
        lc_end_line(terminal);
    }
}

void lc_draw_flame_legend(lc_terminal *terminal, const lc_flame_picture *picture) {
    bool used[LC_STYLE_COUNT] = {0};
    for (size_t i = 0; i < picture->boxes->count; i++) used[style_of(picture, &picture->boxes->items[i])] = true;
    for (int style = LC_LIBRARY_BLOCK; style < LC_STYLE_COUNT && terminal->colour; style++) {
        if (!used[style]) continue;
        char *name = lc_format(" %s ", style == LC_LIBRARY_BLOCK  ? (picture->changes ? "~ within noise" : "library")
                                       : style == LC_GREW_BLOCK   ? "grew"
                                       : style == LC_SHRANK_BLOCK ? "shrank"
                                       : style == LC_BLOCK        ? "yours"
                                                                  : lc_words_for((lc_cause)(style - LC_BLOCK))->name);
        lc_put(terminal, (lc_style)style, name);
        lc_put_spaces(terminal, 1);
        free(name);
    }
    lc_end_line(terminal);
}
