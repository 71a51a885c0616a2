/* The one table of what keys do. Key handling, the help screen and the hints all derive from it. */
#ifndef LC_UI_TUI_ACTIONS_H
#define LC_UI_TUI_ACTIONS_H

/* The name, the keys as help shows them, the meaning, and then the keys as ncurses reports them. */
#define LC_TUI_ACTIONS(X)                                                                                              \
    X(UP, "Up k", "move up", KEY_UP, 'k')                                                                              \
    X(DOWN, "Down j", "move down", KEY_DOWN, 'j')                                                                      \
    X(RIGHT, "Right l", "unfold; next costly line", KEY_RIGHT, 'l')                                                    \
    X(LEFT, "Left h", "fold; last costly line", KEY_LEFT, 'h')                                                         \
    X(PAGE_UP, "PgUp ^B", "a page up", KEY_PPAGE, 'B' - '@')                                                           \
    X(PAGE_DOWN, "PgDn ^F", "a page down", KEY_NPAGE, 'F' - '@')                                                       \
    X(FIRST, "Home g", "first row", KEY_HOME, 'g')                                                                     \
    X(LAST, "End G", "last row", KEY_END, 'G')                                                                         \
    X(ENTER, "Enter", "open; zoom; apply a range", '\r', '\n', KEY_ENTER)                                              \
    X(RESET, "Esc 0", "undo a zoom or a range", 27, '0')                                                               \
    X(ZOOM_IN, "+", "zoom in; open a band", '+', '=')                                                                  \
    X(ZOOM_OUT, "-", "zoom out; close it", '-')                                                                        \
    X(EARLIER, "<", "earlier; the row above", '<', ',')                                                                \
    X(LATER, ">", "later; the row below", '>', '.')                                                                    \
    X(HOTTEST, "*", "unfold the hottest path", '*')                                                                    \
    X(MARK, "Space", "start a range of time", ' ')                                                                     \
    X(SEARCH, "/", "search", '/')                                                                                      \
    X(NEXT_MATCH, "n", "next match", 'n')                                                                              \
    X(LAST_MATCH, "N", "previous match", 'N')                                                                          \
    X(NEXT_SCREEN, "Tab 1-7", "next view; a view by number", '\t')                                                     \
    X(LAST_SCREEN, "Shift-Tab", "previous view", KEY_BTAB)                                                             \
    X(SOURCE, "s", "the row's source", 's')                                                                            \
    X(INSTRUCTIONS, "i", "its instructions", 'i')                                                                      \
    X(CALLERS, "c", "its callers and callees", 'c')                                                                    \
    X(EDIT, "e", "open it in $EDITOR", 'e')                                                                            \
    X(FOCUS, "f", "focus on it (--under)", 'f')                                                                        \
    X(HIDE, "x", "hide it (--hide)", 'x')                                                                              \
    X(DROP, "X", "drop its cost (--not-under)", 'X')                                                                   \
    X(UNDO, "u", "undo", 'u', 127)                                                                                     \
    X(METRIC, "m", "next metric", 'm')                                                                                 \
    X(ALL, "a", "your frames, or all", 'a')                                                                            \
    X(SORT, "o", "sort by the next column", 'o')                                                                       \
    X(REVERSE, "O", "reverse the order", 'O')                                                                          \
    X(VARY, "t", "tree shape; table; share of", 't')                                                                   \
    X(RECENT, "w", "live: all, or the last 5 s", 'w')                                                                  \
    X(HELP, "?", "keys and notes", '?')                                                                                \
    X(QUIT, "q", "quit", 'q')

#define LC_TUI_ACTION_NAME(name, ...) LC_DO_##name,
typedef enum { LC_TUI_ACTIONS(LC_TUI_ACTION_NAME) LC_DO_NOTHING } lc_action;

typedef struct {
    const char *keys, *meaning;
    int codes[4];
} lc_binding;

extern const lc_binding lc_bindings[LC_DO_NOTHING];

lc_action lc_action_for(int key);

#endif
