/* A sample is a heading, then a line for each frame from the leaf outwards, each perhaps with its source line below:

       solve 4935/4936 [002] 563.796970:    2000000 cpu-clock:u:
               11cc step+0x30 (/home/me/solve)
         /home/me/solve.c:9

   Without call graphs, the one frame ends the heading. */
#include "format/perf/perf.h"

#include "base/map.h"
#include "format/perf/lines.h"
#include "format/perf/metrics.h"

enum { LINES_TO_RECOGNISE = 8 };

typedef struct {
    lc_profile *profile;
    lc_line_reader lines;
    bool in_sample, timed, has_graphs;
    bool any_heading;      /* that held more than a frame */
    bool frame_is_heading; /* the sample's one frame so far came from its heading */
    size_t previous_line;  /* its number */
    lc_perf_heading sample;
    int64_t start;
    LC_ARRAY(lc_perf_frame) frames;
    lc_map contexts; /* by pid and tid */
    lc_perf_metrics events;
} perf_reader;

static bool is_graph_frame(lc_text line, lc_perf_frame *frame) {
    return lc_is_space(*line.text) && lc_parse_perf_frame(line, frame) &&
           (*line.text == '\t' || frame->place.binary.length);
}

static bool graph_follows(lc_line_reader lines) {
    lc_text next;
    lc_perf_frame frame;
    return lc_next_line(&lines, &next) && is_graph_frame(next, &frame);
}

static bool has_only_frame(const lc_perf_heading *sample) {
    return !sample->timed && !sample->has_ids && !sample->period && !sample->command.length && !sample->event.length;
}

/* perf's own warnings, and the source lines below frames, must not pass for samples. */
static bool is_heading(const perf_reader *reader, lc_text line, const lc_perf_heading *sample) {
    if (sample->timed || (sample->has_ids && sample->event.length)) return true;
    if (sample->has_address) return !has_only_frame(sample) || (!reader->any_heading && !reader->has_graphs);
    uint64_t number;
    return (!lc_is_space(*line.text) || sample->event.length || lc_parse_digits(lc_trim(line), 10, &number)) &&
           graph_follows(reader->lines);
}

bool lc_is_perf_script(const void *bytes, size_t length) {
    lc_line_reader lines = lc_lines_in(bytes, LC_MIN(length, LC_TEXT_TO_RECOGNISE));
    size_t tried = 0, with_address = 0;
    for (lc_text line; tried < LINES_TO_RECOGNISE && lc_next_line(&lines, &line);) {
        if (*line.text == '#') continue;
        tried++;
        lc_perf_frame frame;
        lc_perf_heading sample = lc_parse_perf_heading(line);
        if (*line.text == '\t' && sample.has_address && has_only_frame(&sample)) return true;
        if (sample.timed && sample.has_ids && (sample.event.length || sample.period)) return true;
        if (sample.timed && lc_text_find(line, " PERF_RECORD_")) return true;
        if ((sample.timed || sample.has_ids) && graph_follows(lines)) return true;
        if ((sample.timed || sample.has_ids || sample.has_address) && lc_parse_perf_heading_frame(&sample, &frame) &&
            frame.place.binary.length)
            return true;
        /* A table's last column may be wide too, but then no symbol follows it. */
        lc_text symbol = sample.rest;
        (void)lc_take_word(&symbol);
        symbol = lc_trim(symbol);
        with_address += sample.has_address && symbol.length && !lc_is_digit(*symbol.text);
    }
    return tried > 1 && with_address == tried;
}

static lc_stack_id stack_of_sample(perf_reader *reader) {
    lc_profile *profile = reader->profile;
    lc_stack_id stack = 0;
    for (size_t i = reader->frames.count; i-- > 0;) {
        lc_perf_frame *frame = &reader->frames.items[i];
        lc_import_place *place = &frame->place;
        bool inlined = place->flags & LC_FRAME_INLINED;
        if (inlined && i + 1 < reader->frames.count && frame[1].address == frame->address) {
            place->binary = frame[1].place.binary;
        } else if (inlined) {
            /* perf also says so of a function whose symbol has another name, and leaves out its binary. */
            place->flags = 0;
        }
        lc_frame_id id = lc_import_frame(profile, *place);
        /* With no binary to go by, a path that is not from the root is that of a distribution's build. */
        if (inlined && !place->binary.length && place->file.length && *place->file.text != '/')
            lc_profile_add_library_root(profile, lc_profile_text(profile, profile->frames.items[id].file));
        stack = lc_profile_add_stack(profile, stack, id);
    }
    return stack;
}

static lc_context_id context_of_sample(perf_reader *reader) {
    const lc_perf_heading *sample = &reader->sample;
    lc_profile *profile = reader->profile;
    if (!sample->tid && !sample->command.length) return 0;
    uint32_t *context = lc_map_at(&reader->contexts, lc_pair(sample->pid, sample->tid));
    if (!*context) *context = lc_import_thread(profile, sample->pid, sample->tid, lc_text_of(""));
    /* The name changes at exec. */
    lc_thread *thread = &profile->threads.items[profile->contexts.items[*context].thread];
    thread->name = lc_import_text(profile, sample->command);
    lc_process *process = &profile->processes.items[thread->process];
    if (sample->pid == sample->tid || !process->name) process->name = thread->name;
    return *context;
}

static void finish_sample(perf_reader *reader) {
    if (!reader->in_sample) return;
    reader->in_sample = false;
    lc_profile *profile = reader->profile;
    const lc_perf_heading *from = &reader->sample;
    if (from->timed && !reader->timed) reader->start = from->time;
    reader->timed |= from->timed;
    lc_sample sample = {.time = LC_MAX(from->time - reader->start, 0), .stack = stack_of_sample(reader), .count = 1};
    sample.context = context_of_sample(reader);
    profile->info.duration = LC_MAX(profile->info.duration, sample.time);
    lc_perf_metrics_add(&reader->events, from->event, sample, from->period);
}

static void start_sample(perf_reader *reader, const lc_perf_heading *sample) {
    finish_sample(reader);
    reader->frames.count = 0;
    reader->any_heading |= !has_only_frame(sample);
    lc_text rest = lc_trim(sample->rest), event = sample->event;
    uint64_t lost;
    if (lc_take_prefix(&rest, "PERF_RECORD_LOST lost ") && lc_parse_digits(rest, 10, &lost)) {
        reader->profile->info.lost += lost;
        return;
    }
    if (lc_take_prefix(&rest, "PERF_RECORD_") || lc_take_prefix(&event, "PERF_RECORD_")) return;
    reader->in_sample = true;
    reader->sample = *sample;
    lc_perf_frame frame;
    reader->frame_is_heading = lc_parse_perf_heading_frame(sample, &frame);
    if (reader->frame_is_heading) LC_PUSH(reader->frames, frame);
}

static bool add_frame(perf_reader *reader, const lc_perf_frame *frame, lc_error *error) {
    /* With no field but the frames, blank lines part the samples. */
    if (!reader->any_heading && (!reader->in_sample || reader->lines.number > reader->previous_line + 1))
        start_sample(reader, &(lc_perf_heading){.rest = lc_text_of("")});
    /* What looked like a frame in the heading was a data address or a tracepoint's text. */
    if (reader->frame_is_heading) reader->frames.count = 0;
    reader->frame_is_heading = false;
    reader->has_graphs = true;
    if (reader->frames.count == LC_DEEPEST_IMPORT) return lc_too_deep(&reader->lines, error);
    LC_PUSH(reader->frames, *frame);
    return true;
}

static void read_comment(perf_reader *reader, lc_text line) {
    lc_profile *profile = reader->profile;
    const char *end = lc_take_prefix(&line, "# event : name = ") ? lc_text_find(line, ", ") : NULL;
    if (end) lc_perf_metrics_declare(&reader->events, lc_text_before(line, end));
    if (lc_take_prefix(&line, "# cmdline : ")) profile->info.command = lc_import_text(profile, line);
    if (lc_take_prefix(&line, "# hostname : ")) profile->info.host = lc_import_text(profile, line);
}

static bool read_line(perf_reader *reader, lc_text line, lc_error *error) {
    if (*line.text == '#') {
        read_comment(reader, line);
        return true;
    }
    if (lc_is_perf_detail(line) || lc_take_prefix(&line, "PERF_RECORD_")) return true;
    lc_perf_frame frame;
    if (*line.text != '\t') {
        lc_perf_heading sample = lc_parse_perf_heading(line);
        if (is_heading(reader, line, &sample)) {
            start_sample(reader, &sample);
            return true;
        }
    }
    if (lc_is_space(*line.text) && lc_parse_perf_frame(line, &frame)) return add_frame(reader, &frame, error);
    if (*line.text == ' ' && reader->frames.count)
        lc_add_perf_source_line(&LC_LAST(reader->frames).place, line);
    else
        lc_skip_line(&reader->lines);
    return true;
}

bool lc_read_perf_script(lc_profile *profile, const void *bytes, size_t length, lc_error *error) {
    perf_reader reader = {.profile = profile, .lines = lc_lines_in(bytes, length)};
    bool good = true;
    for (lc_text line; good && lc_next_line(&reader.lines, &line); reader.previous_line = reader.lines.number)
        good = read_line(&reader, line, error);
    finish_sample(&reader);
    lc_perf_metrics_finish(&reader.events, profile);
    lc_report_skipped_lines(profile, &reader.lines, "perf script", "a sample or a frame");
    LC_ARRAY_FREE(reader.frames);
    lc_map_free(&reader.contexts);
    return good && (profile->samples.count || lc_fail(error, "it holds no samples"));
}
