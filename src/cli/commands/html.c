/* `linecost html`: writes a profile as one page. */
#include <string.h>

#include "cli/message.h"
#include "cli/reading.h"
#include "cli/writing.h"
#include "os/file.h"
#include "os/output.h"
#include "os/progress.h"
#include "query/diff/diff.h"
#include "query/filter/mine.h"
#include "query/merge.h"
#include "query/parallel/elapsed.h"
#include "query/source_files.h"
#include "record/launch/credentials.h"
#include "ui/html/page.h"
#include "view/wording/units.h"

#define DEFAULT_PAGE "linecost.html"

/* A query that the page would refuse is refused here, where it can be put right. */
static bool check_query(const lc_profile *profile, const lc_query *query, lc_error *error) {
    if (!query->metric && !query->filters.count && !query->by_time) return true;
    lc_selection selection;
    if (!lc_select(profile, query, &selection, error)) return false;
    for (size_t i = 0; i < selection.warnings.count; i++) lc_say("%s", selection.warnings.items[i]);
    lc_selection_free(&selection);
    return true;
}

static bool check_comparison(const lc_profile *old, const lc_profile *new, const lc_query *query, lc_error *error) {
    lc_join *join = lc_join_runs(old, new);
    lc_diff diff;
    bool fine = lc_select_diff(join, query, &diff, error);
    lc_diff_free(&diff);
    lc_join_free(join);
    return fine;
}

/* Other tools' files hold no source. */
static void add_sources_from_disk(lc_profile *profile) {
    bool *tried = lc_alloc(lc_strings_count(&profile->strings), sizeof *tried);
    lc_buffer text = {0};
    for (lc_frame_id id = 1; id < profile->frames.count; id++) {
        lc_string file = profile->frames.items[id].file;
        if (tried[file] || !lc_frame_is_mine(profile, id)) continue;
        tried[file] = true;
        text.count = 0;
        const char *path = lc_profile_text(profile, file);
        /* A profile may name any file, and the page is made to be sent to others. */
        if (lc_is_source_name(lc_text_of(path)) && lc_read_source_file(path, &text))
            lc_profile_add_source(profile, (lc_source){file, 0, lc_buffer_text(&text), text.count});
    }
    if (profile->sources.count)
        lc_profile_add_note(profile,
                            "The profile holds no source. This is the text on disk when the page was written.");
    LC_ARRAY_FREE(text);
    free(tried);
}

/* Another tool's file, or one from linecost 0.1, has its commands as they ran. Returns whether it changed. */
static bool censor(lc_profile *profile, lc_string *command, bool drops_arguments) {
    const char *text = lc_profile_text(profile, *command);
    char *masked = lc_mask_script(text);
    lc_string before = *command;
    *command = lc_intern_bytes(&profile->strings, masked, drops_arguments ? strcspn(masked, " ") : strlen(masked));
    free(masked);
    return *command != before;
}

/* Takes over the profile. A page holds every string of its profile, so a change needs a copy with only those in use. */
static lc_profile *censored(lc_profile *profile, bool no_source) {
    if (no_source) profile->sources.count = profile->instructions.count = 0;
    /* A run that knows how its program ended has masked its commands already. */
    if (!no_source && profile->info.ending != LC_ENDING_UNKNOWN) return profile;
    bool changed = censor(profile, &profile->info.command, no_source) || no_source;
    for (size_t id = 1; id < profile->processes.count; id++)
        changed |= censor(profile, &profile->processes.items[id].command, no_source);
    if (!changed) return profile;
    lc_merger merger = lc_merger_new();
    lc_error ignored; /* a first input always fits */
    (void)lc_merge(&merger, profile, (lc_placement){0}, "", &ignored);
    lc_merger_finish(&merger);
    lc_profile *copy = merger.profile;
    merger.profile = profile;
    lc_merger_free(&merger);
    return copy;
}

typedef struct {
    const lc_arguments *arguments;
    const char *path;
    lc_buffer profile, old, moved;
    size_t sources;
    bool has_instructions;
    lc_readers readers;
} report;

/* The profile as the page may hold it, or NULL. */
static lc_profile *load(report *page, const char *path, bool is_old, lc_error *error) {
    const lc_arguments *arguments = page->arguments;
    lc_profile *profile = lc_load_with_progress(path, false, error);
    if (!profile) return NULL;
    if (lc_names_elapsed(arguments->query.metric)) lc_derive_elapsed(profile);
    if (!arguments->no_source && !profile->sources.count && !is_old) add_sources_from_disk(profile);
    lc_lint_attach(&arguments->lint, profile);
    profile = censored(profile, arguments->no_source);
    if (!arguments->no_source) lc_narrow_to_input(&page->readers, profile, path, page->path);
    page->has_instructions |= profile->instructions.count > 0;
    page->sources = LC_MAX(page->sources, profile->sources.count);
    return profile;
}

/* `old` may be NULL. */
static bool embed(report *page, const lc_profile *old, const lc_profile *profile, lc_error *error) {
    const lc_query *query = &page->arguments->query;
    lc_progress *progress = lc_progress_begin("Packing the page");
    bool fine = (!old || (check_comparison(old, profile, query, error) && lc_page_encode(old, &page->old, error))) &&
                check_query(profile, query, error) && lc_page_encode(profile, &page->profile, error);
    lc_page_find_moved_lines(profile, &page->moved);
    lc_progress_end(progress);
    return fine;
}

static bool embed_operands(report *page, lc_error *error) {
    const lc_arguments *arguments = page->arguments;
    bool compares = arguments->operand_count == 2;
    lc_profile *old = compares ? load(page, arguments->operands[0], true, error) : NULL;
    if (compares && !old) return false;
    const char *path = compares ? arguments->operands[1] : lc_profile_path(arguments, error);
    lc_profile *profile = path ? load(page, path, false, error) : NULL;
    bool fine = profile && embed(page, old, profile, error);
    lc_profile_free(old);
    lc_profile_free(profile);
    return fine;
}

static bool write_report(const report *page, lc_error *error) {
    bool viewer = page->arguments->viewer, to_file = strcmp(page->path, "-") != 0;
    lc_output output = {.stream = stdout};
    if (to_file && !lc_output_open(&output, page->path, error)) return false;
    output.readers = page->readers;
    if (!to_file) lc_restrict_standard_output(page->readers);
    lc_page_write(output.stream,
                  &(lc_page){viewer ? LC_PAGE_VIEWER : LC_PAGE_REPORT, &page->arguments->query,
                             viewer ? NULL : &page->profile, page->old.count ? &page->old : NULL, &page->moved});
    if (!to_file) return (fflush(stdout) == 0 && !ferror(stdout)) || lc_fail(error, "cannot write to standard output");
    return lc_output_close(&output, error);
}

static void say_what_it_holds(const report *page) {
    const char *name = strcmp(page->path, "-") != 0 ? page->path : "the page";
    if (page->arguments->viewer)
        lc_say("Wrote %s. It opens a .lcp file that is dropped on it, or that ?url= names.", name);
    else if (page->sources)
        lc_say("Wrote %s. It embeds the text of %s source file%s%s; --no-source leaves that out.", name,
               lc_count_figure((double)page->sources).text, page->sources == 1 ? "" : "s",
               page->has_instructions ? ", and the hot machine code" : "");
    else if (page->has_instructions)
        lc_say("Wrote %s. It embeds the hot machine code; --no-source leaves that out.", name);
    else
        lc_say("Wrote %s. It holds names and paths, and no source text.", name);
}

int lc_command_html(const lc_arguments *arguments) {
    if (arguments->viewer && arguments->operand_count) {
        lc_say("--viewer writes a page with no profile, so it takes no file");
        return LC_EXIT_USAGE;
    }
    lc_error error;
    report page = {arguments, .path = arguments->output ? arguments->output : DEFAULT_PAGE};
    bool fine = lc_page_is_built(&error) && lc_check_export_path(arguments, page.path, &error) &&
                (arguments->viewer || embed_operands(&page, &error)) && write_report(&page, &error);
    if (fine) say_what_it_holds(&page);
    LC_ARRAY_FREE(page.profile);
    LC_ARRAY_FREE(page.old);
    LC_ARRAY_FREE(page.moved);
    return fine ? LC_EXIT_OK : lc_say_failure(&error);
}
