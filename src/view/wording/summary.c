#include "view/wording/summary.h"

#include <math.h>
#include <string.h>

#include "base/buffer.h"
#include "query/quality.h"
#include "query/runtimes.h"
#include "view/wording/exit_status.h"
#include "view/wording/units.h"

enum { ENOUGH_SAMPLES = 100, HIGH_RATE = 10000 };
/* The shares from which a shortfall is worth a sentence. */
#define NOTABLE_LOSS 0.01
#define NOTABLE_GAP 0.1
/* Starting and ending a process takes some CPU time that no sampler sees. */
#define NOTABLE_NANOSECONDS 50e6

#define ADD_CAVEAT(summary, ...) LC_PUSH((summary)->caveats, lc_arena_format(&(summary)->arena, __VA_ARGS__))

const char *lc_quantity_of(const char *unit) {
    if (strcmp(unit, "bytes") == 0) return "size";
    return lc_is_time_unit(unit) ? "time" : "count";
}

/* Callgrind's format keeps a time, but not the number of its samples. */
static bool is_sampled_cpu(const lc_selection *selection) {
    return strcmp(selection->metric, "cpu") == 0 && strcmp(selection->unit, "ns") == 0 &&
           strcmp(lc_profile_text(selection->profile, selection->profile->info.origin), "callgrind") != 0;
}

/* A wait is one sample however long it lasts, so their number would say nothing. */
static const char *wall_headline(lc_summary *summary, const lc_selection *selection, const char *how) {
    double duration = (double)selection->duration;
    return lc_arena_format(&summary->arena, "%s %s, over all threads and tasks%s%s",
                           lc_value_figure(selection->cost.value, selection->unit).text, how,
                           duration > 0 ? ", in " : "", duration > 0 ? lc_value_figure(duration, "ns").text : "");
}

static const char *memory_headline(lc_summary *summary, const lc_selection *selection, const char *phrase) {
    double duration = selection->by_time && lc_is_balance(selection->measure) ? 0 : (double)selection->duration;
    if (selection->by_time && selection->measure == LC_MEASURE_LEAKED)
        phrase = "more on the heap after that time than before";
    const char *link = lc_is_balance(selection->measure) ? ", in a run of " : " in ";
    return lc_arena_format(&summary->arena, "%s %s%s%s%s",
                           lc_amount_figure(selection->cost.value, selection->unit, selection->estimated).text, phrase,
                           duration > 0 ? link : "", duration > 0 ? lc_value_figure(duration, "ns").text : "",
                           selection->estimated ? " (estimated)" : "");
}

static const char *headline(lc_summary *summary, const lc_selection *selection) {
    lc_figure cost = lc_value_figure(selection->cost.value, selection->unit);
    if (strcmp(selection->unit, "samples") == 0) return lc_arena_format(&summary->arena, "%s samples", cost.text);
    const char *phrase = lc_measure_words_for(selection->measure)->phrase;
    if (phrase) return memory_headline(summary, selection, phrase);
    if (selection->measure == LC_MEASURE_BLOCKING) return wall_headline(summary, selection, "of waiting for locks");
    if (selection->measure == LC_MEASURE_WALL) return wall_headline(summary, selection, "running or waiting");
    if (selection->measure == LC_MEASURE_ZONE) return wall_headline(summary, selection, "in zones");
    if (selection->measure == LC_MEASURE_ELAPSED)
        return lc_arena_format(&summary->arena, "%s of elapsed time", cost.text);
    double duration = (double)selection->duration;
    if (selection->measure == LC_MEASURE_GPU && !selection->profile->info.origin)
        return lc_arena_format(&summary->arena, "%s on the GPU, in %s command%s", cost.text,
                               lc_count_figure((double)selection->cost.samples).text,
                               selection->cost.samples == 1 ? "" : "s");
    /* What another tool counted or timed came in no samples. */
    if (selection->profile->info.origin && !is_sampled_cpu(selection))
        return lc_arena_format(&summary->arena, "%s of %s", cost.text, selection->metric);
    return lc_arena_format(
        &summary->arena, "%s of %s%s%s, %s sample%s", cost.text, is_sampled_cpu(selection) ? "CPU" : selection->metric,
        duration > 0 ? " in " : "", duration > 0 ? lc_value_figure(duration, "ns").text : "",
        lc_count_figure((double)selection->cost.samples).text, selection->cost.samples == 1 ? "" : "s");
}

static void check_evidence(lc_summary *summary, const lc_selection *selection) {
    const lc_info *info = &selection->profile->info;
    uint64_t samples = selection->cost.samples;
    if (samples >= ENOUGH_SAMPLES || !is_sampled_cpu(selection)) return;
    bool waited =
        (double)info->duration > 10 * NOTABLE_NANOSECONDS && info->cpu_time && info->cpu_time < info->duration / 10;
    bool was_queued = waited && info->queued > info->duration / 4;
    lc_metric_id wall;
    bool has_waits = lc_profile_find_metric(selection->profile, "wall", &wall);
    bool unseen =
        !samples && (double)info->cpu_time > NOTABLE_NANOSECONDS && !lc_measure_quality(selection->profile).samples;
    bool can_sample_faster = !info->origin && info->asked_rate < HIGH_RATE &&
                             strcmp(lc_profile_text(selection->profile, info->engine), "timer") != 0;
    const char *advice =
        unseen                ? "The program did use the CPU, but out of the sampler's sight; linecost doctor shows "
                                "what can be sampled here."
        : was_queued          ? "The machine was busy, and the program was queued for a processor. Give it more work."
        : waited && has_waits ? "The program mostly waited; --metric wall shows where."
        : waited              ? "The program mostly waited, which takes no CPU time. To see where, record with --wall."
        : can_sample_faster   ? "Give the program more work, or record with --rate 10000."
                              : "Give the program more work.";
    /* Two standard errors of a share of one half. */
    if (samples)
        ADD_CAVEAT(summary, "Too few samples to trust: a share may be off by %.0f points. %s",
                   100 / sqrt((double)samples), advice);
    else
        ADD_CAVEAT(summary, "There are no samples to show. %s", advice);
}

void lc_summary_check_memory(lc_summary *summary, const lc_selection *selection) {
    const lc_runtime_rules *collected = lc_collected_runtime_in(selection->profile);
    if (lc_is_balance(selection->measure) && collected)
        ADD_CAVEAT(summary, "%s covers native memory only, and not the objects that %s's collector frees.",
                   selection->metric, collected->runtime->name);
    if (!selection->estimated || !selection->cost.samples) return;
    if (lc_is_balance(selection->measure))
        ADD_CAVEAT(summary, "Small blocks may be missed or overstated. --allocs=all is exact.");
    else if (selection->cost.samples < ENOUGH_SAMPLES)
        ADD_CAVEAT(summary, "The estimates (~) rest on %s recorded allocation%s. --allocs=all is exact.",
                   lc_count_figure((double)selection->cost.samples).text, selection->cost.samples == 1 ? "" : "s");
}

static void check_recording(lc_summary *summary, const lc_profile *profile) {
    lc_quality quality = lc_measure_quality(profile);
    double samples = (double)quality.samples, lost = (double)profile->info.lost, cut = (double)quality.truncated;
    double cpu_time = (double)profile->info.cpu_time;
    if (lost > NOTABLE_LOSS * (samples + lost))
        ADD_CAVEAT(summary, "%s of the samples (%s) were lost, so the shares may be skewed. Try a lower --rate.",
                   lc_share_figure(lost, samples + lost).text, lc_count_figure(lost).text);
    if (cut > NOTABLE_LOSS * samples && cut > 1)
        ADD_CAVEAT(summary,
                   "%s of the stacks did not reach their root, so their callers lack that cost. To see them: "
                   "--all --under '[truncated]'",
                   lc_share_figure(cut, samples).text);
    if (quality.uncovered_cpu > NOTABLE_GAP * cpu_time && quality.uncovered_cpu > NOTABLE_NANOSECONDS)
        ADD_CAVEAT(summary, "No sample covers %s (%s) of the %s of CPU time that the kernel counted.",
                   lc_value_figure(quality.uncovered_cpu, "ns").text,
                   lc_share_figure(quality.uncovered_cpu, cpu_time).text, lc_value_figure(cpu_time, "ns").text);
}

/* That a file has no lines says nothing of how its program was built. */
static void check_foreign_lines(lc_summary *summary, const lc_selection *selection) {
    const lc_profile *profile = selection->profile;
    if (!selection->nothing_mine) return;
    bool any_line = false;
    for (size_t id = 1; id < profile->frames.count; id++) any_line |= profile->frames.items[id].line != 0;
    if (any_line)
        ADD_CAVEAT(summary,
                   "No line of yours was found%s, so all frames are shown. To name your code, use --mine PATH.",
                   profile->metrics.count > 1 ? " in this metric" : "");
    else
        ADD_CAVEAT(summary, "This file has no source lines, so all functions are shown.%s",
                   strcmp(lc_profile_text(profile, profile->info.origin), "perf script") == 0
                       ? " For lines, open perf.data itself."
                       : "");
}

static void check_lines(lc_summary *summary, const lc_selection *selection) {
    if (!selection->cost.samples) return;
    if (selection->profile->info.origin) {
        check_foreign_lines(summary, selection);
        return;
    }
    lc_blind_spot spot = lc_find_blind_spot(selection);
    const char *binary = lc_base_name(lc_profile_text(selection->profile, spot.binary));
    bool notable = spot.binary && spot.cost > NOTABLE_GAP * selection->cost.value;
    if (selection->nothing_mine)
        ADD_CAVEAT(summary, "No line of yours was found, so all frames are shown.%s",
                   notable && !spot.installed ? "" : " To count installed code as yours, use --mine PATH.");
    if (!notable) return;
    if (spot.installed)
        ADD_CAVEAT(summary,
                   "%s has no symbols. For names and lines, install its debug package (-dbgsym or -debuginfo).",
                   binary);
    else
        ADD_CAVEAT(summary,
                   "%s has code with no line information. Compile it with -g (Rust: debug = true), keep the "
                   "optimisation, and do not strip it.",
                   binary);
}

static void check_idling(lc_summary *summary, const lc_selection *selection) {
    const lc_runtime_rules *runtime = lc_collected_runtime_in(selection->profile);
    if (!lc_measure_words_for(selection->measure)->phrase && selection->idle > NOTABLE_LOSS * selection->cost.value)
        ADD_CAVEAT(summary, "%s's threads also %s for %s%s with no task to run. That is left out; --all shows it.",
                   runtime ? runtime->runtime->name : "The runtime", selection->profile->info.origin ? "idled" : "spun",
                   lc_value_figure(selection->idle, selection->unit).text,
                   lc_is_time_unit(selection->unit) ? ""
                   : selection->idle == 1           ? " sample"
                                                    : " samples");
}

/* Whoever recorded with linecost chose its metrics, but another tool's file may hold any. */
static void check_other_metrics(lc_summary *summary, const lc_selection *selection) {
    enum { MOST_NAMED = 6 };
    const lc_profile *profile = selection->profile;
    size_t count = profile->metrics.count;
    if (!profile->info.origin || count < 2 ||
        strcmp(selection->metric, lc_profile_text(profile, profile->metrics.items[0].name)) != 0)
        return;
    lc_buffer names = {0};
    for (size_t id = 1; id < count && id <= MOST_NAMED; id++)
        lc_buffer_format(&names, "%s%s", id > 1 ? ", " : "", lc_profile_text(profile, profile->metrics.items[id].name));
    if (count - 1 > MOST_NAMED) lc_buffer_format(&names, " and %zu more", count - 1 - MOST_NAMED);
    ADD_CAVEAT(summary, "The metric is %s. The file also has %s: try --metric %s", selection->metric,
               lc_buffer_text(&names), lc_profile_text(profile, profile->metrics.items[1].name));
    LC_ARRAY_FREE(names);
}

static void check_negative_costs(lc_summary *summary, const lc_selection *selection) {
    double given_back = 0;
    for (uint32_t index = 0; index < selection->node_count; index++)
        given_back += fmax(-selection->nodes[index].self.value, 0);
    if (given_back > 0)
        ADD_CAVEAT(summary,
                   "Some costs are negative, by %s in all. Figures and shares are of the balance, so a share may pass "
                   "100%%. In a flame graph, gains and losses both take room.",
                   lc_amount_figure(given_back, selection->unit, selection->estimated).text);
}

static void check_sources(lc_summary *summary, const lc_profile *profile) {
    const char *first = NULL;
    size_t count = 0;
    for (size_t i = 0; i < profile->sources.count; i++) {
        const lc_source *source = &profile->sources.items[i];
        if (!(source->flags & LC_SOURCE_NEWER_THAN_CODE) || lc_profile_find_source(profile, source->path) != source)
            continue;
        if (!count++) first = lc_base_name(lc_profile_text(profile, source->path));
    }
    if (count)
        ADD_CAVEAT(
            summary, "%s%s changed after being compiled, so costs may be beside the wrong text. %s, and record again.",
            first, count > 1 ? " and other files" : "", lc_ends_with(first, ".jl") ? "Include it anew" : "Rebuild");
}

lc_summary lc_summarise(const lc_selection *selection) {
    const lc_profile *profile = selection->profile;
    lc_summary summary = {.quantity = lc_quantity_of(selection->unit)};
    summary.headline = headline(&summary, selection);
    if (selection->rank_count)
        summary.headline = lc_arena_format(&summary.arena, "%s, %s ranks", summary.headline,
                                           lc_count_figure(selection->rank_count).text);
    lc_ending_words ending = lc_describe_ending(&profile->info);
    if (*ending.sentence) ADD_CAVEAT(&summary, "%s", ending.sentence);
    if (selection->cost.samples || !lc_measure_quality(profile).samples) check_evidence(&summary, selection);
    lc_summary_check_memory(&summary, selection);
    check_lines(&summary, selection);
    check_idling(&summary, selection);
    check_other_metrics(&summary, selection);
    check_negative_costs(&summary, selection);
    check_sources(&summary, profile);
    if (!lc_measure_words_for(selection->measure)->phrase) check_recording(&summary, profile);
    for (size_t i = 0; i < profile->notes.count; i++)
        LC_PUSH(summary.caveats, lc_profile_text(profile, profile->notes.items[i]));
    return summary;
}

void lc_summary_free(lc_summary *summary) {
    LC_ARRAY_FREE(summary->caveats);
    lc_arena_free(&summary->arena);
}
