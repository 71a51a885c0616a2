#include "record/build/builder.h"

#include <string.h>

#include <errno.h>
#include <signal.h>
#include <unistd.h>

#include "os/clock.h"
#include "record/build/communications.h"
#include "record/build/image.h"
#include "record/build/metrics/queueing.h"
#include "record/build/metrics/sleeps.h"
#include "record/build/metrics/wall.h"
#include "record/build/stacks/runtime_calls.h"
#include "record/build/stalls/analysis.h"
#include "record/build/stalls/findings.h"
#include "record/launch/credentials.h"
#include "runtimes/record.h"

enum { ROUNDS_BEFORE_FORGETTING = 2 };

struct lc_builder {
    lc_symbol_context symbols;
    lc_samples *samples;
    int64_t origin;
    lc_metric_id cpu;
    uint64_t lost;
    lc_heap_metrics *heap_metrics; /* or NULL */
    lc_zone_builder *zone_builder; /* or NULL */
    lc_gpu_builder *gpu_builder;   /* or NULL */
    lc_block_sizes *block_sizes;   /* or NULL */
    lc_collection_output collection_output;
    bool any_from_outside, omits_arguments;
    lc_wall wall;
    lc_sleeps sleeps;
    lc_blocking *blocking; /* or NULL */
    lc_queueing queueing;
    lc_hot_code hot;
    lc_open_wait *open_waits;
    LC_ARRAY(lc_image) images;
    lc_map image_by_serial; /* an index, plus one */
};

lc_builder *lc_builder_new(lc_profile *profile, lc_samples *samples, int64_t origin) {
    lc_builder *builder = lc_alloc(1, sizeof *builder);
    builder->symbols = (lc_symbol_context){.profile = profile, .symbolizer = lc_symbolizer_new(profile)};
    builder->samples = samples;
    builder->collection_output = (lc_collection_output){.profile = profile, .samples = samples};
    builder->origin = origin;
    builder->hot = lc_hot_code_new(profile);
    lc_profile_add_metric(profile, "cpu", "ns", &builder->cpu);
    return builder;
}

void lc_builder_count_wall(lc_builder *builder, lc_open_wait *open_waits) {
    builder->open_waits = open_waits;
    lc_profile_add_metric(builder->symbols.profile, "wall", "ns", &builder->wall.metric);
    builder->wall.profile = builder->symbols.profile;
}

void lc_builder_count_blocking(lc_builder *builder, lc_blocking *blocking) {
    builder->blocking = blocking;
}

void lc_builder_count_allocations(lc_builder *builder, lc_heap_metrics *metrics) {
    builder->heap_metrics = metrics;
}

void lc_builder_count_blocks(lc_builder *builder, lc_block_sizes *sizes) {
    builder->block_sizes = sizes;
}

void lc_builder_count_zones(lc_builder *builder, lc_zone_builder *zones) {
    builder->zone_builder = builder->collection_output.zone_builder = zones;
}

void lc_builder_omit_text(lc_builder *builder) {
    builder->omits_arguments = builder->hot.omits_instructions = true;
}

void lc_builder_add_findings(lc_builder *builder) {
    lc_add_stall_findings(&builder->hot);
}

void lc_builder_count_gpu(lc_builder *builder, lc_gpu_builder *gpu) {
    builder->gpu_builder = gpu;
}

static lc_image *find_image(const lc_builder *builder, uint32_t serial) {
    uint32_t entry = lc_map_get(&builder->image_by_serial, serial);
    return entry ? &builder->images.items[entry - 1] : NULL;
}

static void apply(lc_builder *builder, lc_image *in, const lc_wire_head *record, int fd);

static void work_off_backlog(lc_builder *builder, lc_image *in, bool all) {
    for (const lc_wire_head *record; (record = lc_backlog_take(&in->backlog, &in->space, all));)
        apply(builder, in, record, -1);
}

static void remove_image(lc_builder *builder, size_t index) {
    lc_image *removed = &builder->images.items[index], *last = &LC_LAST(builder->images);
    work_off_backlog(builder, removed, true);
    lc_collections_close(&removed->collections, &builder->collection_output);
    lc_image_close(removed, builder->zone_builder, lc_now() - builder->origin);
    for (lc_image_source from = 0; from < LC_SOURCES; from++) {
        *lc_map_at(&builder->image_by_serial, last->serials[from]) = (uint32_t)index + 1;
        lc_map_remove(&builder->image_by_serial, removed->serials[from]);
    }
    lc_map_remove(&builder->image_by_serial, 0);
    *removed = *last;
    builder->images.count--;
}

void lc_builder_free(lc_builder *builder) {
    while (builder->images.count) remove_image(builder, builder->images.count - 1);
    LC_ARRAY_FREE(builder->images);
    lc_builder_add_findings(builder);
    lc_hot_code_free(&builder->hot);
    lc_collector_frames_free(&builder->collection_output.frames);
    lc_wall_free(&builder->wall);
    lc_sleeps_free(&builder->sleeps);
    lc_queueing_free(&builder->queueing);
    lc_map_free(&builder->image_by_serial);
    lc_source_cache_free(&builder->symbols.sources);
    lc_stripped_sources_free(&builder->symbols.stripped_sources);
    lc_symbolizer_free(builder->symbols.symbolizer);
    free(builder);
}

void lc_builder_forget_ended(lc_builder *builder) {
    for (size_t i = builder->images.count; i-- > 0;) {
        lc_image *each = &builder->images.items[i];
        work_off_backlog(builder, each, false);
        if (!each->rounds_ended && !(each->space.pid && kill(each->space.pid, 0) != 0 && errno == ESRCH)) continue;
        if (each->rounds_ended++ == ROUNDS_BEFORE_FORGETTING) remove_image(builder, i);
    }
}

uint64_t lc_builder_lost(const lc_builder *builder) {
    return builder->lost;
}

static lc_image_source source_of(const lc_wire_head *record) {
    return record->flags & LC_WIRE_FROM_OUTSIDE ? LC_FROM_OUTSIDE : LC_FROM_AGENT;
}

static bool pair_image(lc_builder *builder, const lc_wire_image *record) {
    for (size_t i = builder->images.count; builder->any_from_outside && i-- > 0;) {
        lc_image *each = &builder->images.items[i];
        lc_image_source from = source_of(&record->head);
        while (from != LC_FROM_AGENT && from < LC_FROM_LAST_FEED && each->serials[from]) from++;
        if (each->space.pid != (pid_t)record->pid || each->mark != record->mark || each->serials[from]) continue;
        each->serials[from] = record->head.image;
        if (from == LC_FROM_AGENT) builder->symbols.profile->processes.items[each->id].rank = record->rank;
        *lc_map_at(&builder->image_by_serial, record->head.image) = (uint32_t)i + 1;
        return true;
    }
    return false;
}

static lc_string label_of_process(lc_profile *profile, lc_string name, const char *command) {
    LC_FOR_RUNTIMES_WITH (id, lc_recorder_of, label_process) {
        lc_string label = lc_recorder_of[id]->label_process(profile, lc_profile_text(profile, name), command);
        if (label) return label;
    }
    return name;
}

static void add_image(lc_builder *builder, const lc_wire_image *record) {
    builder->any_from_outside |= source_of(&record->head) == LC_FROM_OUTSIDE;
    if (pair_image(builder, record)) return;
    lc_profile *profile = builder->symbols.profile;
    lc_process process = {
        .pid = record->pid, .rank = record->rank, .name = lc_intern_kernel_name(profile, record->name)};
    char *command = lc_mask_title(record->command);
    size_t length = builder->omits_arguments ? strcspn(command, " ") : strlen(command);
    process.command = lc_intern_bytes(&profile->strings, command, length);
    free(command);
    process.host = profile->info.host;
    process.name = label_of_process(profile, process.name, record->command);
    lc_image added = {.mark = record->mark, .id = lc_profile_add_process(profile, process)};
    added.serials[source_of(&record->head)] = record->head.image;
    added.space = (lc_address_space){.symbols = &builder->symbols, .started_at = record->started_at};
    if (!(record->head.flags & LC_WIRE_FOREIGN_IDS)) added.space.pid = (pid_t)record->pid;
    added.space.runtimes = lc_symbolizer_open_process(builder->symbols.symbolizer, added.space.pid,
                                                      lc_profile_text(profile, process.name));
    LC_PUSH(builder->images, added);
    *lc_map_at(&builder->image_by_serial, record->head.image) = (uint32_t)builder->images.count;
}

/* A wait belongs to the zones that were open halfway through it. */
static void keep_sample(lc_builder *builder, lc_image *in, const lc_wire_sample *record, lc_sample sample,
                        const lc_weight *weights, size_t count) {
    int64_t moment =
        record->time - builder->origin - (record->head.flags & LC_SAMPLE_WAIT ? record->values[0].number / 2 : 0);
    lc_held_sample held = {sample, moment, {weights[0], weights[1]}, count, NULL};
    if (in->space.runtimes.has_collector && !in->serials[LC_FROM_AGENT] && weights[0].metric == builder->cpu)
        lc_collections_infer(&in->collections, &builder->collection_output, &held);
    if ((in->space.runtimes.has_collector || in->collections.count) &&
        lc_collections_take(&in->collections, &builder->collection_output, &held))
        return;
    if (builder->zone_builder)
        lc_zone_builder_add_sample(builder->zone_builder, &held, record->task);
    else
        lc_samples_add(builder->samples, sample, weights, count);
}

/* Whole microseconds take fewer bytes in the file. */
static int64_t time_in_profile(const lc_builder *builder, int64_t time) {
    return LC_MAX(time - builder->origin, 0) / LC_MICROSECOND * LC_MICROSECOND;
}

static void add_allocated_bytes(lc_builder *builder, lc_image *in, lc_sample at, int64_t number) {
    double bytes = (double)lc_allocated_bytes_in(number);
    lc_collections_add_allocation(&in->collections, &builder->collection_output, at, bytes);
    if (builder->block_sizes)
        lc_block_sizes_add(builder->block_sizes, at.stack, bytes, (double)lc_block_size_in(number));
}

static void note_locks(lc_image *in, const lc_wire_locks *record) {
    lc_followed_thread *of = lc_image_find_thread(in, record->thread);
    if (of) of->locks = *record;
}

static void add_to_blocking(lc_builder *builder, const lc_image *in, const lc_followed_thread *of,
                            const lc_wire_sample *record, lc_sample sample, int64_t wall) {
    lc_lock_sample added = {sample, wall, record->task, .is_wait = record->head.flags & LC_SAMPLE_WAIT,
                            .has_task_locks = in->space.runtimes.has_runtime};
    added.is_unwatched = source_of(&record->head) == LC_FROM_OUTSIDE && (!added.is_wait || !in->serials[LC_FROM_AGENT]);
    if (of->locks.time == record->time) added.locks = of->locks.state;
    if (added.locks.owner) {
        added.owner = lc_map_get(&in->rows, added.locks.owner);
        added.locks.owned_from = time_in_profile(builder, added.locks.owned_from);
        added.locks.owned_until = time_in_profile(builder, added.locks.owned_until);
    }
    lc_blocking_add(builder->blocking, &added);
}

static void add_sample(lc_builder *builder, lc_image *in, const lc_wire_sample *record) {
    lc_followed_thread *of = in ? lc_image_find_thread(in, record->thread) : NULL;
    if (!of || record->kept > of->levels.count) {
        builder->lost++;
        return;
    }
    lc_wire_value value = record->values[0];
    if (value.type == LC_VALUE_LAUNCH && builder->gpu_builder) {
        lc_gpu_launch launch = {lc_image_follow_stack(builder->symbols.profile, in, of, record), of->context,
                                .time = LC_MAX(record->time - builder->origin, 0)};
        lc_gpu_add_launch(builder->gpu_builder, &in->gpu, (uint64_t)value.number, launch, record->task);
        return;
    }
    if (value.type != LC_VALUE_TIME) {
        lc_stack_id stack = lc_image_follow_stack(builder->symbols.profile, in, of, record);
        lc_zone_builder *zones = builder->zone_builder;
        lc_sample at = {.time = time_in_profile(builder, record->time), .stack = stack};
        at.context = zones ? lc_zone_builder_context_now(zones, of->context, record->task) : of->context;
        if (value.type == LC_VALUE_ALLOCATED_BYTES)
            add_allocated_bytes(builder, in, at, value.number);
        else if (value.type == LC_VALUE_COLLECTION)
            lc_collections_add_event(&in->collections, &builder->collection_output, at,
                                     (lc_collection_event)value.number);
        else if (value.type == LC_VALUE_SITE)
            lc_heap_name_site(&in->heap, value.number, stack, at.context);
        return;
    }
    int64_t weight = LC_MAX((of->unweighed + value.number) / LC_MICROSECOND, 1) * LC_MICROSECOND;
    of->unweighed += value.number - weight;
    lc_sample sample = {.time = time_in_profile(builder, record->time),
                        .stack = lc_image_follow_stack(builder->symbols.profile, in, of, record),
                        .context = of->context,
                        .count = 1};
    sample.location = of->charged.location;
    if (in->zones.is_paused) {
        lc_profile_add_note(builder->symbols.profile,
                            "The program paused the recording with ITT, so that time is left out.");
        return;
    }
    sample.stack = lc_analyse_sample(&builder->hot, in, of, record, sample.stack, (double)weight);
    lc_weight weights[2] = {0};
    size_t count = 0;
    bool is_cpu = !builder->wall.metric || !(record->head.flags & (LC_SAMPLE_WAIT | LC_SAMPLE_DELAY));
    if (is_cpu) weights[count++] = (lc_weight){builder->cpu, (double)weight};
    if (is_cpu && in->space.pid) lc_queueing_add_sample(&builder->queueing, of->id);
    int64_t wall = builder->wall.metric
                       ? lc_wall_time_of(&builder->wall, in, of->id, sample.stack, record->head.flags, weight)
                       : 0;
    if (wall) weights[count++] = (lc_weight){builder->wall.metric, (double)wall};
    if (is_cpu ? lc_is_runtime_system_call(&in->space, &of->charged) : wall)
        sample.stack = lc_mark_sleep(&builder->sleeps, builder->symbols.profile, sample.stack);
    if (wall && builder->blocking) add_to_blocking(builder, in, of, record, sample, wall);
    of->locks.time = 0; /* the end of one wait and the start of the next have the same time */
    if (count) keep_sample(builder, in, record, sample, weights, count);
}

void lc_builder_look_at_queues(lc_builder *builder) {
    lc_queueing_look(&builder->queueing, builder->symbols.profile, lc_now() - builder->origin);
}

void lc_builder_settle_waits(lc_builder *builder, bool all) {
    /* Only a runtime has tasks to suspend. */
    bool any_runtime = false;
    for (size_t i = 0; i < builder->images.count; i++)
        any_runtime |= builder->images.items[i].space.runtimes.has_runtime;
    if (!builder->open_waits || !any_runtime) return;
    builder->wall.settlements++;
    int64_t now = lc_now();
    for (lc_open_wait *wait = builder->open_waits; wait < builder->open_waits + LC_OPEN_WAITS; wait++) {
        int64_t since = atomic_load(&wait->since);
        lc_image *in = since ? find_image(builder, wait->image) : NULL;
        lc_sample sample = {.time = time_in_profile(builder, now), .count = 1};
        if (!in) continue;
        uint64_t task = wait->task & LC_TASK_IN_OPEN_WAIT, held = wait->held;
        lc_lock_state locks = {wait->awaited, {held}, .count = held != 0};
        int64_t weight = lc_wall_settle(&builder->wall, in, wait, since, now, all, &sample);
        if (!weight) continue;
        lc_samples_add(builder->samples, sample, &(lc_weight){builder->wall.metric, (double)weight}, 1);
        if (builder->blocking)
            lc_blocking_add(builder->blocking,
                            &(lc_lock_sample){sample, weight, task, locks, .is_wait = true, .has_task_locks = true});
    }
}

static void add_heap_changes(lc_builder *builder, lc_image *in, const lc_wire_heap *record) {
    if (builder->heap_metrics && !in->measured)
        lc_heap_add(&in->heap, builder->heap_metrics, record, time_in_profile(builder, record->time),
                    &in->space.runtimes);
}

static void add_zone_record(lc_builder *builder, lc_image *in, const void *record) {
    const lc_wire_events *events = record;
    const lc_wire_range *range = record;
    if (!builder->zone_builder || in->measured) return;
    if (events->head.type == LC_WIRE_ZONE_KIND)
        lc_image_zones_add_kind(&in->zones, builder->zone_builder, &in->space, record);
    else if (events->head.type == LC_WIRE_RANGE)
        lc_image_zones_add_range(&in->zones, builder->zone_builder, lc_map_get(&in->rows, range->tid), builder->origin,
                                 range);
    else
        lc_image_zones_add_events(&in->zones, builder->zone_builder, &in->space, lc_map_get(&in->rows, events->tid),
                                  builder->origin, events);
}

/* A process that is older than the recording may have read the file long before. */
static void note_evaluation(lc_builder *builder, const lc_image *in, const lc_wire_evaluated *record) {
    lc_profile *profile = builder->symbols.profile;
    if (in->space.started_at >= profile->info.started_at)
        lc_note_evaluation(&builder->symbols.sources, profile, record);
}

/* The lint comes next, and nothing that is open may last through it. */
static void end_measuring(lc_builder *builder, lc_image *in) {
    work_off_backlog(builder, in, true);
    lc_builder_settle_waits(builder, true);
    int64_t time = lc_now() - builder->origin;
    if (builder->zone_builder) lc_zone_builder_end_process(builder->zone_builder, in->id, time);
    lc_image_zones_close(&in->zones, builder->zone_builder, time);
    in->measured = true;
}

#define INTERN(field) lc_intern_bytes(&profile->strings, field, strnlen(field, sizeof(field)))

static void add_finding(lc_profile *profile, const lc_wire_finding *record) {
    lc_finding finding = {.file = INTERN(record->file), .line = record->line};
    finding.kind = INTERN(record->kind);
    finding.message = INTERN(record->message);
    if (finding.file)
        lc_profile_add_finding(profile, finding);
    else
        lc_profile_add_note(profile, "%s", lc_profile_text(profile, finding.message));
}

static void apply(lc_builder *builder, lc_image *in, const lc_wire_head *record, int fd) {
    const void *body = record;
    if (record->type == LC_WIRE_SAMPLE) {
        if (!in || !in->measured) add_sample(builder, in, body);
    } else if (!in) {
        if (fd >= 0) close(fd);
    } else {
        switch (record->type) {
        case LC_WIRE_THREAD: lc_image_add_thread(builder->symbols.profile, in, body); break;
        case LC_WIRE_THREAD_START: lc_image_note_start(in, body); break;
        case LC_WIRE_THREAD_END: lc_image_remove_thread(in, ((const lc_wire_thread_end *)body)->thread); break;
        case LC_WIRE_LOCKS: note_locks(in, body); break;
        case LC_WIRE_ORIGIN: lc_image_add_origin(in, body); break;
        case LC_WIRE_MOVED_LINES: lc_address_space_move_lines(&in->space, body); break;
        case LC_WIRE_PLACE: lc_address_space_add_place(&in->space, body); break;
        case LC_WIRE_HEAP: add_heap_changes(builder, in, body); break;
        case LC_WIRE_METHOD: lc_address_space_add_method(&in->space, body); break;
        case LC_WIRE_ZONE_KIND:
        case LC_WIRE_RANGE:
        case LC_WIRE_EVENTS: add_zone_record(builder, in, body); break;
        case LC_WIRE_GPU_WORK:
            if (builder->gpu_builder) lc_gpu_add_work(builder->gpu_builder, &in->gpu, in->id, body);
            break;
        case LC_WIRE_COMMUNICATION:
            lc_add_communication(builder->symbols.profile, builder->samples, in, builder->origin, body);
            break;
        case LC_WIRE_CODE: lc_address_space_add(&in->space, body, fd); break;
        case LC_WIRE_SOURCE: lc_offer_source(&builder->symbols.sources, builder->symbols.profile, body); break;
        case LC_WIRE_EVALUATED: note_evaluation(builder, in, body); break;
        case LC_WIRE_CODE_BYTES: lc_address_space_add_bytes(&in->space, body); break;
        case LC_WIRE_MEASURED: end_measuring(builder, in); break;
        case LC_WIRE_FINDING: add_finding(builder->symbols.profile, body); break;
        default: break;
        }
    }
}

void lc_builder_add(lc_builder *builder, const lc_wire_head *record, int fd) {
    if (record->type == LC_WIRE_IMAGE && !lc_map_get(&builder->image_by_serial, record->image))
        add_image(builder, (const void *)record);
    lc_image *in = find_image(builder, record->image);
    if (!in || !lc_backlog_holds(&in->backlog, &in->space, record)) apply(builder, in, record, fd);
}
