/* `linecost merge`: joins profiles into one. */
#include <signal.h>
#include <string.h>
#include <sys/stat.h>

#include "cli/commands.h"
#include "cli/message.h"
#include "cli/scratch.h"
#include "cli/writing.h"
#include "format/format.h"
#include "os/progress.h"
#include "query/merge.h"
#include "store/store.h"
#include "symbol/imported.h"
#include "view/wording/lateness.h"

typedef struct {
    const lc_arguments *arguments;
    lc_merger merger;
    lc_clocks clocks;
    lc_traces traces;
    lc_scratch scratch;
    lc_profile **kept; /* by input: one that cannot be read twice, or need not be; or NULL */
} merging;

static bool is_plain_file(const char *path) {
    struct stat status;
    return strcmp(path, "-") != 0 && stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

/* The first sample cannot be written before it is known which rank began first. */
static bool survey_inputs(merging *work, lc_error *error) {
    int count = work->arguments->operand_count;
    lc_progress *progress = lc_progress_begin("Comparing clocks");
    bool fine = true;
    for (int i = 0; fine && i < count; i++) {
        lc_progress_count(progress, (size_t)i + 1, (size_t)count);
        const char *path = work->arguments->operands[i];
        bool keeps = count == 1 || !is_plain_file(path);
        lc_profile *input = keeps ? lc_open_profile(path, false, error) : lc_load_profile(path, false, error);
        fine = input;
        if (fine) lc_clocks_survey(&work->clocks, input);
        if (keeps)
            work->kept[i] = input;
        else
            lc_profile_free(input);
    }
    lc_progress_end(progress);
    return fine;
}

static bool add_input(lc_output *output, merging *work, int index, lc_error *error) {
    const char *path = work->arguments->operands[index];
    lc_profile *input = work->kept[index] ? work->kept[index] : lc_open_profile(path, false, error);
    work->kept[index] = NULL;
    if (!input) return false;
    const char *name = strcmp(path, "-") == 0 ? "standard input" : path;
    lc_placement placement = lc_clocks_place(&work->clocks, input);
    bool added = lc_merge(&work->merger, input, placement, name, error);
    if (added && !lc_has_lateness_findings(input)) lc_traces_add(&work->traces, input, placement);
    if (added) lc_narrow_to_input(&output->readers, input, path, output->stream == stdout ? "-" : output->name);
    if (output->stream == stdout) lc_restrict_standard_output(output->readers);
    if (added && !input->info.complete) lc_say("%s is incomplete; what it holds is merged", name);
    lc_profile_free(input);
    return added;
}

static void finish(merging *work) {
    lc_merger_finish(&work->merger);
    lc_clocks_add_notes(&work->clocks, work->merger.profile);
    lc_add_lateness_findings(&work->traces);
    if (work->traces.has_failed)
        lc_profile_add_note(work->merger.profile,
                            "The waits between ranks were not worked out: %s. Set TMPDIR to a folder with more room.",
                            work->scratch.error.message);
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

static bool merge_into(lc_output *output, merging *work, lc_error *error) {
    if (!survey_inputs(work, error)) return false;
    const lc_arguments *arguments = work->arguments;
    lc_profile *merged = work->merger.profile;
    lc_store_writer *writer = lc_store_writer_new(fileno(output->stream), output->name, error);
    bool fine = writer;
    lc_progress *progress = lc_progress_begin("Merging");
    for (int i = 0; fine && i < arguments->operand_count; i++) {
        lc_progress_count(progress, (size_t)i + 1, (size_t)arguments->operand_count);
        bool is_last = i + 1 == arguments->operand_count;
        fine = add_input(output, work, i, error);
        if (fine && is_last) finish(work);
        if (fine && (is_last || is_worth_saving(merged))) fine = save(writer, merged, is_last, error);
    }
    lc_progress_end(progress);
    lc_store_writer_free(writer);
    return fine;
}

/* The result is a recording, so it takes its name as a run's does, but only once it is whole. */
static bool merge_into_file(merging *work, lc_error *error) {
    lc_destination destination = {0};
    if (!lc_destination_open(&destination, work->arguments->output, error)) return false;
    destination.is_empty = false;
    bool fine = merge_into(&destination.file, work, error) && lc_destination_finish(&destination, error);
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
    size_t count = (size_t)arguments->operand_count;
    merging work = {arguments, lc_merger_new(), .kept = lc_alloc(count, sizeof(lc_profile *))};
    work.traces =
        (lc_traces){.merged = work.merger.profile, .spool = {lc_scratch_append, lc_scratch_read, &work.scratch}};
    lc_output standard = {.stream = stdout, .name = "standard output"};
    bool fine =
        strcmp(arguments->output, "-") == 0 ? merge_into(&standard, &work, &error) : merge_into_file(&work, &error);
    const lc_profile *merged = work.merger.profile;
    for (size_t i = 0; fine && i < merged->notes.count; i++)
        lc_say("%s", lc_profile_text(merged, merged->notes.items[i]));
    for (size_t i = 0; i < count; i++) lc_profile_free(work.kept[i]);
    free((void *)work.kept);
    lc_scratch_close(&work.scratch);
    lc_traces_free(&work.traces);
    lc_clocks_free(&work.clocks);
    lc_merger_free(&work.merger);
    return fine ? LC_EXIT_OK : lc_say_failure(&error);
}
