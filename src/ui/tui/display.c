#include "ui/tui/display.h"

#include <curses.h>
#include <errno.h>
#include <poll.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

enum { ESCAPE_DELAY_MS = 25, COMMAND_NOT_RUN = 127, KILLED = 128 };

static attr_t attributes_for(const lc_terminal *terminal, lc_style style) {
    lc_look look = lc_look_of(style);
    if (terminal->highlighted)
        return A_REVERSE | (look.bold ? A_BOLD : 0) | (style >= LC_LIBRARY_BLOCK ? A_BOLD | A_UNDERLINE : 0);
    return (look.bold ? A_BOLD : 0) | (look.dim ? A_DIM : 0) | (terminal->colour ? COLOR_PAIR(style + 1) : 0);
}

static void paint(lc_terminal *terminal, lc_style style, const char *bytes, size_t length) {
    lc_display *display = (lc_display *)terminal;
    attrset(attributes_for(terminal, style));
    bool is_inside =
        display->row >= display->first_row && display->row < display->end_row && display->column < terminal->width;
    if (*bytes == '\n') {
        if (terminal->highlighted && is_inside)
            mvhline(display->row, display->column, ' ' | A_REVERSE, terminal->width - display->column);
        lc_display_move(display, display->row + 1);
        return;
    }
    char glyph[8] = "";
    memcpy(glyph, bytes, LC_MIN(length, sizeof glyph - 1));
    int width = lc_text_width(terminal, glyph);
    if (is_inside && display->column + width <= terminal->width) mvaddstr(display->row, display->column, glyph);
    display->column += width;
}

static void restore_and_die(int signal) {
    endwin(); /* NOLINT(bugprone-signal-handler, cert-sig30-c): we are crashing, and the user needs the terminal back */
    (void)raise(signal);
}

/* The signals that ask us to end are read like keys, so that they leave by the same way as `q`. */
static void catch_signals(lc_display *display) {
    static const int endings[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT}, crashes[] = {SIGSEGV, SIGBUS, SIGFPE, SIGABRT};
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < LC_COUNT_OF(endings); i++) sigaddset(&set, endings[i]);
    sigprocmask(SIG_BLOCK, &set, &display->original_mask);
    display->signals = signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
    for (size_t i = 0; i < LC_COUNT_OF(crashes); i++)
        sigaction(crashes[i], &(struct sigaction){.sa_handler = restore_and_die, .sa_flags = (int)SA_RESETHAND}, NULL);
}

static void discard_signals(const lc_display *display) {
    struct signalfd_siginfo info;
    while (read(display->signals, &info, sizeof info) > 0) continue;
}

static bool start_colours(void) {
    if (!has_colors() || start_color() == ERR || use_default_colors() == ERR) return false;
    for (int style = 0; style < LC_STYLE_COUNT; style++)
        init_pair((short)(style + 1), lc_look_of((lc_style)style).foreground, lc_look_of((lc_style)style).background);
    return true;
}

bool lc_display_open(lc_display *display, lc_error *error) {
    *display = (lc_display){.terminal = lc_terminal_for(stdout)};
    /* The profile may have come on standard input. */
    display->keyboard = isatty(STDIN_FILENO) ? stdin : fopen("/dev/tty", "re");
    /* The ncurses that the tarball carries does not know where this system keeps its terminals. */
    setenv("TERMINFO_DIRS", ":/etc/terminfo:/lib/terminfo:/usr/share/terminfo", false);
    /* Exported LINES and COLUMNS would fix the size for good. */
    use_env(false);
    use_tioctl(true);
    display->screen = display->keyboard ? newterm(NULL, stdout, display->keyboard) : NULL;
    if (!display->screen || !tigetstr("cup")) {
        if (display->screen) endwin();
        return lc_fail(error, "this terminal cannot show a full screen (TERM is '%s'); use linecost top",
                       getenv("TERM") ? getenv("TERM") : "");
    }
    catch_signals(display);
    display->terminal.stream = NULL;
    display->terminal.hints.front_end = LC_IN_TUI;
    display->terminal.paint = paint;
    display->terminal.colour = display->terminal.colour && start_colours();
    cbreak();
    noecho();
    nonl();
    curs_set(0);
    keypad(stdscr, true);
    nodelay(stdscr, true);
    set_escdelay(ESCAPE_DELAY_MS);
    mousemask(BUTTON1_PRESSED | BUTTON1_RELEASED | BUTTON4_PRESSED | BUTTON5_PRESSED, NULL);
    mouseinterval(0);
    return true;
}

void lc_display_close(lc_display *display) {
    endwin();
    delscreen(display->screen);
    if (display->keyboard != stdin) (void)fclose(display->keyboard);
    discard_signals(display);
    close(display->signals);
    sigprocmask(SIG_SETMASK, &display->original_mask, NULL);
}

void lc_display_begin(lc_display *display) {
    /* ncurses misses a change of size that comes while it handles the last one. */
    struct winsize size;
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && is_term_resized(size.ws_row, size.ws_col))
        resizeterm(size.ws_row, size.ws_col);
    erase();
    getmaxyx(stdscr, display->height, display->terminal.width);
    lc_display_clip(display, 0, display->height);
    lc_display_move(display, 0);
}

void lc_display_clip(lc_display *display, int first_row, int end_row) {
    display->first_row = first_row;
    display->end_row = end_row;
}

void lc_display_move(lc_display *display, int row) {
    display->row = row;
    display->column = display->terminal.owed_spaces = 0;
}

void lc_display_show(void) {
    refresh();
}

static lc_input read_mouse(void) {
    MEVENT mouse;
    if (getmouse(&mouse) != OK) return (lc_input){0};
    if (mouse.bstate & (BUTTON4_PRESSED | BUTTON5_PRESSED))
        return (lc_input){.kind = LC_INPUT_WHEEL, .key = mouse.bstate & BUTTON4_PRESSED ? -1 : 1};
    if (!(mouse.bstate & (BUTTON1_PRESSED | BUTTON1_RELEASED))) return (lc_input){0};
    return (lc_input){mouse.bstate & BUTTON1_PRESSED ? LC_INPUT_PRESS : LC_INPUT_RELEASE, 0, mouse.y, mouse.x};
}

lc_input lc_display_wait(lc_display *display, int milliseconds) {
    int key = getch();
    if (key == ERR) {
        struct pollfd sources[] = {{fileno(display->keyboard), POLLIN, 0}, {display->signals, POLLIN, 0}};
        if (poll(sources, LC_COUNT_OF(sources), milliseconds) > 0 &&
            (sources[1].revents || sources[0].revents & ~POLLIN))
            return (lc_input){.kind = LC_INPUT_END};
        key = getch();
    }
    if (key == KEY_MOUSE) return read_mouse();
    if (key == KEY_BACKSPACE) key = 127;
    return (lc_input){.kind = key == ERR || key == KEY_RESIZE ? LC_INPUT_NONE : LC_INPUT_KEY, .key = key};
}

int lc_display_run_command(lc_display *display, char *const *command) {
    endwin();
    /* After a Ctrl-Z in the command, the handler of ncurses would draw our screen over it. */
    struct sigaction on_stop;
    sigaction(SIGTSTP, &(struct sigaction){.sa_handler = SIG_DFL}, &on_stop);
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_t actions;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &display->original_mask);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, fileno(display->keyboard), STDIN_FILENO);
    pid_t pid;
    int status = 0, failure = posix_spawnp(&pid, command[0], &actions, &attributes, command, environ);
    while (!failure && waitpid(pid, &status, 0) < 0 && errno == EINTR) continue;
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    sigaction(SIGTSTP, &on_stop, NULL);
    /* A Ctrl-C meanwhile was the command's. */
    sigset_t interrupt;
    sigemptyset(&interrupt);
    sigaddset(&interrupt, SIGINT);
    sigtimedwait(&interrupt, NULL, &(struct timespec){0});
    return failure ? COMMAND_NOT_RUN : WIFSIGNALED(status) ? KILLED + WTERMSIG(status) : WEXITSTATUS(status);
}
