#include "ui/text/terminal.h"

#include <langinfo.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <wchar.h>

#include "query/runtimes.h"
#include "view/wording/utf8.h"

enum { USUAL_WIDTH = 80, LEAST_WIDTH = 40, LEAST_HEIGHT = 24, MOST_WIDTH = 10000, TAB_WIDTH = 4 };

static const char *setting(const char *name) {
    const char *value = getenv(name);
    return value ? value : "";
}

lc_terminal lc_terminal_for(FILE *stream) {
    long width = strtol(setting("COLUMNS"), NULL, 10), height = strtol(setting("LINES"), NULL, 10);
    struct winsize size = {0};
    ioctl(fileno(stream), TIOCGWINSZ, &size);
    if (width <= 0) width = size.ws_col ? size.ws_col : USUAL_WIDTH;
    if (height <= 0) height = size.ws_row;
    return (lc_terminal){
        .stream = stream,
        .width = (int)LC_MIN(LC_MAX(width, LEAST_WIDTH), MOST_WIDTH),
        .height = (int)LC_MIN(LC_MAX(height, LEAST_HEIGHT), MOST_WIDTH),
        .colour = isatty(fileno(stream)) && !*setting("NO_COLOR") && strcmp(setting("TERM"), "dumb") != 0,
        .unicode = strcmp(nl_langinfo(CODESET), "UTF-8") == 0,
        .hints.prompt = lc_runtime_of_interpreter(setting("LINECOST_HINTS")),
    };
}

/* One character as it is drawn. */
typedef struct {
    const char *bytes;
    size_t length;
    int width;
} glyph;

static glyph next_glyph(const lc_terminal *terminal, const char **text) {
    const char *start = *text;
    uint32_t code = lc_utf8_next(text);
    if (code == '\t') return (glyph){"    ", TAB_WIDTH, TAB_WIDTH};
    int width = code < 0x80 ? 1 : terminal->unicode ? wcwidth((wchar_t)code) : -1;
    if (width < 0 || lc_is_control(code) || code == LC_BAD_CHARACTER) return (glyph){"?", 1, 1};
    return (glyph){start, (size_t)(*text - start), width};
}

static int width_between(const lc_terminal *terminal, const char *text, const char *end) {
    int width = 0;
    while (text < end) width += next_glyph(terminal, &text).width;
    return width;
}

static void count_lines(lc_terminal *terminal, lc_style style __attribute__((unused)), const char *bytes,
                        size_t length __attribute__((unused))) {
    ((lc_line_counter *)terminal)->lines += *bytes == '\n';
}

lc_line_counter lc_line_counter_for(const lc_terminal *terminal) {
    lc_line_counter counter = {*terminal, 0};
    counter.terminal.stream = NULL;
    counter.terminal.paint = count_lines;
    return counter;
}

int lc_text_width(const lc_terminal *terminal, const char *text) {
    return width_between(terminal, text, text + strlen(text));
}

lc_look lc_look_of(lc_style style) {
    enum { OWN = -1, BLACK, RED, GREEN, YELLOW, BLUE, MAGENTA, CYAN, WHITE };
    static const lc_look looks[LC_STYLE_COUNT] = {
        [LC_PLAIN] = {OWN, OWN},
        [LC_BOLD] = {OWN, OWN, .bold = true},
        [LC_DIM] = {OWN, OWN, .dim = true},
        [LC_HOT] = {RED, OWN},
        [LC_WARM] = {YELLOW, OWN},
        [LC_COOL] = {GREEN, OWN},
        [LC_COLD] = {BLUE, OWN, .bold = true},
        [LC_PLACE] = {CYAN, OWN},
        [LC_WARNING] = {YELLOW, OWN},
        [LC_CAUSE] = {MAGENTA, OWN},
        [LC_LIBRARY_BLOCK] = {BLACK, WHITE},
        [LC_GREW_BLOCK] = {WHITE, RED},
        [LC_SHRANK_BLOCK] = {WHITE, BLUE},
        [LC_BLOCK + LC_CAUSE_NONE] = {BLACK, GREEN},
        [LC_BLOCK + LC_CAUSE_DISPATCH] = {WHITE, RED},
        [LC_BLOCK + LC_CAUSE_EXCEPTION] = {YELLOW, RED},
        [LC_BLOCK + LC_CAUSE_ALLOC] = {BLACK, YELLOW},
        [LC_BLOCK + LC_CAUSE_GC] = {RED, YELLOW},
        [LC_BLOCK + LC_CAUSE_COMPILE] = {WHITE, BLUE},
        [LC_BLOCK + LC_CAUSE_LOCK] = {WHITE, MAGENTA},
        [LC_BLOCK + LC_CAUSE_SPIN] = {BLACK, MAGENTA},
        [LC_BLOCK + LC_CAUSE_SYSTEM] = {YELLOW, BLUE},
        [LC_BLOCK + LC_CAUSE_NATIVE] = {BLACK, CYAN},
        [LC_BLOCK + LC_CAUSE_MEMORY] = {BLUE, CYAN},
        [LC_BLOCK + LC_CAUSE_BRANCH] = {BLUE, YELLOW},
        [LC_BLOCK + LC_CAUSE_DIVIDE] = {BLACK, RED},
        [LC_BLOCK + LC_CAUSE_ATOMIC] = {YELLOW, MAGENTA},
        [LC_BLOCK + LC_CAUSE_CHAIN] = {BLUE, GREEN},
    };
    return looks[style];
}

static void start_style(FILE *stream, lc_look look) {
    if (look.bold || look.dim) (void)fprintf(stream, "\033[%dm", look.bold ? 1 : 2);
    if (look.foreground >= 0) (void)fprintf(stream, "\033[3%dm", look.foreground);
    if (look.background >= 0) (void)fprintf(stream, "\033[4%dm", look.background);
}

static void write_bytes(lc_terminal *terminal, lc_style style, const char *bytes, size_t length) {
    if (terminal->paint)
        terminal->paint(terminal, style, bytes, length);
    else
        (void)fwrite(bytes, 1, length, terminal->stream);
}

static void put_between(lc_terminal *terminal, lc_style style, const char *text, const char *end) {
    if (text == end) return;
    for (; terminal->owed_spaces; terminal->owed_spaces--) write_bytes(terminal, LC_PLAIN, " ", 1);
    bool styled = terminal->stream && terminal->colour && style != LC_PLAIN;
    if (styled) start_style(terminal->stream, lc_look_of(style));
    while (text < end) {
        glyph drawn = next_glyph(terminal, &text);
        write_bytes(terminal, style, drawn.bytes, drawn.length);
    }
    if (styled) (void)fputs("\033[m", terminal->stream);
}

void lc_put(lc_terminal *terminal, lc_style style, const char *text) {
    put_between(terminal, style, text, text + strlen(text));
}

void lc_put_spaces(lc_terminal *terminal, int count) {
    terminal->owed_spaces += LC_MAX(count, 0);
}

void lc_end_line(lc_terminal *terminal) {
    terminal->owed_spaces = 0;
    write_bytes(terminal, LC_PLAIN, "\n", 1);
}

void lc_put_line(lc_terminal *terminal, lc_style style, const char *format, ...) {
    char text[8192];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    lc_put(terminal, style, text);
    lc_end_line(terminal);
}

static const char *cut_mark(const lc_terminal *terminal) {
    return terminal->unicode ? "…" : "..";
}

/* The most of the text's start that fits the room. Returns its width. */
static int put_start(lc_terminal *terminal, lc_style style, const char *text, const char *end, int room) {
    const char *at = text;
    int kept = 0;
    for (const char *next = at; next < end; at = next) {
        int more = next_glyph(terminal, &next).width;
        if (kept + more > room) break;
        kept += more;
    }
    put_between(terminal, style, text, at);
    return kept;
}

static void put_cut(lc_terminal *terminal, lc_style style, const char *text, int whole, int width, lc_fit fit) {
    int room = width - lc_text_width(terminal, cut_mark(terminal)), kept = whole;
    if (fit != LC_KEEP_END) kept = put_start(terminal, style, text, text + strlen(text), room);
    lc_put(terminal, style, cut_mark(terminal));
    if (fit == LC_KEEP_END) {
        while (*text && kept > room) kept -= next_glyph(terminal, &text).width;
        lc_put(terminal, style, text);
    }
    lc_put_spaces(terminal, room - kept);
}

void lc_put_fitted(lc_terminal *terminal, lc_style style, const char *text, int width, lc_fit fit) {
    int whole = lc_text_width(terminal, text);
    if (whole > width) {
        put_cut(terminal, style, text, whole, width, fit);
        return;
    }
    if (fit == LC_ALIGN_RIGHT) lc_put_spaces(terminal, width - whole);
    lc_put(terminal, style, text);
    if (fit != LC_ALIGN_RIGHT) lc_put_spaces(terminal, width - whole);
}

int lc_put_within(lc_terminal *terminal, lc_style style, const char *text, int room) {
    if (room < LC_LEAST_ROOM) return room;
    int width = LC_MIN(lc_text_width(terminal, text), room);
    lc_put_fitted(terminal, style, text, width, LC_KEEP_START);
    return room - width;
}

/* The start of the text, a mark, and as much of its end as `ending` allows. */
static void put_without_middle(lc_terminal *terminal, lc_style style, const char *text, int ending, int room) {
    int mark = lc_text_width(terminal, cut_mark(terminal));
    room -= put_start(terminal, style, text, text + strlen(text), room - mark - ending);
    put_cut(terminal, style, text, lc_text_width(terminal, text), room, LC_KEEP_END);
}

int lc_put_name(lc_terminal *terminal, lc_style style, const char *name, lc_name_parts parts, int room) {
    enum { LEAST_PIECE = 4 };
    int whole = lc_text_width(terminal, name), mark = lc_text_width(terminal, cut_mark(terminal));
    if (whole <= room || room < LC_LEAST_ROOM) return lc_put_within(terminal, style, name, room);
    const char *second = name + parts.second, *third = name + parts.third;
    int lead = parts.second ? mark : 0, last = lc_text_width(terminal, third), left = room - lead - mark;
    if (mark + lc_text_width(terminal, second) <= room || left < 2 * LEAST_PIECE) {
        put_cut(terminal, style, name, whole, room, LC_KEEP_END);
        return 0;
    }
    if (lead) lc_put(terminal, style, cut_mark(terminal));
    if (second == third || last <= left - LEAST_PIECE) {
        put_without_middle(terminal, style, second, second == third ? (2 * left + 2) / 3 : last, room - lead);
        return 0;
    }
    /* Both parts are too long. The third starts with what matters, and may end in a line's number. */
    int head = put_start(terminal, style, second, third, left / 3);
    bool head_is_cut = head < width_between(terminal, second, third);
    if (head_is_cut) lc_put(terminal, style, cut_mark(terminal));
    left += mark * !head_is_cut - head;
    if (last <= left)
        lc_put_fitted(terminal, style, third, left, LC_KEEP_START);
    else
        put_without_middle(terminal, style, third, (left - mark + 1) / 2, left);
    return 0;
}

void lc_put_wrapped(lc_terminal *terminal, lc_style style, const char *text, int indent) {
    for (int column = indent; *text; text += strspn(text, " ")) {
        const char *end = text + strcspn(text, " ");
        int width = width_between(terminal, text, end);
        if (column > indent && column + width > terminal->width) {
            lc_end_line(terminal);
            lc_put_spaces(terminal, column = indent);
        }
        put_between(terminal, style, text, end);
        lc_put_spaces(terminal, 1);
        column += width + 1;
        text = end;
    }
    lc_end_line(terminal);
}

void lc_put_hints(lc_terminal *terminal, lc_style style, const char *text, int indent) {
    char *reworded = lc_reword_hints(text, terminal->hints);
    lc_put_wrapped(terminal, style, reworded, indent);
    free(reworded);
}

void lc_put_remark(lc_terminal *terminal, const char *text, int indent) {
    lc_put_spaces(terminal, indent);
    lc_put(terminal, LC_WARNING, terminal->unicode ? "↳ " : "^ ");
    lc_put_wrapped(terminal, LC_PLAIN, text, indent + 2);
}

void lc_put_bar(lc_terminal *terminal, double fraction, int width) {
    static const char *const eighths[] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉", "█"};
    lc_style style = fraction >= 0.5 ? LC_HOT : fraction >= 0.15 ? LC_WARM : LC_COOL;
    int left = fraction > 0 ? LC_MAX((int)lround(LC_MIN(fraction, 1) * width * 8), 1) : 0;
    for (; left > 0; left -= 8, width--)
        lc_put(terminal, style, terminal->unicode ? eighths[LC_MIN(left, 8)] : left >= 4 ? "#" : ".");
    lc_put_spaces(terminal, width);
}
