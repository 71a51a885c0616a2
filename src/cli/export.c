#include <string.h>

#include "cli/message.h"
#include "cli/reading.h"
#include "format/format.h"
#include "os/output.h"

static bool show(lc_reading *reading, lc_error *error) {
    const char *path = reading->arguments->output;
    bool to_file = path && strcmp(path, "-") != 0;
    lc_output output = {.stream = stdout};
    if (to_file && !lc_output_open(&output, path, error)) return false;
    reading->arguments->format->write(output.stream, &reading->selection);
    if (to_file && !lc_output_close(&output, error)) return false;
    lc_reading_finish(reading);
    return true;
}

int lc_command_export(const lc_arguments *arguments) {
    if (arguments->format) return lc_read_and_show(arguments, show);
    lc_say("export needs a format, as in --to %s (see linecost export --help)", lc_writable_format(0)->name);
    return LC_EXIT_USAGE;
}
