/* `linecost export`: writes a profile in another tool's format. */
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "cli/message.h"
#include "cli/reading.h"
#include "cli/writing.h"
#include "format/format.h"
#include "os/output.h"
#include "os/progress.h"

static bool names_file(const char *path) {
    return path && strcmp(path, "-") != 0;
}

static void warn_of_negative_costs(const lc_selection *selection, const lc_file_format *format) {
    size_t count = 0;
    for (uint32_t node = 0; node < selection->node_count; node++) count += selection->nodes[node].self.value < 0;
    if (count && format->writes & LC_WRITES_UNSIGNED)
        lc_say("%s holds no negative cost, so stacks that have one are left out: %zu. --to pprof keeps them.",
               format->name, count);
}

static bool show(lc_reading *reading, lc_error *error) {
    const char *path = reading->arguments->output;
    bool to_file = names_file(path);
    lc_output output = {.stream = stdout};
    if (to_file && !lc_output_open(&output, path, error)) return false;
    const char *input = reading->arguments->operand_count ? reading->arguments->operands[0] : LC_DEFAULT_PROFILE;
    lc_narrow_to_input(&output.readers, reading->selection.profile, input, to_file ? path : "-");
    if (!to_file) lc_restrict_standard_output(output.readers);
    lc_progress *progress = to_file ? lc_progress_begin("Writing") : NULL;
    reading->arguments->format->write(output.stream, &reading->selection);
    lc_progress_end(progress);
    if (to_file && !lc_output_close(&output, error)) return false;
    warn_of_negative_costs(&reading->selection, reading->arguments->format);
    if (reading->selection.edges.count && !(reading->arguments->format->writes & LC_WRITES_CALLS))
        lc_say("%s holds only stacks, so the costs of calls are left out. --to callgrind keeps them.",
               reading->arguments->format->name);
    lc_reading_finish(reading);
    return true;
}

int lc_command_export(const lc_arguments *arguments) {
    const lc_file_format *format = arguments->format;
    if (!format) {
        lc_say("export needs a format, as in --to folded (see linecost export --help)");
        return LC_EXIT_USAGE;
    }
    if (format->writes & LC_WRITES_BINARY && !names_file(arguments->output) && isatty(STDOUT_FILENO)) {
        lc_say("%s is not text, and would garble the terminal. Name a file with -o", format->name);
        return LC_EXIT_USAGE;
    }
    lc_grouping by = arguments->query.by;
    if (by != LC_BY_LINE && (by != LC_BY_LOOP || strcmp(format->name, "csv") != 0)) {
        lc_say("an export is by line, and --to csv may also be --by loop. For other tables, use top --json");
        return LC_EXIT_USAGE;
    }
    lc_error error;
    if (arguments->output && !lc_check_export_path(arguments, arguments->output, &error)) return lc_say_failure(&error);
    /* A limit on file size is then an error, and leaves no half-written file. */
    (void)signal(SIGXFSZ, SIG_IGN);
    lc_arguments asked = *arguments;
    asked.query.keeps_rows = format->writes & LC_WRITES_ROWS;
    asked.needs_times = format->writes & LC_WRITES_TIMES;
    return lc_read_and_show(&asked, show);
}
