#include "record/builder.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "os/clock.h"
#include "os/process.h"
#include "record/address_space.h"
#include "record/backlog.h"
#include "record/idle.h"
#include "record/julia_roles.h"
#include "record/lint.h"
#include "record/pools.h"
#include "record/zones/events.h"

enum { MICROSECOND = 1000, ROUNDS_BEFORE_FORGETTING = 2 };
enum { COUNTS = 1, IDLE };

/* A shorter wait is left to the agent, unless it can no longer be expected to end. */
#define LONG_WAIT LC_SECOND

/* Two feeds may describe a process: one for its CPU time, and one for its waits. */
typedef enum { FROM_AGENT, FROM_OUTSIDE, FROM_SECOND_FEED, SOURCES } source;

typedef struct {
    uint64_t address;
    lc_stack_id stack; /* from the root down to here */
} level;

typedef struct {
    uint32_t serial;
    lc_thread_id id;
    lc_context_id context;
    int64_t unweighed; /* ns left over from rounding */
    /* Its last stack, outermost first, and what that was worked out under. */
    LC_ARRAY(level) levels;
    uint32_t space_version;
    lc_stack_id base;
    lc_origin_kind pool;
} thread;

typedef struct {
    /* Each source that describes the image has a serial of its own. They share all that is here. */
    uint32_t serials[SOURCES], rounds_ended;
    uint64_t mark;
    lc_map rows, announcers; /* by tid: its latest row in the profile, and the serial of the source that added that */
    lc_process_id id;
    bool measured; /* later samples are the lint's */
    bool gone;
    uint32_t looked_at; /* the settlement of open waits that last asked whether it is gone */
    lc_address_space space;
    lc_heap heap;
    lc_image_zones zones;
    lc_image_gpu gpu;
    lc_backlog backlog;
    LC_ARRAY(lc_stack_id) origins;
    LC_ARRAY(thread) threads;
    lc_map thread_by_serial; /* an index, plus one */
} image;

struct lc_builder {
    lc_namer namer;
    lc_samples *samples;
    int64_t origin;
    lc_metric_id cpu;
    uint64_t lost;
    lc_heap_books *heap_books; /* or NULL */
    lc_zone_book *zone_book;   /* or NULL */
    lc_gpu_book *gpu_book;     /* or NULL */
    bool any_from_outside;
    lc_metric_id wall; /* 0 if it is not counted */
    lc_open_wait *open_waits;
    uint32_t settlements;
    lc_map wait_verdicts; /* by stack */
    lc_idle_traits idle;
    LC_ARRAY(int64_t) delays; /* by thread row: ns spent ready to run, which go to its next CPU sample */
    LC_ARRAY(image) images;
    lc_map image_by_serial; /* an index, plus one */
};

lc_builder *lc_builder_new(lc_profile *profile, lc_samples *samples, int64_t origin) {
    lc_builder *builder = lc_alloc(1, sizeof *builder);
    builder->namer = (lc_namer){.profile = profile, .symbolizer = lc_symbolizer_new(profile)};
    builder->samples = samples;
    builder->origin = origin;
    lc_profile_add_metric(profile, "cpu", "ns", &builder->cpu);
    return builder;
}

void lc_builder_count_wall(lc_builder *builder, lc_open_wait *open_waits) {
    builder->open_waits = open_waits;
    lc_profile_add_metric(builder->namer.profile, "wall", "ns", &builder->wall);
}

void lc_builder_count_allocations(lc_builder *builder, lc_heap_books *books) {
    builder->heap_books = books;
}

void lc_builder_count_zones(lc_builder *builder, lc_zone_book *book) {
    builder->zone_book = book;
}

void lc_builder_count_gpu(lc_builder *builder, lc_gpu_book *book) {
    builder->gpu_book = book;
}

static void apply(lc_builder *builder, image *in, const lc_wire_head *record, int fd);

static void work_off_backlog(lc_builder *builder, image *in, bool all) {
    for (const lc_wire_head *record; (record = lc_backlog_take(&in->backlog, &in->space, all));)
        apply(builder, in, record, -1);
}

static void remove_image(lc_builder *builder, size_t index) {
    image *removed = &builder->images.items[index];
    work_off_backlog(builder, removed, true);
    for (size_t i = 0; i < removed->threads.count; i++) LC_ARRAY_FREE(removed->threads.items[i].levels);
    LC_ARRAY_FREE(removed->threads);
    LC_ARRAY_FREE(removed->origins);
    LC_ARRAY_FREE(removed->heap.sites);
    lc_image_zones_close(&removed->zones, builder->zone_book, lc_now() - builder->origin);
    lc_image_gpu_free(&removed->gpu);
    lc_map_free(&removed->thread_by_serial);
    lc_address_space_free(&removed->space);
    lc_map_free(&removed->rows);
    lc_map_free(&removed->announcers);
    for (source from = 0; from < SOURCES; from++) {
        *lc_map_at(&builder->image_by_serial, LC_LAST(builder->images).serials[from]) = (uint32_t)index + 1;
        lc_map_remove(&builder->image_by_serial, removed->serials[from]);
    }
    lc_map_remove(&builder->image_by_serial, 0);
    *removed = builder->images.items[--builder->images.count];
}

void lc_builder_free(lc_builder *builder) {
    while (builder->images.count) remove_image(builder, builder->images.count - 1);
    LC_ARRAY_FREE(builder->images);
    LC_ARRAY_FREE(builder->idle);
    LC_ARRAY_FREE(builder->delays);
    lc_map_free(&builder->image_by_serial);
    lc_map_free(&builder->wait_verdicts);
    lc_source_keeper_free(&builder->namer.sources);
    lc_symbolizer_free(builder->namer.symbolizer);
    free(builder);
}

void lc_builder_forget_ended(lc_builder *builder) {
    for (size_t i = builder->images.count; i-- > 0;) {
        image *each = &builder->images.items[i];
        work_off_backlog(builder, each, false);
        if (!each->rounds_ended && !(each->space.pid && kill(each->space.pid, 0) != 0 && errno == ESRCH)) continue;
        if (each->rounds_ended++ == ROUNDS_BEFORE_FORGETTING) remove_image(builder, i);
    }
}

uint64_t lc_builder_lost(const lc_builder *builder) {
    return builder->lost;
}

static lc_string intern_name(lc_profile *profile, const char name[16]) {
    return lc_intern_bytes(&profile->strings, name, strnlen(name, 16));
}

static source source_of(const lc_wire_head *record) {
    return record->flags & LC_WIRE_FROM_OUTSIDE ? FROM_OUTSIDE : FROM_AGENT;
}

static bool pair_image(lc_builder *builder, const lc_wire_image *record) {
    for (size_t i = builder->images.count; builder->any_from_outside && i-- > 0;) {
        image *each = &builder->images.items[i];
        source from = source_of(&record->head);
        if (from == FROM_OUTSIDE && each->serials[from]) from = FROM_SECOND_FEED;
        if (each->space.pid != (pid_t)record->pid || each->mark != record->mark || each->serials[from]) continue;
        each->serials[from] = record->head.image;
        if (from == FROM_AGENT) builder->namer.profile->processes.items[each->id].rank = record->rank;
        *lc_map_at(&builder->image_by_serial, record->head.image) = (uint32_t)i + 1;
        return true;
    }
    return false;
}

static void add_image(lc_builder *builder, const lc_wire_image *record) {
    builder->any_from_outside |= source_of(&record->head) == FROM_OUTSIDE;
    if (pair_image(builder, record)) return;
    lc_profile *profile = builder->namer.profile;
    lc_process process = {.pid = record->pid, .rank = record->rank, .name = intern_name(profile, record->name)};
    process.command = lc_profile_intern(profile, record->command);
    process.host = profile->info.host;
    process.name = lc_julia_role(profile, process);
    image added = {.mark = record->mark, .id = lc_profile_add_process(profile, process)};
    added.serials[source_of(&record->head)] = record->head.image;
    added.space = (lc_address_space){.namer = &builder->namer, .started_at = record->started_at};
    added.space.places.precompiles = lc_starts_with(lc_profile_text(profile, process.name), "precompile ");
    if (!(record->head.flags & LC_WIRE_FOREIGN_IDS)) added.space.pid = (pid_t)record->pid;
    LC_PUSH(builder->images, added);
    *lc_map_at(&builder->image_by_serial, record->head.image) = (uint32_t)builder->images.count;
}

static thread *find_thread(const image *in, uint32_t serial) {
    uint32_t entry = lc_map_get(&in->thread_by_serial, serial);
    return entry ? &in->threads.items[entry - 1] : NULL;
}

/* A source that announces a tid twice has seen the kernel use it again. */
static lc_thread_id row_of_thread(lc_profile *profile, image *in, const lc_wire_thread *record, lc_string name) {
    uint32_t *row = lc_map_at(&in->rows, record->tid), *announcer = lc_map_at(&in->announcers, record->tid);
    if (!*row || *announcer == record->head.image) {
        *row = lc_profile_add_thread(profile, (lc_thread){in->id, record->tid, name});
        *announcer = record->head.image;
    }
    if (name) profile->threads.items[*row].name = name;
    return *row;
}

static void add_thread(lc_profile *profile, image *in, const lc_wire_thread *record) {
    lc_string name = intern_name(profile, record->name);
    const thread *known = find_thread(in, record->thread);
    if (known) {
        profile->threads.items[known->id].name = name;
        return;
    }
    thread added = {.serial = record->thread, .id = row_of_thread(profile, in, record, name)};
    added.context = lc_profile_add_context(profile, (lc_context){.thread = added.id});
    LC_PUSH(in->threads, added);
    *lc_map_at(&in->thread_by_serial, added.serial) = (uint32_t)in->threads.count;
}

static void remove_thread(image *in, uint32_t serial) {
    thread *removed = find_thread(in, serial);
    if (!removed) return;
    LC_ARRAY_FREE(removed->levels);
    *lc_map_at(&in->thread_by_serial, LC_LAST(in->threads).serial) = (uint32_t)(removed - in->threads.items) + 1;
    lc_map_remove(&in->thread_by_serial, serial);
    *removed = in->threads.items[--in->threads.count];
}

static lc_stack_id origin_stack(const image *in, uint16_t origin) {
    return origin < in->origins.count ? in->origins.items[origin] : 0;
}

static void add_origin(image *in, const lc_wire_origin *record) {
    if (record->region && record->count > 1) lc_address_space_add_region(&in->space, record->frames[1], record->region);
    lc_stack_id stack = origin_stack(in, record->parent);
    for (size_t i = record->count; i-- > 0;)
        stack = lc_address_space_push(&in->space, stack, record->frames[i], i + 1 == record->count);
    LC_EXTEND(in->origins, (size_t)record->origin + 1);
    in->origins.items[record->origin] = stack;
}

static lc_origin_kind pool_of(const lc_profile *profile, image *in, const thread *of) {
    lc_origin_kind pool = LC_ORIGIN_TASK;
    for (size_t i = 0; i < LC_MIN(of->levels.count, (size_t)LC_POOL_ROOT_FRAMES) && pool == LC_ORIGIN_TASK; i++)
        pool = lc_pool_run_by(profile, lc_address_space_locate(&in->space, of->levels.items[i].address));
    return pool;
}

/* Only the frames that differ from the thread's last stack cost anything. */
static lc_stack_id follow_stack(lc_profile *profile, image *in, thread *of, const lc_wire_sample *sample) {
    of->levels.count = sample->kept;
    for (size_t i = sample->added; i-- > 0;) LC_PUSH(of->levels, (level){.address = sample->frames[i]});
    if (sample->kept < LC_POOL_ROOT_FRAMES) of->pool = pool_of(profile, in, of);

    bool truncated = sample->head.flags & LC_STACK_TRUNCATED;
    lc_stack_id stack = truncated ? lc_profile_truncated_root(profile) : origin_stack(in, sample->origins[of->pool]);
    size_t still_right = of->base == stack && of->space_version == in->space.version ? sample->kept : 0;
    of->base = stack;
    of->space_version = in->space.version;
    if (still_right) stack = of->levels.items[still_right - 1].stack;
    for (size_t i = still_right; i < of->levels.count; i++)
        stack = of->levels.items[i].stack =
            lc_address_space_push(&in->space, stack, of->levels.items[i].address, !i && !truncated);
    if (!(sample->head.flags & LC_SAMPLE_IN_KERNEL)) return stack;
    return lc_profile_add_stack(profile, stack, lc_profile_kernel_frame(profile));
}

/* A wait is in the zones of its middle. */
static void keep_sample(lc_builder *builder, const lc_wire_sample *record, lc_sample sample, const lc_weight *weights,
                        size_t count) {
    int64_t moment = record->time - builder->origin - (record->head.flags & LC_SAMPLE_WAIT ? record->weight / 2 : 0);
    if (builder->zone_book)
        lc_zone_book_add_sample(builder->zone_book, sample, record->task, moment, weights, count);
    else
        lc_samples_add(builder->samples, sample, weights, count);
}

static void add_with_wall(lc_builder *builder, const image *in, lc_thread_id row, lc_sample sample,
                          const lc_wire_sample *record, int64_t weight) {
    uint16_t flags = record->head.flags;
    LC_EXTEND(builder->delays, (size_t)row + 1);
    int64_t *delay = &builder->delays.items[row];
    if (flags & LC_SAMPLE_DELAY) {
        *delay += weight;
        return;
    }
    bool waits = flags & LC_SAMPLE_WAIT;
    bool idle = lc_is_idle(&builder->idle, builder->namer.profile, sample.stack, flags, in->serials[FROM_AGENT]);
    lc_weight weights[2];
    size_t count = 0;
    if (!waits) weights[count++] = (lc_weight){builder->cpu, (double)weight};
    if (!idle) weights[count++] = (lc_weight){builder->wall, (double)(waits ? weight : weight + *delay)};
    if (!waits) *delay = 0;
    if (count) keep_sample(builder, record, sample, weights, count);
}

/* Whole microseconds take fewer bytes in the file. */
static int64_t time_in_profile(const lc_builder *builder, int64_t time) {
    return LC_MAX(time - builder->origin, 0) / MICROSECOND * MICROSECOND;
}

static void add_sample(lc_builder *builder, image *in, const lc_wire_sample *record) {
    thread *of = in ? find_thread(in, record->thread) : NULL;
    if (!of || record->kept > of->levels.count) {
        builder->lost++;
        return;
    }
    if (record->head.flags & LC_SAMPLE_NAMES_LAUNCH && builder->gpu_book) {
        lc_gpu_launch launch = {follow_stack(builder->namer.profile, in, of, record), of->context};
        lc_gpu_add_launch(builder->gpu_book, &in->gpu, (uint64_t)record->weight, launch);
        return;
    }
    if (record->head.flags & LC_SAMPLE_NAMES_SITE) {
        lc_heap_name_site(&in->heap, record->weight, follow_stack(builder->namer.profile, in, of, record), of->context);
        return;
    }
    int64_t weight = LC_MAX((of->unweighed + record->weight) / MICROSECOND, 1) * MICROSECOND;
    of->unweighed += record->weight - weight;
    lc_sample sample = {.time = time_in_profile(builder, record->time),
                        .stack = follow_stack(builder->namer.profile, in, of, record),
                        .context = of->context,
                        .count = 1};
    if (in->zones.is_paused)
        lc_profile_add_note(builder->namer.profile,
                            "The program paused the recording with ITT, so that time is left out.");
    else if (builder->wall)
        add_with_wall(builder, in, of->id, sample, record, weight);
    else
        keep_sample(builder, record, sample, &(lc_weight){builder->cpu, (double)weight}, 1);
}

static bool is_gone(const lc_builder *builder, image *in) {
    if (in->looked_at != builder->settlements && !in->gone) in->gone = !lc_process_lives(in->space.pid);
    in->looked_at = builder->settlements;
    return in->gone;
}

static void settle_wait(lc_builder *builder, lc_open_wait *wait, int64_t now, bool all) {
    int64_t since = atomic_load(&wait->since);
    uint32_t entry = since ? lc_map_get(&builder->image_by_serial, wait->image) : 0;
    image *in = entry ? &builder->images.items[entry - 1] : NULL;
    if (!in || in->measured || !in->space.pid || !in->threads.count) return;
    lc_stack_id stack = origin_stack(in, wait->origin);
    const thread *of = find_thread(in, wait->thread);
    bool gone = is_gone(builder, in);
    int64_t weight = (now - since) / MICROSECOND * MICROSECOND;
    if (weight <= 0 || (weight < LONG_WAIT && !all && !gone)) return;
    uint32_t *verdict = lc_map_at(&builder->wait_verdicts, stack);
    if (!*verdict) *verdict = lc_open_wait_counts(&builder->idle, builder->namer.profile, stack) ? COUNTS : IDLE;
    if (*verdict == COUNTS && atomic_compare_exchange_strong(&wait->since, &since, since + weight)) {
        lc_sample sample = {.time = time_in_profile(builder, now),
                            .stack = stack,
                            .context = (of ? of : in->threads.items)->context,
                            .count = 1};
        lc_samples_add(builder->samples, sample, &(lc_weight){builder->wall, (double)weight}, 1);
    }
    if (!gone) return;
    wait->since = 0;
    wait->task = 0;
}

void lc_builder_settle_waits(lc_builder *builder, bool all) {
    bool any_julia = false;
    for (size_t i = 0; i < builder->images.count; i++) any_julia |= builder->images.items[i].space.julia != NULL;
    if (!builder->open_waits || !any_julia) return;
    builder->settlements++;
    int64_t now = lc_now();
    for (size_t i = 0; i < LC_OPEN_WAITS; i++) settle_wait(builder, &builder->open_waits[i], now, all);
}

static void add_heap_news(lc_builder *builder, image *in, const lc_wire_heap *record) {
    if (builder->heap_books && !in->measured)
        lc_heap_add(&in->heap, builder->heap_books, record, time_in_profile(builder, record->time), in->space.julia);
}

static void add_zone_record(lc_builder *builder, image *in, const void *record) {
    const lc_wire_events *events = record;
    const lc_wire_range *range = record;
    if (!builder->zone_book || in->measured) return;
    if (events->head.type == LC_WIRE_ZONE_KIND)
        lc_image_zones_add_kind(&in->zones, builder->zone_book, &in->space, record);
    else if (events->head.type == LC_WIRE_RANGE)
        lc_image_zones_add_range(&in->zones, builder->zone_book, lc_map_get(&in->rows, range->tid), builder->origin,
                                 range);
    else
        lc_image_zones_add_events(&in->zones, builder->zone_book, &in->space, lc_map_get(&in->rows, events->tid),
                                  builder->origin, events);
}

/* A process that is older than the recording may have read the file long before. */
static void note_evaluation(lc_builder *builder, const image *in, const lc_wire_evaluated *record) {
    lc_profile *profile = builder->namer.profile;
    if (in->space.started_at >= profile->info.started_at) lc_note_evaluation(&builder->namer.sources, profile, record);
}

static void apply(lc_builder *builder, image *in, const lc_wire_head *record, int fd) {
    const void *body = record;
    if (record->type == LC_WIRE_SAMPLE) {
        if (!in || !in->measured) add_sample(builder, in, body);
    } else if (!in) {
        if (fd >= 0) close(fd);
    } else {
        switch (record->type) {
        case LC_WIRE_THREAD: add_thread(builder->namer.profile, in, body); break;
        case LC_WIRE_THREAD_END: remove_thread(in, ((const lc_wire_thread_end *)body)->thread); break;
        case LC_WIRE_ORIGIN: add_origin(in, body); break;
        case LC_WIRE_JULIA_PLACE: lc_address_space_add_place(&in->space, body); break;
        case LC_WIRE_HEAP: add_heap_news(builder, in, body); break;
        case LC_WIRE_METHOD: lc_address_space_add_method(&in->space, body); break;
        case LC_WIRE_ZONE_KIND:
        case LC_WIRE_RANGE:
        case LC_WIRE_EVENTS: add_zone_record(builder, in, body); break;
        case LC_WIRE_GPU_WORK:
            if (builder->gpu_book) lc_gpu_add_work(builder->gpu_book, &in->gpu, in->id, body);
            break;
        case LC_WIRE_CODE: lc_address_space_add(&in->space, body, fd); break;
        case LC_WIRE_SOURCE: lc_offer_source(&builder->namer.sources, builder->namer.profile, body); break;
        case LC_WIRE_EVALUATED: note_evaluation(builder, in, body); break;
        case LC_WIRE_CODE_BYTES: lc_address_space_add_bytes(&in->space, body); break;
        case LC_WIRE_MEASURED:
            lc_builder_settle_waits(builder, true);
            in->measured = true;
            break;
        case LC_WIRE_FINDING: lc_lint_store(builder->namer.profile, body); break;
        default: break;
        }
    }
}

void lc_builder_add(lc_builder *builder, const lc_wire_head *record, int fd) {
    uint32_t entry = lc_map_get(&builder->image_by_serial, record->image);
    image *in = entry ? &builder->images.items[entry - 1] : NULL;
    if (!entry && record->type == LC_WIRE_IMAGE) add_image(builder, (const void *)record);
    if (!entry || !lc_backlog_holds(&in->backlog, &in->space, record)) apply(builder, in, record, fd);
}
