#include "format/speedscope/speedscope.h"

#include "base/map.h"
#include "format/common/json.h"
#include "format/common/time_units.h"

// clang-format off
enum {
    TOP = 1, SHARED, FRAMES, FRAME, FRAME_NAME, FRAME_FILE, FRAME_LINE, FRAME_INLINED, PROFILES, PROFILE, NAME, UNIT,
    METRIC, TYPE, START, SAMPLES, STACK, STACK_FRAME, WEIGHTS, WEIGHT, EVENTS, EVENT, EVENT_TYPE, EVENT_AT,
    EVENT_FRAME, NOTE,
};
// clang-format on

static const lc_json_rule rules[] = {
    {EVENT, "type", LC_JSON_TEXT, EVENT_TYPE},
    {EVENT, "at", LC_JSON_NUMBER, EVENT_AT},
    {EVENT, "frame", LC_JSON_NUMBER, EVENT_FRAME},
    {STACK, NULL, LC_JSON_NUMBER, STACK_FRAME},
    {LC_JSON_ROOT, NULL, LC_JSON_OBJECT, TOP},
    {TOP, "shared", LC_JSON_OBJECT, SHARED},
    {SHARED, "frames", LC_JSON_ARRAY, FRAMES},
    {FRAMES, NULL, LC_JSON_OBJECT, FRAME},
    {FRAME, "name", LC_JSON_TEXT, FRAME_NAME},
    {FRAME, "file", LC_JSON_TEXT, FRAME_FILE},
    {FRAME, "line", LC_JSON_NUMBER, FRAME_LINE},
    {TOP, "profiles", LC_JSON_ARRAY, PROFILES},
    {PROFILES, NULL, LC_JSON_OBJECT, PROFILE},
    {PROFILE, "name", LC_JSON_TEXT, NAME},
    {PROFILE, "unit", LC_JSON_TEXT, UNIT},
    {PROFILE, "startValue", LC_JSON_NUMBER, START},
    {PROFILE, "samples", LC_JSON_ARRAY, SAMPLES},
    {SAMPLES, NULL, LC_JSON_ARRAY, STACK},
    {PROFILE, "weights", LC_JSON_ARRAY, WEIGHTS},
    {WEIGHTS, NULL, LC_JSON_NUMBER, WEIGHT},
    {PROFILE, "events", LC_JSON_ARRAY, EVENTS},
    {EVENTS, NULL, LC_JSON_OBJECT, EVENT},
    /* These are our own. With them the Julia package hands over what Profile.Allocs has found. */
    {TOP, "linecostNote", LC_JSON_TEXT, NOTE},
    {FRAME, "isInlined", LC_JSON_TEXT, FRAME_INLINED},
    {PROFILE, "metric", LC_JSON_TEXT, METRIC},
    {PROFILE, "allocatedType", LC_JSON_TEXT, TYPE},
};

/* The frames may come after the samples, so stacks are first built of the file's own numbers. Path 0 is empty. */
typedef struct {
    uint32_t parent, frame;
} path;

/* One of the file's profiles. Its rows begin at these places in the reader's columns, and end at the next one's. */
typedef struct {
    lc_string name, metric, type, unit;
    long double start;
    size_t first_stack, first_weight;
    bool evented;
} track;

typedef struct {
    lc_profile *profile;
    LC_ARRAY(lc_frame_id) frames;
    LC_ARRAY(path) paths;
    lc_map path_ids;
    LC_ARRAY(track) tracks;
    LC_ARRAY(uint32_t) stacks;
    LC_ARRAY(double) weights;
    lc_import_place frame;
    struct {
        char type;
        long double at;
        uint32_t frame;
    } event;
    uint32_t open; /* the path so far, of a sample or of the events */
    size_t event_count;
    long double now;
    bool unbalanced;
} reader;

static uint32_t extend(reader *in, uint32_t frame) {
    uint32_t *id = lc_map_at(&in->path_ids, lc_pair(in->open, frame));
    if (!*id) {
        *id = (uint32_t)in->paths.count;
        LC_PUSH(in->paths, (path){in->open, frame});
    }
    return *id;
}

/* Events become samples that follow each other, the gaps too. */
static void end_event(reader *in) {
    if (in->unbalanced) return;
    track *current = &LC_LAST(in->tracks);
    if (!in->event_count++) current->start = in->now = in->event.at;
    bool closes = in->event.type == 'C' && in->open && in->paths.items[in->open].frame == in->event.frame;
    in->unbalanced = in->event.at < in->now || (!closes && in->event.type != 'O');
    if (in->unbalanced) return;
    if (in->event.at > in->now) {
        LC_PUSH(in->stacks, in->open);
        LC_PUSH(in->weights, (double)(in->event.at - in->now));
    }
    in->now = in->event.at;
    in->open = closes ? in->paths.items[in->open].parent : extend(in, in->event.frame);
}

static void end_events(reader *in) {
    if ((in->unbalanced || in->open) && in->profile->info.complete)
        lc_import_damage(in->profile, "Profile %zu of the speedscope file was read up to event %zu, where %s.",
                         in->tracks.count, in->event_count,
                         in->unbalanced ? "the events are out of order" : "it ends with frames open");
}

/* In one of the profile's units, or 0 if that is no time. */
static double nanoseconds_of(const reader *in, const track *from) {
    const lc_time_unit *time = lc_find_time_unit(lc_profile_text(in->profile, from->unit));
    return time ? time->nanoseconds : 0;
}

static bool add_metric(reader *in, const track *from, lc_metric_id *id, lc_error *error) {
    const char *unit = lc_profile_text(in->profile, from->unit);
    const lc_time_unit *time = lc_find_time_unit(unit);
    bool bytes = strcmp(unit, "bytes") == 0;
    const char *usual = time ? "time" : bytes ? "size" : "weight";
    const char *name = from->metric ? lc_profile_text(in->profile, from->metric) : usual;
    return lc_import_metric(in->profile, name, time ? time->symbol : bytes ? unit : "count", id, error);
}

static void take(void *context, const lc_json_value *value) {
    reader *in = context;
    switch (value->place) {
    case FRAME: in->frame = (lc_import_place){.name = lc_text_of("[unknown]")}; break;
    case FRAME_NAME:
        in->frame.name = lc_strings_get(&in->profile->strings, lc_json_intern(&in->profile->strings, value));
        break;
    case FRAME_FILE:
        in->frame.file = lc_strings_get(&in->profile->strings, lc_json_intern(&in->profile->strings, value));
        break;
    case FRAME_LINE: in->frame.line = lc_json_whole(value->number, 0); break;
    case FRAME_INLINED: in->frame.flags = LC_FRAME_INLINED; break;
    case -FRAME: LC_PUSH(in->frames, lc_import_frame(in->profile, in->frame)); break;
    case PROFILE:
        LC_PUSH(in->tracks, (track){.first_stack = in->stacks.count, .first_weight = in->weights.count});
        break;
    case NAME: LC_LAST(in->tracks).name = lc_json_intern(&in->profile->strings, value); break;
    case METRIC: LC_LAST(in->tracks).metric = lc_json_intern(&in->profile->strings, value); break;
    case TYPE: LC_LAST(in->tracks).type = lc_json_intern(&in->profile->strings, value); break;
    case UNIT: LC_LAST(in->tracks).unit = lc_json_intern(&in->profile->strings, value); break;
    case START:
        if (!LC_LAST(in->tracks).evented) LC_LAST(in->tracks).start = value->number;
        break;
    case STACK: in->open = 0; break;
    case STACK_FRAME: in->open = extend(in, lc_json_whole(value->number, UINT32_MAX)); break;
    case -STACK: LC_PUSH(in->stacks, in->open); break;
    case WEIGHT: LC_PUSH(in->weights, (double)value->number); break;
    case EVENTS:
        in->open = in->event_count = in->unbalanced = 0;
        LC_LAST(in->tracks).evented = true;
        break;
    case EVENT: in->event.type = 0, in->event.at = in->now, in->event.frame = UINT32_MAX; break;
    case EVENT_TYPE: in->event.type = value->text.length == 1 ? *value->text.text : 0; break;
    case EVENT_AT: in->event.at = value->number; break;
    case EVENT_FRAME: in->event.frame = lc_json_whole(value->number, UINT32_MAX); break;
    case -EVENT: end_event(in); break;
    case NOTE: lc_profile_add_note(in->profile, "%.*s", (int)value->text.length, value->text.text); break;
    case -EVENTS: end_events(in); break;
    default: break;
    }
}

static lc_stack_id *resolve_paths(reader *in) {
    lc_stack_id *stacks = lc_alloc(in->paths.count, sizeof *stacks);
    lc_frame_id unknown = 0;
    for (size_t id = 1; id < in->paths.count; id++) {
        path step = in->paths.items[id];
        if (step.frame >= in->frames.count && !unknown) {
            unknown = lc_import_frame(in->profile, (lc_import_place){.name = lc_text_of("[unknown]")});
            lc_import_damage(in->profile, "The speedscope file uses frame %u, and lists only %zu.", step.frame,
                             in->frames.count);
        }
        lc_frame_id frame = step.frame < in->frames.count ? in->frames.items[step.frame] : unknown;
        stacks[id] = lc_profile_add_stack(in->profile, stacks[step.parent], frame);
    }
    return stacks;
}

typedef struct {
    const lc_stack_id *stacks;
    double nanoseconds[LC_MAX_METRICS]; /* in the unit of each metric, which is that of its first profile */
    long double origin;
    lc_process_id process;
} conversion;

static bool add_track(reader *in, size_t index, conversion *to, lc_error *error) {
    lc_profile *profile = in->profile;
    const track *from = &in->tracks.items[index];
    size_t stacks = from[1].first_stack - from->first_stack, weights = from[1].first_weight - from->first_weight;
    if (stacks != weights && profile->info.complete)
        lc_import_damage(profile, "Profile %zu of the speedscope file has %zu samples and %zu weights.", index + 1,
                         stacks, weights);
    if (!stacks || !weights) return true;
    lc_metric_id metric;
    if (!add_metric(in, from, &metric, error)) return false;
    if (from->evented && !from->metric) profile->metrics.items[metric].flags |= LC_METRIC_EXACT;
    double tick = nanoseconds_of(in, from);
    if (!to->nanoseconds[metric]) to->nanoseconds[metric] = tick;
    double scale = tick ? tick / to->nanoseconds[metric] : 1;
    lc_context context = {.type = from->type};
    if (!from->metric)
        context.thread = lc_profile_add_thread(profile, (lc_thread){to->process, (uint32_t)index + 1, from->name});
    lc_sample sample = {.context = lc_profile_add_context(profile, context), .count = 1};
    long double now = tick ? from->start * tick - to->origin : 0;
    for (size_t row = 0; row < LC_MIN(stacks, weights); row++) {
        double weight = in->weights.items[from->first_weight + row];
        sample.time = lc_json_nanoseconds(now);
        sample.stack = to->stacks[in->stacks.items[from->first_stack + row]];
        if (sample.stack || !from->evented)
            lc_samples_add(&profile->samples, sample, &(lc_weight){metric, weight * scale}, 1);
        now += LC_MAX(weight, 0) * tick;
    }
    profile->info.duration = LC_MAX(profile->info.duration, lc_json_nanoseconds(now));
    return true;
}

static bool add_tracks(reader *in, lc_error *error) {
    size_t count = in->tracks.count;
    LC_PUSH(in->tracks, (track){.first_stack = in->stacks.count, .first_weight = in->weights.count});
    lc_stack_id *stacks = resolve_paths(in);
    conversion to = {.stacks = stacks, .process = lc_profile_add_process(in->profile, (lc_process){.rank = -1})};
    bool timed = false, added = true;
    for (const track *each = in->tracks.items; each < in->tracks.items + count; each++) {
        if (!nanoseconds_of(in, each) || each[1].first_stack == each->first_stack) continue;
        long double start = each->start * nanoseconds_of(in, each);
        to.origin = timed ? LC_MIN(to.origin, start) : start;
        timed = true;
    }
    for (size_t index = 0; added && index < count; index++) added = add_track(in, index, &to, error);
    free(stacks);
    return added;
}

bool lc_is_speedscope(const void *bytes, size_t length) {
    return lc_json_kind_of(bytes, length) == LC_JSON_SPEEDSCOPE;
}

bool lc_read_speedscope(lc_profile *profile, const void *bytes, size_t length, lc_error *error) {
    static const lc_json_format format = {rules, LC_COUNT_OF(rules), take, 0};
    reader in = {.profile = profile};
    LC_PUSH(in.paths, (path){0});
    lc_error fault;
    bool read = lc_json_read(&format, &in, (lc_text){bytes, length}, &fault) || lc_fail(error, "%s", fault.message);
    read = read && (!in.frames.count || add_tracks(&in, error)) &&
           lc_json_conclude(profile, "speedscope", &fault, "it has no frames, or no samples with weights", error);
    LC_ARRAY_FREE(in.frames);
    LC_ARRAY_FREE(in.paths);
    LC_ARRAY_FREE(in.tracks);
    LC_ARRAY_FREE(in.stacks);
    LC_ARRAY_FREE(in.weights);
    lc_map_free(&in.path_ids);
    return read;
}
