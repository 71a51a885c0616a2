#include "record/recording.h"

#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "format/settings.h"
#include "os/clock.h"
#include "os/heap.h"
#include "os/process.h"
#include "query/runtimes.h"
#include "record/build/builder.h"
#include "record/build/parallel/findings.h"
#include "record/outside/waits/waits.h"
#include "record/tracy/capture.h"
#include "record/transport/drain.h"
#include "record/transport/pace_notes.h"
#include "record/transport/perf_events.h"
#include "runtimes/record.h"
#include "store/store.h"

#define SAVING_INTERVAL (800 * LC_MILLISECOND)
#define SETTLING_INTERVAL (50 * LC_MILLISECOND)
/* Samples that are taken from outside reach the ring a little after their time. */
#define LATEST_SAMPLE (50 * LC_MILLISECOND)

enum { MOST_UNSAVED_SPANS = 1 << 13 }; /* so few that they are still in the cache when they are written */

struct lc_recording_work {
    const char *output_pattern;
    LC_ARRAY(char *) notes;
    int64_t origin, saved_at;
    lc_samples unsaved;
    lc_builder *builder;
    lc_parallel_tally parallel;
    lc_block_sizes block_sizes;
    lc_heap_metrics heap_metrics; /* zeroed unless allocations are recorded */
    char *zone_switches;          /* NULL unless zones are recorded, as is `zone_builder` */
    lc_lane_reader *lanes;
    lc_zone_builder *zone_builder;
    lc_tracy_importer *tracy_importer; /* or NULL */
    lc_gpu_builder *gpu_builder;       /* or NULL */
    lc_blocking *blocking;             /* or NULL */
    lc_store_writer *writer;           /* NULL once writing has failed */
    lc_drain *drain;
    pid_t pid;
    lc_waits *waits; /* or NULL */
    pthread_t thread;
    bool has_thread, no_source;
};

static bool choose_engine(const char *engine, bool *use_perf, lc_error *error) {
    *use_perf = strcmp(engine, "timer") != 0 && lc_perf_is_allowed(error);
    return *use_perf || strcmp(engine, "perf") != 0 || lc_fail(error, "%s; use --engine timer", error->message);
}

static void describe_setting(lc_profile *profile, uint32_t rate, bool use_perf) {
    char host[HOST_NAME_MAX + 1] = "", folder[PATH_MAX];
    gethostname(host, sizeof host - 1);
    profile->info.host = lc_profile_intern(profile, host);
    profile->info.directory = lc_profile_intern(profile, getcwd(folder, sizeof folder));
    profile->info.engine = lc_profile_intern(profile, use_perf ? "perf" : "timer");
    profile->info.asked_rate = rate;
    profile->info.started_at = lc_clock_read(CLOCK_REALTIME);
}

/* The profile keeps these, so that they decide which sources it stores, and hold wherever it is read. */
static bool learn_what_is_mine(lc_profile *profile, const lc_query *corrections, lc_error *error) {
    for (size_t i = 0; corrections && i < corrections->filters.count; i++) {
        const lc_filter *filter = &corrections->filters.items[i];
        lc_path_kind kind = filter->kind == LC_FILTER_MINE ? LC_PATH_MINE : LC_PATH_LIBRARY;
        lc_profile_add_path_rule(profile,
                                 (lc_path_rule){.path = lc_profile_intern(profile, filter->text), .kind = kind});
    }
    return lc_apply_settings(profile, NULL, error);
}

/* Those of the runtimes' own variables come first, so that the option overrides them. The caller frees the text. */
static char *all_zone_switches(const char *option) {
    lc_buffer switches = {0};
    LC_FOR_RUNTIMES_WITH (id, lc_runtimes, zone_switches_variable) {
        const char *value = getenv(lc_runtimes[id]->zone_switches_variable);
        if (value) lc_buffer_format(&switches, "%s%s", switches.count ? "," : "", value);
    }
    char *all = lc_format("%s,%s", lc_buffer_text(&switches), option ? option : "");
    LC_ARRAY_FREE(switches);
    return all;
}

static bool request_lint(lc_session *session, lc_error *error) {
    LC_FOR_RUNTIMES_WITH (id, lc_recorder_of, request_lint)
        if (!lc_recorder_of[id]->request_lint(session, error)) return false;
    return true;
}

static bool open_zones(lc_recording *recording, const lc_record_options *options, lc_error *error) {
    struct lc_recording_work *work = recording->work;
    work->zone_switches = all_zone_switches(options->zones);
    if (options->zones && options->tracy != LC_TRACY_ALONE) {
        work->lanes = lc_lane_reader_new(&recording->segment.session->zones, work->zone_switches, error);
        if (!work->lanes) return false;
    }
    if (options->tracy == LC_TRACY_WITH_SAMPLES) {
        recording->tracy =
            lc_tracy_capture_for_command(&recording->segment.session->tracy, work->origin, work->zone_switches, error);
        if (!recording->tracy) return false;
    }
    work->zone_builder = lc_zone_builder_new(recording->profile, &work->unsaved, work->zone_switches);
    lc_builder_count_zones(work->builder, work->zone_builder);
    if (work->blocking) lc_blocking_follow_zones(work->blocking, work->zone_builder);
    if (work->gpu_builder) lc_gpu_builder_follow_zones(work->gpu_builder, work->zone_builder);
    if (options->tracy)
        work->tracy_importer = lc_tracy_importer_new(recording->profile, &work->unsaved, work->zone_builder,
                                                     work->zone_switches, !options->allocations.wanted);
    return true;
}

bool lc_recording_create(lc_recording *recording, const lc_record_options *options, lc_error *error) {
    *recording = (lc_recording){0};
    lc_prepare_heap_for_threads();
    bool use_perf;
    if (!choose_engine(options->engine, &use_perf, error) ||
        !lc_segment_create(&recording->segment, LC_SECOND / options->rate, error))
        return false;
    recording->segment.session->lint.always = options->infer;
    /* Inference that nobody asked for is no reason to fail. */
    if ((options->infer || !options->no_infer) && !request_lint(recording->segment.session, error) && options->infer) {
        lc_segment_close(&recording->segment);
        return false;
    }
    recording->profile = lc_profile_new();
    recording->profile->samples.totals_only = true;
    describe_setting(recording->profile, options->rate, use_perf);
    struct lc_recording_work *work = recording->work = lc_alloc(1, sizeof *work);
    work->output_pattern = options->output;
    recording->use_perf = use_perf;
    recording->perf_is_required = strcmp(options->engine, "perf") == 0;
    work->origin = work->saved_at = lc_now();
    /* The first metric is the default. */
    if (options->tracy == LC_TRACY_ALONE) lc_profile_add_metric(recording->profile, "zone", "ns", &(lc_metric_id){0});
    work->builder = lc_builder_new(recording->profile, &work->unsaved, work->origin);
    lc_builder_count_blocks(work->builder, &work->block_sizes);
    work->no_source = options->no_source;
    if (options->no_source) lc_builder_omit_text(work->builder);
    if (options->wall) {
        lc_builder_count_wall(work->builder, recording->segment.session->open_waits);
        work->blocking = lc_blocking_new(recording->profile, &work->unsaved, recording->segment.session->period);
        lc_builder_count_blocking(work->builder, work->blocking);
        recording->segment.session->wall_since = work->origin;
    }

    if (options->gpu) {
        recording->segment.session->gpu.wanted = true;
        work->gpu_builder = lc_gpu_builder_new(recording->profile, &work->unsaved, work->origin);
        lc_builder_count_gpu(work->builder, work->gpu_builder);
    }

    recording->segment.session->allocations = options->allocations;
    if (options->allocations.wanted) {
        work->heap_metrics =
            lc_heap_metrics_open(recording->profile, &work->unsaved, !lc_allocations_are_exact(&options->allocations));
        lc_builder_count_allocations(work->builder, &work->heap_metrics);
    }
    if (learn_what_is_mine(recording->profile, options->corrections, error) &&
        ((!options->zones && !options->tracy) || open_zones(recording, options, error)))
        return true;
    lc_recording_free(recording);
    return false;
}

static void publish_path(lc_recording *recording) {
    lc_session *session = recording->segment.session;
    const char *path = lc_destination_location(&recording->output);
    if (strncmp(session->path, path, sizeof session->path) != 0)
        (void)snprintf(session->path, sizeof session->path, "%s", path);
}

bool lc_recording_open_output(lc_recording *recording, pid_t pid, lc_error *error) {
    recording->work->pid = pid;
    /* A full disk or a closed pipe is then an error to report. */
    (void)signal(SIGXFSZ, SIG_IGN);
    (void)signal(SIGPIPE, SIG_IGN);
    char *path = lc_destination_path(recording->work->output_pattern, pid);
    bool is_open = lc_destination_open(&recording->output, path, error);
    free(path);
    if (!is_open) return false;
    recording->work->writer = lc_store_writer_new(fileno(recording->output.file.stream), recording->output.path, error);
    if (!recording->work->writer) return lc_fail(error, "%s; choose another file with -o", error->message);
    lc_destination_claim(&recording->output);
    publish_path(recording);
    return true;
}

void lc_recording_set_command(lc_recording *recording, const char *line) {
    size_t length = recording->work->no_source ? strcspn(line, " ") : strlen(line);
    recording->profile->info.command = lc_intern_bytes(&recording->profile->strings, line, length);
}

static void give_up_saving(lc_recording *recording, const lc_error *error) {
    lc_session *session = recording->segment.session;
    (void)snprintf(session->failure, sizeof session->failure, "%.*s", (int)sizeof session->failure - 1, error->message);
    lc_profile_add_note(recording->profile,
                        "The profile is not saved whole: %s. What was written before that still opens.",
                        error->message);
    lc_store_writer_free(recording->work->writer);
    recording->work->writer = NULL;
}

static void save(lc_recording *recording) {
    struct lc_recording_work *work = recording->work;
    lc_profile *profile = recording->profile;
    work->saved_at = lc_now();
    if (work->builder) {
        profile->info.duration = work->saved_at - work->origin;
        profile->info.lost = recording->segment.session->lost + lc_builder_lost(work->builder);
    }
    lc_error error;
    /* The report that follows the run still has the sources. */
    size_t sources = profile->sources.count;
    if (work->no_source) profile->sources.count = 0;
    if (work->writer && !lc_store_append(work->writer, profile, &work->unsaved, &error))
        give_up_saving(recording, &error);
    profile->sources.count = sources;
    lc_samples_add_all(&profile->samples, &work->unsaved);
    lc_tally_add(&work->parallel, profile, &work->unsaved, profile->info.duration);
    lc_samples_clear(&work->unsaved);
    /* Samples that could not be written are no reason to displace a recording. */
    if (work->writer) recording->output.is_empty = lc_recording_is_empty(profile);
    lc_destination_advance(&recording->output);
    publish_path(recording);
}

static bool is_crash(uint32_t signal) {
    return signal == SIGSEGV || signal == SIGBUS || signal == SIGILL || signal == SIGFPE || signal == SIGABRT ||
           signal == SIGTRAP || signal == SIGSYS;
}

static void finish_file(lc_recording *recording) {
    lc_destination *output = &recording->output;
    lc_readers *readers = &output->file.readers;
    /* Nothing says any longer who could read a source that is gone. */
    if (!recording->work->no_source &&
        !lc_readers_narrow_to_sources(readers, recording->profile, lc_destination_location(output)))
        readers->scope = LC_READ_BY_OWNER;
    /* Whoever looks into a crash must find it under the name that they gave. */
    output->insists |= recording->ending == LC_ENDED_BY_SIGNAL && is_crash(recording->ending_code);
    lc_error error;
    if (!lc_destination_finish(output, &error)) give_up_saving(recording, &error);
    publish_path(recording);
}

static void save_if_due(lc_recording *recording) {
    const struct lc_recording_work *work = recording->work;
    if (lc_now() - work->saved_at >= SAVING_INTERVAL || work->unsaved.spans.count >= MOST_UNSAVED_SPANS)
        save(recording);
}

static void build_from(lc_recording *recording, const lc_buffer *records) {
    for (size_t at = 0; at < records->count;) {
        const lc_drained *drained = (const lc_drained *)(records->items + at);
        lc_builder_add(recording->work->builder, (const lc_wire_head *)(drained + 1), drained->fd);
        at += sizeof *drained + drained->size;
        save_if_due(recording);
    }
}

/* Only the events that are older than every sample still to come, so that no sample finds its zone gone. */
static void build_from_tracy(lc_recording *recording, int64_t before) {
    for (lc_tracy_batch batch; lc_tracy_capture_take(recording->tracy, before, &batch); save_if_due(recording))
        lc_tracy_importer_add(recording->work->tracy_importer, &batch);
    lc_tracy_importer_pass_time(recording->work->tracy_importer, before - recording->work->origin);
}

/* Returns the duration, which a client's history may lengthen. */
static int64_t finish_tracy(lc_recording *recording, int64_t duration) {
    struct lc_recording_work *work = recording->work;
    lc_zone_builder_settle(work->zone_builder, duration);
    build_from_tracy(recording, INT64_MAX);
    int64_t latest = lc_tracy_importer_close(work->tracy_importer);
    work->tracy_importer = NULL;
    return LC_MAX(duration, latest);
}

/* Returns whether any is new. */
static bool add_runtimes_findings(lc_recording *recording) {
    lc_profile *profile = recording->profile;
    size_t before = profile->findings.count;
    if (!lc_managed_runtime_in(profile)) return false;
    /* They go by the profile's samples, which gain the latest as those are saved. */
    if (recording->work->unsaved.count) save(recording);
    LC_FOR_RUNTIMES_WITH (id, lc_recorder_of, add_findings)
        lc_recorder_of[id]->add_findings(profile, &recording->work->block_sizes);
    return profile->findings.count > before;
}

static void save_with_findings(lc_recording *recording) {
    lc_builder_add_findings(recording->work->builder);
    if (recording->work->blocking) lc_blocking_settle(recording->work->blocking, true);
    save(recording);
    if (add_runtimes_findings(recording)) save(recording);
}

/* No findings are added here. They are never revised, and the process that asks may be one of many. */
static void answer_lint(lc_recording *recording) {
    save(recording);
    LC_FOR_RUNTIMES_WITH (id, lc_recorder_of, answer_lint)
        lc_recorder_of[id]->answer_lint(recording->segment.session, recording->profile);
}

static void *build(void *argument) {
    lc_recording *recording = argument;
    lc_session *session = recording->segment.session;
    lc_batch batch = {0};
    for (int64_t tidied_at = lc_now(), settled_at = tidied_at; !batch.last;) {
        lc_drain_take(recording->work->drain, &batch);
        build_from(recording, &batch.records);
        if (batch.damaged)
            lc_profile_add_note(recording->profile, "The program wrote over linecost's shared memory, so later samples "
                                                    "are lost. It may have a memory error.");
        bool flushes = batch.flush_asked != atomic_load(&session->flush_done);
        if (flushes || batch.last || lc_now() - settled_at >= SETTLING_INTERVAL) {
            lc_builder_settle_waits(recording->work->builder, flushes || batch.last);
            lc_builder_look_at_queues(recording->work->builder);
            settled_at = lc_now();
        }
        if (recording->work->zone_builder)
            lc_zone_builder_settle(recording->work->zone_builder, batch.zones_until - recording->work->origin);
        if (recording->tracy) build_from_tracy(recording, batch.zones_until - LATEST_SAMPLE);
        if (recording->work->gpu_builder) lc_gpu_builder_settle(recording->work->gpu_builder);
        if (flushes) {
            if (atomic_exchange(&session->lint.question, false))
                answer_lint(recording);
            else
                save_with_findings(recording);
            atomic_store(&session->flush_done, batch.flush_asked);
            lc_announce_change(&session->flush_done);
        }
        save_if_due(recording);
        if (lc_now() - tidied_at < LC_SECOND) continue;
        lc_builder_forget_ended(recording->work->builder);
        if (recording->work->blocking) lc_blocking_settle(recording->work->blocking, false);
        tidied_at = lc_now();
    }
    LC_ARRAY_FREE(batch.records);
    return NULL;
}

void lc_recording_begin(lc_recording *recording) {
    struct lc_recording_work *work = recording->work;
    lc_raise_descriptor_limit();
    if (recording->segment.session->wall_since) work->waits = lc_waits_start(&recording->segment, work->pid);
    save(recording);
    work->drain = lc_drain_start(recording->segment.session, work->lanes, recording->use_perf);
    work->has_thread = work->drain && pthread_create(&work->thread, NULL, build, recording) == 0;
    bool lacks_tracy = recording->tracy && !lc_tracy_capture_start(recording->tracy);
    if (!work->has_thread || lacks_tracy)
        lc_profile_add_note(recording->profile,
                            "The recorder could not start its threads; `ulimit -u` may be too low.");
}

void lc_recording_add_note(lc_recording *recording, char *text) {
    LC_PUSH(recording->work->notes, text);
}

static void add_parallel_findings(lc_recording *recording) {
    struct lc_recording_work *work = recording->work;
    /* The tally gets the samples as they are saved. */
    if (work->unsaved.count) save(recording);
    lc_tally_finish(&work->parallel, recording->profile);
    lc_add_parallel_findings(&work->parallel, recording->profile);
}

void lc_recording_end(lc_recording *recording, int64_t cpu_time) {
    struct lc_recording_work *work = recording->work;
    lc_info *info = &recording->profile->info;
    int64_t duration = lc_now() - work->origin;
    if (recording->tracy) lc_tracy_capture_stop(recording->tracy);
    char *shortfall = work->waits ? lc_waits_end(work->waits) : NULL;
    if (shortfall) lc_recording_add_note(recording, shortfall);
    atomic_store(&recording->segment.session->state, LC_SESSION_STOPPING);
    if (work->drain) {
        lc_drain_stop(work->drain);
        if (work->has_thread)
            pthread_join(work->thread, NULL);
        else
            build(recording);
        lc_drain_free(work->drain);
    }
    info->lost = recording->segment.session->lost + lc_builder_lost(work->builder);
    lc_builder_free(work->builder);
    work->builder = NULL;
    if (recording->tracy) {
        duration = finish_tracy(recording, duration);
        lc_tracy_capture_note(recording->tracy, recording->profile);
    }
    add_runtimes_findings(recording);
    info->duration = duration;
    info->cpu_time = cpu_time;
    lc_add_pace_notes(recording->profile, &recording->segment.session->pace);
    LC_FOR_RUNTIMES_WITH (id, lc_recorder_of, on_end)
        lc_recorder_of[id]->on_end(recording->segment.session, recording->profile);
    if (work->zone_builder)
        lc_zone_builder_close(work->zone_builder, info->duration, recording->segment.session->zones.lost);
    work->zone_builder = NULL;
    if (work->blocking) lc_blocking_settle(work->blocking, true);
    if (work->gpu_builder) lc_gpu_builder_conclude(work->gpu_builder, &recording->segment.session->gpu);
    for (size_t i = 0; i < work->notes.count; i++) lc_profile_add_note(recording->profile, "%s", work->notes.items[i]);
    lc_heap_metrics_close(&work->heap_metrics, recording->peak_resident);
    info->ending = recording->ending;
    info->ending_code = recording->ending_code;
    add_parallel_findings(recording);
    info->complete = true;
    save(recording);
    finish_file(recording);
    /* For the report alone. A reader works it out from the times in the file. */
    if (info->is_parallel) lc_tally_add_elapsed(&work->parallel, recording->profile);
    recording->saved = work->writer != NULL;
}

void lc_recording_free(lc_recording *recording) {
    struct lc_recording_work *work = recording->work;
    if (work->builder) lc_builder_free(work->builder);
    if (work->tracy_importer) lc_tracy_importer_close(work->tracy_importer);
    if (recording->tracy) lc_tracy_capture_free(recording->tracy);
    if (work->zone_builder) lc_zone_builder_close(work->zone_builder, 0, 0);
    lc_blocking_free(work->blocking);
    lc_gpu_builder_free(work->gpu_builder);
    lc_lane_reader_free(work->lanes);
    free(work->zone_switches);
    lc_store_writer_free(work->writer);
    lc_block_sizes_free(&work->block_sizes);
    lc_samples_free(&work->unsaved);
    lc_tally_free(&work->parallel);
    for (size_t i = 0; i < work->notes.count; i++) free(work->notes.items[i]);
    LC_ARRAY_FREE(work->notes);
    free(work);
    lc_destination_close(&recording->output);
    lc_segment_close(&recording->segment);
    lc_profile_free(recording->profile);
}
