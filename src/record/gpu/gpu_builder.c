#include "record/gpu/gpu_builder.h"

#include <inttypes.h>
#include <string.h>

#include "base/hash.h"
#include "symbol/demangle/names.h"

enum { LAUNCHES_IN_A_GENERATION = 1 << 19, ANSWERS = 2 * LAUNCHES_IN_A_GENERATION };

typedef struct {
    lc_gpu_launch launch;
    lc_frame_id kind;
    lc_thread_id queue;
    lc_span span; /* with no context yet */
} timed_work;

struct lc_gpu_builder {
    lc_profile *profile;
    lc_samples *samples;
    int64_t origin;
    lc_metric_id metric;
    lc_map kinds;           /* from the hash of a name to a frame */
    lc_zone_builder *zones; /* or NULL */
    lc_context_id *answers; /* to the latest questions, by ticket; 0 until it is known */
    uint64_t last_ticket;
    LC_ARRAY(timed_work) waiting;
    uint64_t timed, by_host, failed, without_stack, opencl_launched, opencl_ended;
};

lc_gpu_builder *lc_gpu_builder_new(lc_profile *profile, lc_samples *samples, int64_t origin) {
    lc_gpu_builder *builder = lc_alloc(1, sizeof *builder);
    *builder = (lc_gpu_builder){.profile = profile, .samples = samples, .origin = origin};
    lc_profile_add_metric(profile, "gpu", "ns", &builder->metric);
    profile->metrics.items[builder->metric].flags |= LC_METRIC_EXACT;
    return builder;
}

void lc_gpu_builder_follow_zones(lc_gpu_builder *builder, lc_zone_builder *zones) {
    builder->zones = zones;
    builder->answers = lc_alloc(ANSWERS, sizeof *builder->answers);
}

void lc_gpu_builder_free(lc_gpu_builder *builder) {
    if (!builder) return;
    free(builder->answers);
    LC_ARRAY_FREE(builder->waiting);
    lc_map_free(&builder->kinds);
    free(builder);
}

static void age(lc_image_gpu *image) {
    LC_ARRAY_FREE(image->older.launches);
    lc_map_free(&image->older.by_id);
    image->older = image->newer;
    memset(&image->newer, 0, sizeof image->newer);
}

void lc_image_gpu_free(lc_image_gpu *image) {
    age(image);
    age(image);
    lc_map_free(&image->queues);
}

static bool is_opencl(uint64_t launch) {
    return launch >= LC_FIRST_OPENCL_LAUNCH;
}

void lc_gpu_add_launch(lc_gpu_builder *builder, lc_image_gpu *image, uint64_t id, lc_gpu_launch launch, uint64_t task) {
    if (builder->zones) {
        launch.ticket = ++builder->last_ticket;
        lc_held_sample question = {.sample.context = launch.context, .moment = launch.time};
        question.answer = &builder->answers[launch.ticket % ANSWERS];
        *question.answer = 0;
        lc_zone_builder_add_sample(builder->zones, &question, task);
    }
    if (image->newer.launches.count == LAUNCHES_IN_A_GENERATION) age(image);
    LC_PUSH(image->newer.launches, launch);
    *lc_map_at(&image->newer.by_id, id) = (uint32_t)image->newer.launches.count;
    builder->opencl_launched += is_opencl(id);
}

static const lc_gpu_launch *find_launch(const lc_image_gpu *image, uint64_t id) {
    uint32_t entry = lc_map_get(&image->newer.by_id, id);
    if (entry) return &image->newer.launches.items[entry - 1];
    entry = lc_map_get(&image->older.by_id, id);
    return entry ? &image->older.launches.items[entry - 1] : NULL;
}

static lc_frame_id kind_of(lc_gpu_builder *builder, const lc_wire_gpu_work *record) {
    bool opencl = is_opencl(record->work.launch);
    uint32_t *kind = lc_map_at(&builder->kinds, lc_hash_bytes(record->name, strlen(record->name)) + opencl);
    if (*kind) return *kind;
    lc_profile *profile = builder->profile;
    lc_name name = {0};
    bool mangled = lc_starts_with(record->name, "_Z") && lc_name_from_symbol(&name, record->name);
    const char *bare = mangled ? lc_buffer_text(&name.name) : record->name;
    lc_function function = {.name = lc_profile_intern(profile, *bare ? bare : "(unnamed)"),
                            .signature = lc_profile_intern(profile, lc_buffer_text(&name.signature)),
                            .module = lc_profile_intern(profile, opencl ? "OpenCL" : "CUDA"),
                            .flags = LC_FUNCTION_ZONE | LC_FUNCTION_ON_GPU};
    lc_name_free(&name);
    return *kind = lc_profile_add_frame(profile, (lc_frame){.function = lc_profile_add_function(profile, function)});
}

static lc_thread_id queue_of(lc_profile *profile, lc_image_gpu *image, lc_process_id process, const lc_gpu_work *work) {
    bool opencl = is_opencl(work->launch);
    uint32_t *thread = lc_map_at(&image->queues, lc_pair(opencl ? UINT32_MAX : work->device, work->queue));
    if (*thread) return *thread;
    char *name = opencl ? lc_format("OpenCL queue %" PRIu32, work->queue)
                        : lc_format("GPU %" PRIu32 " stream %" PRIu32, work->device, work->queue);
    *thread = lc_profile_add_thread(profile, (lc_thread){.process = process, .name = lc_profile_intern(profile, name)});
    free(name);
    return *thread;
}

static bool is_plausible(int64_t time) {
    return time > 0 && time < LC_LATEST_SPAN;
}

/* False if it must wait for its zones. The sample is at the time of the launch, and the span when the device ran it. */
static bool charge(lc_gpu_builder *builder, timed_work work) {
    lc_profile *profile = builder->profile;
    lc_gpu_launch launch = work.launch;
    if (launch.ticket && builder->last_ticket - launch.ticket < ANSWERS)
        launch.context = builder->answers[launch.ticket % ANSWERS];
    if (!launch.context) return false;
    lc_stack_id zones = lc_profile_add_stack(profile, profile->contexts.items[launch.context].zones, work.kind);
    work.span.context = lc_profile_add_context(profile, (lc_context){.thread = work.queue, .zones = zones});
    LC_PUSH(builder->samples->spans, work.span);
    lc_sample sample = {launch.time, lc_profile_add_stack(profile, work.span.stack, work.kind), launch.context, 1, 0};
    lc_samples_add(builder->samples, sample, &(lc_weight){builder->metric, (double)work.span.duration}, 1);
    return true;
}

void lc_gpu_builder_settle(lc_gpu_builder *builder) {
    size_t left = 0;
    for (size_t i = 0; i < builder->waiting.count; i++)
        if (!charge(builder, builder->waiting.items[i])) builder->waiting.items[left++] = builder->waiting.items[i];
    builder->waiting.count = left;
}

void lc_gpu_add_work(lc_gpu_builder *builder, lc_image_gpu *image, lc_process_id process,
                     const lc_wire_gpu_work *record) {
    lc_profile *profile = builder->profile;
    const lc_gpu_work *work = &record->work;
    builder->opencl_ended += is_opencl(work->launch);
    if (work->outcome == LC_GPU_FAILED || !is_plausible(work->start) || !is_plausible(work->end) ||
        work->end < work->start) {
        builder->failed++;
        return;
    }
    const lc_gpu_launch *launch = find_launch(image, work->launch);
    builder->timed++;
    builder->by_host += work->outcome == LC_GPU_TIMED_BY_HOST;
    builder->without_stack += !launch;

    timed_work timed = {.kind = kind_of(builder, record), .queue = queue_of(profile, image, process, work)};
    /* A row of weight 0 would not be counted. */
    timed.span = (lc_span){.start = LC_MAX(work->start - builder->origin, 0),
                           .duration = LC_MAX(work->end - work->start, 1),
                           .stack = launch ? launch->stack : 0};
    if (work->size) lc_span_set_size(&timed.span, (double)work->size);
    timed.launch =
        launch ? *launch
               : (lc_gpu_launch){.context = lc_profile_add_context(profile, (lc_context){.thread = timed.queue}),
                                 .time = timed.span.start};
    if (!charge(builder, timed)) LC_PUSH(builder->waiting, timed);
}

static void note_count(lc_profile *profile, uint64_t count, const char *rest) {
    if (count) lc_profile_add_note(profile, "%" PRIu64 " GPU %s %s", count, count == 1 ? "command" : "commands", rest);
}

/* A program may start a helper that only asks the driver for its version, and that has none of the program's libraries.
   Without CUPTI we cannot tell such a process from one that works, so it is named. */
static void note_problem(lc_profile *profile, const lc_gpu_settings *settings) {
    int longest = sizeof settings->problem;
    if (settings->follows_cuda)
        lc_profile_add_note(profile, "If process %" PRIu32 " (%.*s) also gave the GPU work, that part is missing: %.*s",
                            settings->problem_pid, (int)sizeof settings->problem_program, settings->problem_program,
                            longest, settings->problem);
    else
        lc_profile_add_note(profile, "CUDA's work is not recorded: %.*s", longest, settings->problem);
}

void lc_gpu_builder_conclude(lc_gpu_builder *builder, const lc_gpu_settings *settings) {
    lc_gpu_builder_settle(builder);
    lc_profile *profile = builder->profile;
    uint64_t unfinished =
        settings->unfinished + builder->opencl_launched - LC_MIN(builder->opencl_ended, builder->opencl_launched);
    note_count(profile, unfinished, "had not reported an end when the process or the recording ended: not counted.");
    note_count(profile, settings->dropped, "went uncounted: the records were dropped, for want of room.");
    note_count(profile, builder->failed, "failed on the device, or had no times: not counted.");
    note_count(profile, builder->without_stack, "had no launch on record, and so no line.");
    note_count(profile, builder->by_host,
               "ran on a queue that was made without profiling before the recording, and took the host's times, which "
               "include delays. For the device's own, make the queue with profiling.");
    if (settings->problem[0]) note_problem(profile, settings);
    bool is_explained = settings->problem[0] && !settings->follows_cuda;
    if (!is_explained && !builder->timed && !unfinished && !settings->dropped && !builder->failed)
        lc_profile_add_note(profile, "No GPU work was recorded: the program %s.",
                            settings->met_runtime ? "launched no kernel or copy"
                                                  : "started no CUDA or OpenCL driver that linecost could see");
}
