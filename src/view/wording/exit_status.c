#include "view/wording/exit_status.h"

#include <stdio.h>

/* Shells exit with this plus the signal that killed their last command. */
enum { SHELL_SIGNAL_BASE = 128 };

/* Linux's numbers, wherever the profile is read. */
static const struct {
    const char *name, *meaning;
} signals[] = {
    [1] = {"SIGHUP", "its terminal closed"},
    [2] = {"SIGINT", "Ctrl-C"},
    [3] = {"SIGQUIT", "quit"},
    [4] = {"SIGILL", "illegal instruction"},
    [5] = {"SIGTRAP", "trap"},
    [6] = {"SIGABRT", "abort"},
    [7] = {"SIGBUS", "bus error"},
    [8] = {"SIGFPE", "arithmetic error"},
    [9] = {"SIGKILL", "by a user, a scheduler or a lack of memory"},
    [10] = {"SIGUSR1", "user signal"},
    [11] = {"SIGSEGV", "segmentation fault"},
    [12] = {"SIGUSR2", "user signal"},
    [13] = {"SIGPIPE", "its output was closed"},
    [14] = {"SIGALRM", "alarm"},
    [15] = {"SIGTERM", "asked to end"},
    [24] = {"SIGXCPU", "limit on CPU time"},
    [25] = {"SIGXFSZ", "limit on file size"},
    [26] = {"SIGVTALRM", "timer"},
    [27] = {"SIGPROF", "timer"},
    [31] = {"SIGSYS", "forbidden system call"},
};

#define PRINT(text, ...) (void)snprintf(text, sizeof(text), __VA_ARGS__)

static bool has_name(uint32_t signal) {
    return signal < LC_COUNT_OF(signals) && signals[signal].name;
}

static lc_ending_words describe_signal(uint32_t signal) {
    lc_ending_words words = {0};
    if (has_name(signal))
        PRINT(words.signal, "%s", signals[signal].name);
    else
        PRINT(words.signal, "SIG%u", signal);
    PRINT(words.phrase, "killed by %s", words.signal);
    PRINT(words.sentence, "The program was killed by %s (%s), so the profile covers only the time until then.",
          words.signal, has_name(signal) ? signals[signal].meaning : "a signal");
    return words;
}

lc_ending_words lc_describe_ending(const lc_info *info) {
    uint32_t code = info->ending_code, signal = code - SHELL_SIGNAL_BASE;
    if (info->ending == LC_ENDED_BY_SIGNAL) return describe_signal(code);
    lc_ending_words words = {0};
    if (info->ending != LC_ENDED_BY_EXIT) return words;
    PRINT(words.phrase, "exit status %u", code);
    if (has_name(signal))
        PRINT(words.sentence,
              "The program failed with exit status %u, which a shell gives for a command killed by %s (%s).", code,
              signals[signal].name, signals[signal].meaning);
    else if (code)
        PRINT(words.sentence, "The program failed with exit status %u.", code);
    return words;
}
