#include "cli/recording.h"

#include <inttypes.h>

#include "cli/commands.h"
#include "cli/commands/report.h"
#include "cli/message.h"
#include "query/selection.h"
#include "view/wording/exit_status.h"
#include "view/wording/query_flags.h"

lc_record_options lc_record_options_from(const lc_arguments *arguments) {
    lc_record_options options = arguments->record;
    options.output = arguments->output ? arguments->output : LC_DEFAULT_PROFILE;
    options.no_source = arguments->no_source;
    options.tracy = arguments->tracy ? LC_TRACY_WITH_SAMPLES : LC_NO_TRACY;
    options.corrections = &arguments->query;
    return options;
}

static void say_notes(const lc_profile *profile) {
    for (size_t i = 0; i < profile->notes.count; i++) lc_say("%s", lc_profile_text(profile, profile->notes.items[i]));
}

static void say_unused_corrections(const lc_profile *profile, const lc_query *query) {
    lc_selection selection;
    lc_error ignored; /* only a pattern or a metric can be wrong */
    if (!query->filters.count || !lc_select(profile, query, &selection, &ignored)) return;
    for (size_t i = 0; selection.cost.samples && i < selection.warnings.count; i++)
        lc_say("%s", selection.warnings.items[i]);
    lc_selection_free(&selection);
}

void lc_report_recording(const lc_recording *recording, const lc_arguments *arguments) {
    const lc_profile *profile = recording->profile;
    say_unused_corrections(profile, &arguments->query);
    if (recording->output.remark) lc_say("%s", recording->output.remark);
    if (!arguments->quiet) {
        lc_print_report(profile, recording->saved ? recording->output.path : NULL);
        return;
    }
    say_notes(profile);
    if (profile->info.lost)
        lc_say("%" PRIu64 " samples were lost: %s", profile->info.lost,
               arguments->record.allocations.wanted
                   ? "the recorder could not keep up, or signal handlers allocated while "
                     "linecost was counting another allocation"
                   : "the recorder could not keep up; try a lower --rate");
}

static void end_literal(lc_buffer *wildcard, lc_buffer *literal) {
    if (literal->count) lc_write_shell_word(wildcard, lc_buffer_text(literal));
    literal->count = 0;
}

/* A bare `*` for a name would also match the merged file. */
static void write_wildcard(lc_buffer *wildcard, const char *pattern) {
    lc_buffer literal = {0};
    if (*pattern == '-') lc_buffer_add_text(&literal, "./");
    for (const char *at = pattern; *at; at++) {
        bool starts_name = at == pattern || at[-1] == '/';
        char placeholder = lc_next_placeholder(&at);
        if (!placeholder || placeholder == '%') {
            lc_buffer_add(&literal, at, 1);
            continue;
        }
        end_literal(wildcard, &literal);
        lc_buffer_add_text(wildcard, starts_name && placeholder != 'h' ? "[0-9]*" : "*");
    }
    end_literal(wildcard, &literal);
    LC_ARRAY_FREE(literal);
}

void lc_report_rank(const lc_recording *recording, const lc_arguments *arguments, const char *pattern) {
    if (!recording->saved) say_notes(recording->profile);
    lc_ending_words ending = lc_describe_ending(&recording->profile->info);
    if (*ending.signal && !arguments->quiet) lc_say("rank %d was %s", lc_own_rank(), ending.phrase);
    if (recording->output.remark) lc_say("%s", recording->output.remark);
    if (!recording->saved || recording->output.remark || arguments->quiet || lc_own_rank() != 0) return;
    lc_buffer wildcard = {0};
    write_wildcard(&wildcard, pattern);
    lc_say("to join the ranks: linecost merge %s -o job.lcp", lc_buffer_text(&wildcard));
    LC_ARRAY_FREE(wildcard);
}
