#include "cli/options.h"

#include <math.h>
#include <string.h>

#include "query/filter/pattern.h"

enum { DEFAULT_RATE = 1000, MAX_RATE = 20000, MAX_INTERVAL = 1 << 30 };

#define SETTER(name)                                                                                                   \
    static bool name(const lc_option *option __attribute__((unused)), const char *value __attribute__((unused)),       \
                     lc_arguments *arguments, lc_error *error __attribute__((unused)))
#define FIELD(name) offsetof(lc_arguments, name)

SETTER(set_flag) {
    *(bool *)((char *)arguments + option->target) = true;
    return true;
}

SETTER(set_text) {
    size_t index;
    memcpy((char *)arguments + option->target, (const void *)&value, sizeof value);
    return !option->choice || lc_read_choice(option->name, value, option->choice, &index, error);
}

SETTER(set_rate) {
    long rate;
    if (!lc_read_whole_number(option->name, value, 1, MAX_RATE, &rate, error)) return false;
    arguments->record.rate = (uint32_t)rate;
    return true;
}

SETTER(set_port) {
    long port;
    if (!lc_read_whole_number(option->name, value, 1, UINT16_MAX, &port, error)) return false;
    arguments->port = (uint16_t)port;
    return true;
}

SETTER(set_allocs) {
    long interval = value ? 1 : 0;
    if (value && strcmp(value, "all") != 0 &&
        !lc_read_whole_number(option->name, value, 1, MAX_INTERVAL, &interval, error))
        return lc_fail(error, "--allocs takes all, or a number of bytes from 1 to %d, not '%s'", MAX_INTERVAL, value);
    arguments->record.allocations = (lc_allocation_settings){.wanted = true, .interval = (uint64_t)interval};
    return true;
}

SETTER(set_zones) {
    arguments->record.zones = value ? value : "";
    return true;
}

SETTER(set_allocs_rate) {
    char *end;
    double rate = strtod(value, &end);
    arguments->record.allocations =
        (lc_allocation_settings){.wanted = true, .interval = 1, .by_count = true, .rate = rate};
    return (end != value && !*end && rate >= 0 && rate <= 1) ||
           lc_fail(error, "--allocs-rate takes a number from 0 to 1, not '%s'", value);
}

SETTER(set_query_field) {
    return lc_query_read_field(&arguments->query, option->name, value, error);
}

SETTER(set_limit) {
    arguments->limit_given = true;
    return set_query_field(option, value, arguments, error);
}

SETTER(set_fail_above) {
    char *end;
    arguments->guards = true;
    arguments->fail_above = strtod(value, &end);
    return (end != value && !end[*end == '%'] && arguments->fail_above >= 0 && isfinite(arguments->fail_above)) ||
           lc_fail(error, "--fail-above takes a percentage from 0 up, as in 5 or 0.5, not '%s'", value);
}

SETTER(set_subject) {
    arguments->subject = value;
    return lc_pattern_check(value, error);
}

SETTER(set_format) {
    size_t index;
    if (!lc_read_choice(option->name, value, option->choice, &index, error)) return false;
    arguments->format = lc_writable_format(index);
    return true;
}

SETTER(add_lint) {
    LC_PUSH(arguments->lint_files, value);
    return true;
}

/* A path that exists here is meant from the working folder. Any other is matched as it stands. */
static const char *resolve(const char *path, lc_arguments *arguments) {
    char *real = path[0] == '/' ? NULL : realpath(path, NULL);
    if (real) path = lc_arena_text(&arguments->arena, real, strlen(real));
    free(real);
    return path;
}

SETTER(add_path) {
    return set_query_field(option, resolve(value, arguments), arguments, error);
}

SETTER(set_source_file) {
    arguments->source_file = strstr(value, "../") ? resolve(value, arguments) : value;
    return true;
}

SETTER(set_duration) {
    if (lc_read_seconds(value, '\0', &arguments->duration) && arguments->duration > 0) return true;
    return lc_fail(error, "--seconds takes a number above 0, as in 10 or 0.5, not '%s'", value);
}

static const char *shell_choice(size_t index) {
    static const char *const shells[] = {"bash", "zsh", "fish", NULL};
    return shells[index];
}

static const char *engine_choice(size_t index) {
    static const char *const engines[] = {"auto", "perf", "timer", NULL};
    return engines[index];
}

static const char *format_choice(size_t index) {
    return lc_writable_format(index) ? lc_writable_format(index)->name : NULL;
}

#define CHECKBOX(...) (&(const lc_checkbox){__VA_ARGS__})

const lc_option lc_options[] = {
    {"seconds", 0, LC_OPTIONS_ATTACH, "N", "End the recording after this long.", set_duration, 0, NULL, NULL},
    {"tui", 0, LC_OPTIONS_ATTACH, NULL, "Watch its costliest lines as they change. Quitting ends the recording.",
     set_flag, FIELD(tui), NULL, NULL},
    {"output", 'o', LC_OPTIONS_RECORD, "FILE",
     "Where to save the profile. The default is linecost.lcp, and the previous one is kept as linecost.lcp.old; "
     "linecost history lists older ones. "
     "%p, %h and %r stand for the pid, the host and the rank.",
     set_text, FIELD(output), NULL, NULL},
    {"output", 'o', LC_OPTIONS_MERGE, "FILE", "Where to save the merged profile. It may be one of the inputs.",
     set_text, FIELD(output), NULL, NULL},
    {"quiet", 'q', LC_OPTIONS_RECORD, NULL, "Print no report.", set_flag, FIELD(quiet), NULL, NULL},
    {"rate", 0, LC_OPTIONS_RECORD, "HZ",
     "Samples for each second of a thread's CPU time, from 1 to 20000. The default is 1000.", set_rate, 0, NULL, NULL},
    {"engine", 0, LC_OPTIONS_RECORD, "NAME",
     "What triggers a sample. The default, auto, takes perf events where they are allowed.", set_text,
     FIELD(record.engine), engine_choice, NULL},
    {"wall", 0, LC_OPTIONS_RECORD, NULL, "Also record where threads and tasks wait, as the metrics wall and blocking.",
     set_flag, FIELD(record.wall), NULL, CHECKBOX("wall", "Waits", "Also record where threads wait")},
    {"allocs", 0, LC_OPTIONS_RECORD | LC_OPTIONS_AGENT, "[=BYTES|all]",
     "Also record allocations: on average one sample every BYTES, or every one. The default suits short and long runs.",
     set_allocs, 0, NULL, CHECKBOX("allocs", "Allocations", "Also record allocations")},
    {"allocs-rate", 0, LC_OPTIONS_RECORD | LC_OPTIONS_AGENT, "CHANCE",
     "Also record allocations, each with this chance from 0 to 1 whatever its size, as Julia's sample_rate does.",
     set_allocs_rate, 0, NULL, NULL},
    {"zones", 0, LC_OPTIONS_RECORD, "[=+ON,-OFF]",
     "Also record zones and timed calls, as the metric zone, with subsystems switched on or off. In attach, it needs "
     "--tracy.",
     set_zones, 0, NULL, CHECKBOX("zones", "Zones", "Also record zones and timed calls")},
    {"tracy", 0, LC_OPTIONS_RECORD, NULL,
     "Capture the program's Tracy client. With this, attach takes HOST:PORT in place of a pid.", set_flag, FIELD(tracy),
     NULL, NULL},
    {"gpu", 0, LC_OPTIONS_RECORD | LC_OPTIONS_AGENT, NULL,
     "Also record CUDA and OpenCL kernels and copies, as the metric gpu.", set_flag, FIELD(record.gpu), NULL,
     CHECKBOX("gpu", "GPU", "Also record CUDA and OpenCL kernels and copies")},
    {"infer", 0, LC_OPTIONS_RECORD | LC_OPTIONS_AGENT, NULL,
     "Afterwards, ask Julia's inference about all hot methods. Without this it is asked only where dispatch is costly.",
     set_flag, FIELD(record.infer), NULL,
     CHECKBOX("lint", "Lint", "Afterwards, ask the language's type inference about the hot methods")},
    {"no-infer", 0, LC_OPTIONS_RECORD | LC_OPTIONS_AGENT, NULL,
     "Never ask Julia's inference, which takes a second or two after the measured time.", set_flag,
     FIELD(record.no_infer), NULL, NULL},

    {"port", 0, LC_OPTIONS_SERVE, "N", "The port to listen on. The default is any that is free.", set_port, 0, NULL,
     NULL},
    {"open", 0, LC_OPTIONS_SERVE, NULL, "Open the page in this desktop's browser.", set_flag, FIELD(open), NULL, NULL},
    {"julia-session", 0, LC_OPTIONS_SERVE, NULL,
     "For the Julia package: the box's code goes to the parent, on standard output.", set_flag, FIELD(has_session),
     NULL, NULL},

    {"by", 0, LC_OPTIONS_TOP, "WHAT", "What a row stands for. The default is line.", set_query_field, 0,
     lc_grouping_choice, NULL},
    {"quickfix", 0, LC_OPTIONS_QUICKFIX, NULL, "Print file:line: message, for an editor's list of errors.", set_flag,
     FIELD(quickfix), NULL, NULL},
    {"fail-above", 0, LC_OPTIONS_DIFF, "PCT",
     "Exit with 3 if the total or a row grows beyond noise, by more than PCT percent of the old total.", set_fail_above,
     0, NULL, NULL},
    {"top-down", 0, LC_OPTIONS_TREE, NULL, "Put each of my lines under the line that called it.", set_flag,
     FIELD(top_down), NULL, NULL},
    {"invert", 0, LC_OPTIONS_TREE, NULL, "Put each line above the lines that called it.", set_flag, FIELD(invert), NULL,
     NULL},
    {"of", 0, LC_OPTIONS_SUBJECT, "PATTERN", "The function, line, file or module to ask about.", set_subject, 0, NULL,
     NULL},
    {"sort", 0, LC_OPTIONS_ORDER, "COLUMN",
     "What to sort by. The default, cost, is self in a table and total in a tree.", set_query_field, 0, lc_sort_choice,
     NULL},
    {"reverse", 0, LC_OPTIONS_ORDER, NULL, "Sort the other way: the cheapest first, or from z to a.", set_query_field,
     0, NULL, NULL},
    {"file", 0, LC_OPTIONS_SOURCE, "PATH", "Show this file, whole. The end of its path is enough.", set_source_file, 0,
     NULL, NULL},
    {"lint", 0, LC_OPTIONS_LINT, "FILE",
     "Show a compiler's or an analyser's findings beside their lines: SARIF, or file:line:column: message. May be "
     "repeated.",
     add_lint, 0, NULL, NULL},
    {"to", 0, LC_OPTIONS_EXPORT, "FORMAT", "The format to write.", set_format, 0, format_choice, NULL},
    {"output", 'o', LC_OPTIONS_EXPORT, "FILE", "Write to this file, not to standard output.", set_text, FIELD(output),
     NULL, NULL},
    {"output", 'o', LC_OPTIONS_HTML, "FILE", "Where to write the page. The default is linecost.html.", set_text,
     FIELD(output), NULL, NULL},
    {"no-source", 0, LC_OPTIONS_HTML | LC_OPTIONS_RECORD, NULL,
     "Leave out the text of source files, machine code, and all commands' arguments.", set_flag, FIELD(no_source), NULL,
     NULL},
    {"viewer", 0, LC_OPTIONS_HTML, NULL, "Write the page with no profile: it opens a dropped file, or ?url=.", set_flag,
     FIELD(viewer), NULL, NULL},

    {"metric", 0, LC_OPTIONS_QUERY, "NAME",
     "What to measure. The default is the profile's first, usually cpu. For a parallel program, try elapsed.",
     set_query_field, 0, NULL, NULL},
    {"all", 0, LC_OPTIONS_QUERY, NULL, "Show all frames, not only mine.", set_query_field, 0, NULL, NULL},
    {"mine", 0, LC_OPTIONS_QUERY | LC_OPTIONS_RECORD, "PATH", "Count the code in this folder, file or binary as mine.",
     add_path, 0, NULL, NULL},
    {"library", 0, LC_OPTIONS_QUERY | LC_OPTIONS_RECORD, "PATH",
     "Count the code in this folder, file or binary as a library.", add_path, 0, NULL, NULL},
    {"under", 0, LC_OPTIONS_QUERY, "PATTERN", "Keep the samples whose stack has a match.", set_query_field, 0, NULL,
     NULL},
    {"not-under", 0, LC_OPTIONS_QUERY, "PATTERN", "Drop the samples whose stack has a match.", set_query_field, 0, NULL,
     NULL},
    {"only", 0, LC_OPTIONS_QUERY, "PATTERN", "Show only the frames that match, mine or not.", set_query_field, 0, NULL,
     NULL},
    {"hide", 0, LC_OPTIONS_QUERY, "PATTERN", "Hide the frames that match. Their cost goes to the caller.",
     set_query_field, 0, NULL, NULL},
    {"thread", 0, LC_OPTIONS_QUERY, "NAME|ID", "Keep the samples of this thread.", set_query_field, 0, NULL, NULL},
    {"time", 0, LC_OPTIONS_QUERY, "FROM:TO", "Keep the samples between two times, in seconds. Either may be left out.",
     set_query_field, 0, NULL, NULL},
    {"limit", 0, LC_OPTIONS_ROWS, "N", "Rows to print. 0 is all, which is the default with --json.", set_limit, 0, NULL,
     NULL},
    {"json", 0, LC_OPTIONS_JSON, NULL, "Print JSON.", set_flag, FIELD(json), NULL, NULL},
    {"shell", 0, LC_OPTIONS_SHELL, "SHELL", "Whose completions to print.", set_text, FIELD(shell), shell_choice, NULL},
    {"help", 'h', LC_OPTIONS_HELP, NULL, "Show this help.", set_flag, FIELD(help), NULL, NULL},
    {0},
};

lc_arguments lc_default_arguments(void) {
    return (lc_arguments){.record = {.rate = DEFAULT_RATE, .engine = engine_choice(0)}};
}
