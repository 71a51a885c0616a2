#include "view/wording/lateness.h"

#include "base/buffer.h"
#include "query/job/lateness.h"
#include "view/wording/units.h"

#define CALL_KIND "communication"
#define LATE_KIND "late-rank"

/* A finding needs this much CPU time, in ns, and this share of the job's. */
#define LEAST_TIME 1e7
#define LEAST_SHARE 0.005
/* A smaller part of a call's time is not mentioned. */
#define LEAST_PART 0.02

/* In bytes. From here on, a call costs more for its size than for being made. */
enum { LARGE_MESSAGE = 1 << 16 };

typedef struct {
    lc_buffer text;
    lc_profile *profile;
    const lc_site *sites;
} sentence;

bool lc_has_lateness_findings(const lc_profile *profile) {
    for (size_t i = 0; i < profile->findings.count; i++)
        if (strcmp(lc_profile_text(profile, profile->findings.items[i].kind), CALL_KIND) == 0) return true;
    return false;
}

static lc_figure time_figure(double time) {
    return lc_value_figure(time, "ns");
}

static void say_place(sentence *out, uint32_t site) {
    lc_site at = out->sites[site];
    if (at.file)
        lc_buffer_format(&out->text, "%s:%u", lc_base_name(lc_profile_text(out->profile, at.file)), at.line);
    else
        lc_buffer_add_text(&out->text, "code with no line of yours");
}

static void say_share(sentence *out, double part, double whole) {
    if (part < 0.95 * whole) lc_buffer_format(&out->text, " (%s)", lc_share_figure(part, whole).text);
}

static void say_bytes(sentence *out, lc_byte_range bytes) {
    if (!bytes.most) return;
    lc_figure least = lc_value_figure((double)bytes.least, "bytes"),
              most = lc_value_figure((double)bytes.most, "bytes");
    if (strcmp(least.text, most.text) == 0)
        lc_buffer_format(&out->text, " of %s", most.text);
    else
        lc_buffer_format(&out->text, " of %s to %s", least.text, most.text);
}

static const char *cure_for(const lc_site_costs *costs, lc_byte_range bytes) {
    double most = LC_MAX(LC_MAX(costs->late, costs->absent), LC_MAX(costs->transfer, costs->brief));
    if (costs->unknown > most) return "Merge the files of all ranks.";
    if (costs->late == most) return "Even out the ranks' work, since a faster network would not help.";
    if (costs->absent == most) return "Give each rank a processor, and find where one sleeps with --wall.";
    if (costs->transfer == most || bytes.least >= LARGE_MESSAGE)
        return "Send less, or start the transfer early and compute meanwhile.";
    return "Make fewer and larger calls.";
}

static void describe_call(sentence *out, uint32_t site, const lc_site_costs *costs, lc_byte_range bytes) {
    lc_buffer *text = &out->text;
    double least = LEAST_PART * lc_time_in_call(costs);
    lc_buffer_add_text(text, lc_profile_text(out->profile, out->sites[site].call));
    say_bytes(out, bytes);
    lc_buffer_format(text, ", over all ranks: %s waiting for a late rank, %s in transfer",
                     time_figure(costs->late + costs->absent).text, time_figure(costs->transfer + costs->brief).text);
    if (costs->unknown > least)
        lc_buffer_format(text, ", and %s with ranks that were not merged", time_figure(costs->unknown).text);
    lc_buffer_add_text(text, ". ");
    if (costs->traced > least) {
        lc_buffer_format(text, "The late one was rank %u", costs->rank.id);
        say_share(out, costs->rank.time, costs->traced);
        lc_buffer_add_text(text, ", at ");
        say_place(out, costs->other.id);
        say_share(out, costs->other.time, costs->traced);
        lc_buffer_add_text(text, ". ");
    }
    if (costs->absent > least)
        lc_buffer_format(text, "For %s, the late rank was asleep or had no processor. ",
                         time_figure(costs->absent).text);
    if (costs->brief > least && costs->brief > costs->transfer)
        lc_buffer_add_text(text, "The calls are short, so the transfer includes brief waits that all ranks share. ");
    lc_buffer_add_text(text, cure_for(costs, bytes));
}

static void describe_late_line(sentence *out, const lc_site_costs *costs) {
    lc_buffer_format(&out->text, "Other ranks waited %s in all while this line ran on rank %u",
                     time_figure(costs->late).text, costs->rank.id);
    say_share(out, costs->rank.time, costs->traced);
    lc_buffer_format(&out->text, ", in %s at ", lc_profile_text(out->profile, out->sites[costs->other.id].call));
    say_place(out, costs->other.id);
    say_share(out, costs->other.time, costs->traced);
    if (costs->absent > LEAST_PART * costs->traced)
        lc_buffer_format(&out->text, ", and %s more while that rank was asleep or had no processor",
                         time_figure(costs->absent).text);
    lc_buffer_add_text(&out->text, costs->absent > costs->late
                                       ? ". Give each rank a processor, and then look again."
                                       : ". Give that rank less of this work, or share it among all.");
}

static void add_finding(sentence *out, lc_site site, double time) {
    lc_profile *profile = out->profile;
    lc_finding finding = {site.file, site.line, lc_profile_intern(profile, site.call ? CALL_KIND : LATE_KIND),
                          .stake = (uint32_t)LC_MIN(LC_MAX(time / 1e6, 1), (double)UINT32_MAX)};
    if (site.file) {
        finding.message = lc_profile_intern(profile, lc_buffer_text(&out->text));
        lc_profile_add_finding(profile, finding);
    } else if (site.call) {
        lc_profile_add_note(profile, "%s", lc_buffer_text(&out->text));
    }
    out->text.count = 0;
}

void lc_add_lateness_findings(lc_traces *traces) {
    lc_site_costs *costs = lc_find_lateness(traces);
    sentence out = {.profile = traces->merged, .sites = traces->sites.items};
    double least = LC_MAX(LEAST_TIME, LEAST_SHARE * (double)traces->merged->info.cpu_time);
    for (uint32_t id = 0; !traces->has_failed && id < traces->sites.count; id++) {
        lc_site site = traces->sites.items[id];
        double time = site.call ? lc_time_in_call(&costs[id]) : costs[id].traced;
        if (time < least) continue;
        if (site.call)
            describe_call(&out, id, &costs[id], traces->bytes.items[id]);
        else
            describe_late_line(&out, &costs[id]);
        add_finding(&out, site, site.call ? time : costs[id].late);
    }
    LC_ARRAY_FREE(out.text);
    free(costs);
}
