#include "ui/text/terminal.h"

#include <langinfo.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <wchar.h>

#include "view/utf8.h"

enum { USUAL_WIDTH = 80, LEAST_WIDTH = 40, MOST_WIDTH = 10000, TAB_WIDTH = 4 };

static const char *setting(const char *name) {
    const char *value = getenv(name);
    return value ? value : "";
}

lc_terminal lc_terminal_for(FILE *stream) {
    long width = strtol(setting("COLUMNS"), NULL, 10);
    struct winsize size;
    if (width <= 0 && ioctl(fileno(stream), TIOCGWINSZ, &size) == 0) width = size.ws_col;
    if (width <= 0) width = USUAL_WIDTH;
    return (lc_terminal){
        .stream = stream,
        .width = (int)LC_MIN(LC_MAX(width, LEAST_WIDTH), MOST_WIDTH),
        .colour = isatty(fileno(stream)) && !*setting("NO_COLOR") && strcmp(setting("TERM"), "dumb") != 0,
        .unicode = strcmp(nl_langinfo(CODESET), "UTF-8") == 0,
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

int lc_text_width(const lc_terminal *terminal, const char *text) {
    return width_between(terminal, text, text + strlen(text));
}

/* The eight basic colours follow the user's theme, so they suit light backgrounds too. */
static void put_between(lc_terminal *terminal, lc_style style, const char *text, const char *end) {
    static const char *const codes[] = {[LC_BOLD] = "1",  [LC_DIM] = "2",    [LC_HOT] = "31",     [LC_WARM] = "33",
                                        [LC_COOL] = "32", [LC_PLACE] = "36", [LC_WARNING] = "33", [LC_CAUSE] = "35"};
    if (text == end) return;
    (void)fprintf(terminal->stream, "%*s", terminal->owed_spaces, "");
    terminal->owed_spaces = 0;
    bool styled = terminal->colour && style != LC_PLAIN;
    if (styled) (void)fprintf(terminal->stream, "\033[%sm", codes[style]);
    while (text < end) {
        glyph drawn = next_glyph(terminal, &text);
        (void)fwrite(drawn.bytes, 1, drawn.length, terminal->stream);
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
    (void)fputc('\n', terminal->stream);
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

static void put_cut(lc_terminal *terminal, lc_style style, const char *text, int whole, int width, lc_fit fit) {
    const char *mark = terminal->unicode ? "…" : "..", *at = text;
    int room = width - lc_text_width(terminal, mark), kept = fit == LC_KEEP_END ? whole : 0;
    if (fit == LC_KEEP_END) {
        while (*at && kept > room) kept -= next_glyph(terminal, &at).width;
        lc_put(terminal, style, mark);
        lc_put(terminal, style, at);
    } else {
        for (const char *next = at; *next; at = next) {
            int more = next_glyph(terminal, &next).width;
            if (kept + more > room) break;
            kept += more;
        }
        put_between(terminal, style, text, at);
        lc_put(terminal, style, mark);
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
