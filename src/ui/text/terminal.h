/* Text for a stream that may be a terminal. Whatever passes through here has lost its control characters. */
#ifndef LC_UI_TEXT_TERMINAL_H
#define LC_UI_TEXT_TERMINAL_H

#include <stdbool.h>
#include <stdio.h>

#include "base/memory.h"

typedef enum { LC_PLAIN, LC_BOLD, LC_DIM, LC_HOT, LC_WARM, LC_COOL, LC_PLACE, LC_WARNING, LC_CAUSE } lc_style;

typedef struct {
    FILE *stream;
    int width;
    bool colour, unicode;
    int owed_spaces; /* held back until text follows, so that no line ends in spaces */
} lc_terminal;

/* The width is COLUMNS, or the terminal's, or 80. */
lc_terminal lc_terminal_for(FILE *stream);

int lc_text_width(const lc_terminal *terminal, const char *text);

void lc_put(lc_terminal *terminal, lc_style style, const char *text);
void lc_put_spaces(lc_terminal *terminal, int count);
void lc_end_line(lc_terminal *terminal);
void lc_put_line(lc_terminal *terminal, lc_style style, const char *format, ...) LC_PRINTF(3, 4);

typedef enum { LC_KEEP_START, LC_KEEP_END, LC_ALIGN_RIGHT } lc_fit;

/* Takes exactly `width` columns: pads the text, or cuts it and marks the cut. */
void lc_put_fitted(lc_terminal *terminal, lc_style style, const char *text, int width, lc_fit fit);

/* Breaks at spaces, and ends the line. The cursor is at column `indent`, where later lines start too. */
void lc_put_wrapped(lc_terminal *terminal, lc_style style, const char *text, int indent);

/* A line that says something of the line above it. */
void lc_put_remark(lc_terminal *terminal, const char *text, int indent);

/* Takes `width` columns, and fills `fraction` of them. */
void lc_put_bar(lc_terminal *terminal, double fraction, int width);

#endif
