/* Text for a stream that may be a terminal. Whatever passes through here has lost its control characters. */
#ifndef LC_UI_TEXT_TERMINAL_H
#define LC_UI_TEXT_TERMINAL_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include "base/memory.h"
#include "query/causes/cause.h"
#include "view/labels/name_parts.h"
#include "view/wording/hints.h"

typedef enum {
    LC_PLAIN,
    LC_BOLD,
    LC_DIM,
    LC_HOT,
    LC_WARM,
    LC_COOL,
    LC_COLD,
    LC_PLACE,
    LC_WARNING,
    LC_CAUSE,
    LC_LIBRARY_BLOCK, /* the boxes of a flame graph */
    LC_GREW_BLOCK,
    LC_SHRANK_BLOCK,
    LC_BLOCK, /* plus an lc_cause */
    LC_STYLE_COUNT = LC_BLOCK + LC_CAUSE_COUNT,
} lc_style;

/* Only the eight basic colours, which follow the user's theme and so suit light backgrounds too. */
typedef struct {
    int8_t foreground, background; /* ANSI's numbers, or -1 for the terminal's own */
    bool bold, dim;
} lc_look;

lc_look lc_look_of(lc_style style);

typedef struct lc_terminal lc_terminal;
struct lc_terminal {
    FILE *stream;
    /* Or else, for a screen: takes harmless text, and "\n" to end a line. */
    void (*paint)(lc_terminal *terminal, lc_style style, const char *bytes, size_t length);
    int width, height;
    bool colour, unicode;
    lc_hint_style hints;
    bool highlighted; /* on a screen, what is drawn now is the selection */
    int owed_spaces;  /* held back until text follows, so that no line ends in spaces */
};

/* The width is COLUMNS, or the terminal's, or 80; and the height likewise LINES, or 24. The Julia package sets
   LINECOST_HINTS=julia. */
lc_terminal lc_terminal_for(FILE *stream);

/* A terminal of the same size that only counts the lines that are drawn on it. */
typedef struct {
    lc_terminal terminal;
    int lines;
} lc_line_counter;

lc_line_counter lc_line_counter_for(const lc_terminal *terminal);

int lc_text_width(const lc_terminal *terminal, const char *text);

void lc_put(lc_terminal *terminal, lc_style style, const char *text);
void lc_put_spaces(lc_terminal *terminal, int count);
void lc_end_line(lc_terminal *terminal);
void lc_put_line(lc_terminal *terminal, lc_style style, const char *format, ...) LC_PRINTF(3, 4);

typedef enum { LC_KEEP_START, LC_KEEP_END, LC_ALIGN_RIGHT } lc_fit;

/* Takes exactly `width` columns: pads the text, or cuts it and marks the cut. */
void lc_put_fitted(lc_terminal *terminal, lc_style style, const char *text, int width, lc_fit fit);

enum { LC_LEAST_ROOM = 4 };

/* Cuts the text to the room, or leaves it out where there is too little. Returns the room that is left. */
int lc_put_within(lc_terminal *terminal, lc_style style, const char *text, int room);

/* Likewise for a name, which loses its least telling parts first. */
int lc_put_name(lc_terminal *terminal, lc_style style, const char *name, lc_name_parts parts, int room);

/* Breaks at spaces, and ends the line. The cursor is at column `indent`, where later lines start too. */
void lc_put_wrapped(lc_terminal *terminal, lc_style style, const char *text, int indent);

/* Likewise for a sentence of ours, whose hints it rewords. */
void lc_put_hints(lc_terminal *terminal, lc_style style, const char *text, int indent);

/* A line that says something of the line above it. */
void lc_put_remark(lc_terminal *terminal, const char *text, int indent);

/* Takes `width` columns, and fills `fraction` of them. */
void lc_put_bar(lc_terminal *terminal, double fraction, int width);

#endif
