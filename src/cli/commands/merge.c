/* `linecost merge`: joins profiles into one. */
#include <signal.h>
#include <string.h>

#include "cli/commands.h"
#include "cli/message.h"
#include "cli/writing.h"
#include "os/progress.h"
#include "query/merge.h"
#include "store/store.h"
#include "symbol/imported.h"

static bool add_input(lc_output *output, lc_merger *merger, const char *path, lc_error *error) {
    lc_profile *input = lc_open_profile(path, false, error);
    const char *name = strcmp(path, "-") == 0 ? "standard input" : path;
    bool added = input && lc_merge(merger, input, name, error);
    if (added) lc_narrow_to_input(&output->readers, input, path, output->stream == stdout ? "-" : output->name);
    if (output->stream == stdout) lc_restrict_standard_output(output->readers);
    if (added && !input->info.complete) lc_say("%s is incomplete; what it holds is merged", name);
    lc_profile_free(input);
    return added;
}

/* The writer looks at every process and thread each time, so it waits for as many samples, and time stays linear. */
static bool is_worth_saving(const lc_profile *profile) {
    return profile->samples.count >= profile->processes.count + profile->threads.count;
}

static bool save(lc_store_writer *writer, lc_profile *profile, bool is_last, lc_error *error) {
    bool complete = profile->info.complete;
    profile->info.complete = complete && is_last;
    bool saved = lc_store_append(writer, profile, &profile->samples, error);
    profile->info.complete = complete;
    lc_samples_clear(&profile->samples);
    return saved;
}

static bool merge_into(lc_output *output, lc_merger *merger, const lc_arguments *arguments, lc_error *error) {
    lc_store_writer *writer = lc_store_writer_new(fileno(output->stream), output->name, error);
    bool fine = writer;
    lc_progress *progress = lc_progress_begin("Merging");
    for (int i = 0; fine && i < arguments->operand_count; i++) {
        lc_progress_count(progress, (size_t)i + 1, (size_t)arguments->operand_count);
        bool is_last = i + 1 == arguments->operand_count;
        fine = add_input(output, merger, arguments->operands[i], error);
        if (fine && is_last) lc_merger_finish(merger);
        if (fine && (is_last || is_worth_saving(merger->profile))) fine = save(writer, merger->profile, is_last, error);
    }
    lc_progress_end(progress);
    lc_store_writer_free(writer);
    return fine;
}

/* The result is a recording, so it takes its name as a run's does, but only once it is whole. */
static bool merge_into_file(lc_merger *merger, const lc_arguments *arguments, lc_error *error) {
    lc_destination destination = {0};
    if (!lc_destination_open(&destination, arguments->output, error)) return false;
    destination.is_empty = false;
    bool fine = merge_into(&destination.file, merger, arguments, error) && lc_destination_finish(&destination, error);
    if (destination.remark) lc_say("%s", destination.remark);
    lc_destination_close(&destination);
    return fine;
}

int lc_command_merge(const lc_arguments *arguments) {
    if (!arguments->output) {
        lc_say("merge needs a file to write, as in -o job.lcp (see linecost merge --help)");
        return LC_EXIT_USAGE;
    }
    /* A limit on the size of files is then an error to report. */
    (void)signal(SIGXFSZ, SIG_IGN);
    lc_error error;
    lc_merger merger = lc_merger_new();
    lc_output standard = {.stream = stdout, .name = "standard output"};
    bool fine = strcmp(arguments->output, "-") == 0 ? merge_into(&standard, &merger, arguments, &error)
                                                    : merge_into_file(&merger, arguments, &error);
    const lc_profile *merged = merger.profile;
    for (size_t i = 0; fine && i < merged->notes.count; i++)
        lc_say("%s", lc_profile_text(merged, merged->notes.items[i]));
    lc_merger_free(&merger);
    return fine ? LC_EXIT_OK : lc_say_failure(&error);
}
