/* The terminal, through ncurses: setting it up and restoring it, drawing, and reading keys and the mouse. */
#ifndef LC_UI_TUI_DISPLAY_H
#define LC_UI_TUI_DISPLAY_H

#include <signal.h>

#include "base/error.h"
#include "ui/text/terminal.h"

typedef struct {
    lc_terminal terminal; /* draws at the cursor, and cuts off what passes the edges */
    int height, row, column;
    int first_row, end_row;
    struct screen *screen;
    FILE *keyboard;
    int signals; /* a descriptor for those that end us */
    sigset_t original_mask;
} lc_display;

bool lc_display_open(lc_display *display, lc_error *error);
void lc_display_close(lc_display *display);

/* Clears the screen and learns its size; then draw; then show. */
void lc_display_begin(lc_display *display);
void lc_display_move(lc_display *display, int row);
/* Nothing is drawn outside these rows. */
void lc_display_clip(lc_display *display, int first_row, int end_row);
void lc_display_show(void);

typedef enum {
    LC_INPUT_NONE,
    LC_INPUT_KEY,
    LC_INPUT_PRESS,
    LC_INPUT_RELEASE,
    LC_INPUT_WHEEL,
    LC_INPUT_END
} lc_input_kind;

typedef struct {
    lc_input_kind kind;
    int key; /* a byte or one of ncurses's codes; for the wheel, -1 or 1 */
    int row, column;
} lc_input;

/* LC_INPUT_NONE after that long, or when the terminal has changed its size. */
lc_input lc_display_wait(lc_display *display, int milliseconds);

/* Lends the terminal to a command, and returns its exit status. */
int lc_display_run_command(lc_display *display, char *const *command);

#endif
