/* A sample is a heading, then a line for each frame from the leaf outwards, each perhaps with its source line below:

       solve 4935/4936 [002] 563.796970:    2000000 cpu-clock:u:
               11cc step+0x30 (/home/me/solve)
         /home/me/solve.c:9

   Without call graphs, the one frame ends the heading. */
#include "format/perf_script.h"

#include "base/map.h"
#include "format/text.h"

enum { MOST_HEADING_WORDS = 16, LINES_TO_RECOGNISE = 8 };
#define LONGEST_SECONDS 4e9

typedef struct {
    lc_text command, event, rest;
    uint32_t pid, tid;
    bool timed;
    int64_t time;
    uint64_t period;
} heading;

typedef struct {
    uint64_t address;
    lc_import_place place;
} frame_line;

typedef struct {
    lc_profile *profile;
    lc_line_reader lines;
    bool in_sample, timed;
    heading sample;
    int64_t start;
    LC_ARRAY(frame_line) frames;
    lc_map contexts; /* by pid and tid */
} perf_reader;

/* A thread that has ended is -1. */
static bool take_id(lc_text *text, uint32_t *id) {
    uint64_t value = 0;
    bool taken = lc_take_prefix(text, "-1") || lc_take_digits(text, 10, &value);
    *id = (uint32_t)value;
    return taken;
}

static bool parse_ids(lc_text word, heading *sample) {
    if (!take_id(&word, &sample->pid)) return false;
    sample->tid = sample->pid;
    return !word.length || (lc_take_prefix(&word, "/") && take_id(&word, &sample->tid) && !word.length);
}

static bool parse_time(lc_text word, int64_t *time) {
    uint64_t seconds, fraction;
    if (!lc_take_digits(&word, 10, &seconds) || (double)seconds > LONGEST_SECONDS || !lc_take_prefix(&word, ".") ||
        !lc_drop_suffix(&word, ":") || word.length > 9 || !lc_parse_digits(word, 10, &fraction))
        return false;
    for (size_t digits = word.length; digits < 9; digits++) fraction *= 10;
    *time = (int64_t)(seconds * 1000000000 + fraction);
    return true;
}

static bool is_processor(lc_text word) {
    uint32_t number;
    return lc_take_prefix(&word, "[") && take_id(&word, &number) && lc_text_is(word, "]");
}

/* A command may hold spaces and numbers, so the words before the time or the event are read from their end. */
static bool parse_thread(const lc_text *words, size_t count, heading *sample) {
    if (count && is_processor(words[count - 1])) count--;
    bool has_ids = count && parse_ids(words[count - 1], sample);
    if (has_ids)
        count--;
    else
        sample->pid = sample->tid = 0;
    if (count) sample->command = lc_text_before(words[0], words[count - 1].text + words[count - 1].length);
    return has_ids;
}

static void parse_event(lc_text rest, heading *sample) {
    sample->rest = rest;
    lc_text word = lc_take_word(&rest);
    uint64_t period = 0;
    if (lc_parse_digits(word, 10, &period)) word = lc_take_word(&rest);
    if (word.length && !lc_drop_suffix(&word, ":")) return;
    sample->period = period;
    sample->event = word;
    sample->rest = rest;
}

static bool parse_heading(lc_text line, heading *sample) {
    *sample = (heading){0};
    lc_text words[MOST_HEADING_WORDS], rest = line;
    size_t count = 0, event = 0;
    uint64_t number;
    for (; count < MOST_HEADING_WORDS && (words[count] = lc_take_word(&rest)).length; count++) {
        if (parse_time(words[count], &sample->time)) {
            (void)parse_thread(words, count, sample);
            parse_event(rest, sample);
            return sample->timed = true;
        }
        if (!event && words[count].text[words[count].length - 1] == ':') event = count;
    }
    if (!event) {
        sample->rest = rest;
        return !lc_is_space(*line.text) && count > 1 && parse_thread(words, count, sample);
    }
    heading ignored;
    if (event > 2 && lc_parse_digits(words[event - 1], 10, &number) &&
        (is_processor(words[event - 2]) || parse_ids(words[event - 2], &ignored)))
        event--;
    parse_event(lc_text_from(line, (size_t)(words[event].text - line.text)), sample);
    return parse_thread(words, event, sample);
}

/* The last `(...)`, which may hold brackets itself, as in `(/tmp/a.out (deleted))`. */
static lc_text drop_binary(lc_text *text) {
    size_t depth = 0;
    for (size_t at = text->length; at-- > 0;) {
        depth += text->text[at] == ')';
        if (!depth) break;
        if (text->text[at] != '(' || --depth) continue;
        if (at && text->text[at - 1] != ' ') break;
        lc_text binary = {text->text + at + 1, text->length - at - 2};
        *text = lc_trim((lc_text){text->text, at});
        return binary;
    }
    return lc_text_of("");
}

static bool parse_frame(lc_text line, frame_line *frame) {
    *frame = (frame_line){0};
    if (!lc_parse_digits(lc_take_word(&line), 16, &frame->address)) return false;
    lc_import_place *place = &frame->place;
    lc_text name = lc_trim(line), binary = drop_binary(&name), path = binary;
    const char *plus = memrchr(name.text, '+', name.length);
    lc_text offset = plus ? lc_text_after(name, plus) : lc_text_of("");
    if (lc_take_prefix(&offset, "0x")) {
        /* Nothing follows an offset but the binary, so the line was cut. */
        if (memchr(offset.text, '(', offset.length)) return false;
        name = lc_text_before(name, plus);
    }
    place->name = name.length ? name : lc_text_of("[unknown]");
    if (lc_text_is(binary, "inlined"))
        place->flags = LC_FRAME_INLINED;
    else if (lc_drop_suffix(&path, ".map"))
        place->module = lc_text_of("[jit]");
    else if (!lc_text_is(binary, "[unknown]"))
        place->binary = binary;
    return true;
}

/* Where there is no line, perf writes `??:0` or `binary[address]`. */
static void add_source_line(lc_import_place *place, lc_text text) {
    if (lc_drop_suffix(&text, " (inlined)")) place->flags = LC_FRAME_INLINED;
    const char *remark = lc_text_find(text, " (discriminator");
    if (remark) text = lc_text_before(text, remark);
    uint32_t line;
    if (!lc_drop_line_number(&text, &line) || !text.length || lc_text_is(text, "??")) return;
    place->file = text;
    place->line = line;
}

bool lc_perf_script_recognises(const void *bytes, size_t length) {
    lc_line_reader lines = lc_lines_in(bytes, LC_MIN(length, LC_TEXT_TO_RECOGNISE));
    bool after_heading = false;
    size_t tried = 0;
    for (lc_text line; tried < LINES_TO_RECOGNISE && lc_next_line(&lines, &line);) {
        if (*line.text == '#') continue;
        tried++;
        frame_line frame;
        heading sample;
        bool is_frame = lc_is_space(*line.text) && parse_frame(line, &frame);
        if (after_heading && is_frame && (*line.text == '\t' || frame.place.binary.length)) return true;
        after_heading = parse_heading(line, &sample);
        if (after_heading && sample.timed && sample.event.length) return true;
        if (after_heading && parse_frame(sample.rest, &frame) && frame.place.binary.length) return true;
    }
    return false;
}

static lc_stack_id stack_of_sample(perf_reader *reader) {
    lc_profile *profile = reader->profile;
    lc_stack_id stack = 0;
    for (size_t i = reader->frames.count; i-- > 0;) {
        frame_line *frame = &reader->frames.items[i];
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
    const heading *sample = &reader->sample;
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

static bool finish_sample(perf_reader *reader, lc_error *error) {
    if (!reader->in_sample) return true;
    reader->in_sample = false;
    lc_profile *profile = reader->profile;
    const heading *from = &reader->sample;
    const char *event = from->event.length ? lc_profile_text(profile, lc_import_text(profile, from->event)) : "samples";
    lc_weight weights[] = {{.value = 1}, {.value = (double)from->period}};
    if (!lc_import_metric(profile, event, "samples", &weights[0].metric, error))
        return lc_fail(error, "line %zu: %s", reader->lines.number, error->message);
    size_t count = 1;
    /* A tracepoint's period is 1, and says nothing more. */
    if (from->period > 1) {
        char *name = lc_format("%s-period", event);
        count += lc_profile_add_metric(profile, name, strstr(event, "-clock") ? "ns" : "count", &weights[1].metric);
        free(name);
    }
    if (from->timed && !reader->timed) reader->start = from->time;
    reader->timed |= from->timed;
    lc_sample sample = {.time = LC_MAX(from->time - reader->start, 0), .stack = stack_of_sample(reader), .count = 1};
    sample.context = context_of_sample(reader);
    profile->info.duration = LC_MAX(profile->info.duration, sample.time);
    lc_samples_add(&profile->samples, sample, weights, count);
    return true;
}

static void start_sample(perf_reader *reader, const heading *sample) {
    reader->frames.count = 0;
    lc_text rest = lc_trim(sample->rest), event = sample->event;
    uint64_t lost;
    if (lc_take_prefix(&rest, "PERF_RECORD_LOST lost ") && lc_parse_digits(rest, 10, &lost)) {
        reader->profile->info.lost += lost;
        return;
    }
    if (lc_take_prefix(&rest, "PERF_RECORD_") || lc_take_prefix(&event, "PERF_RECORD_")) return;
    reader->in_sample = true;
    reader->sample = *sample;
    frame_line frame;
    if (parse_frame(rest, &frame)) LC_PUSH(reader->frames, frame);
}

static void read_comment(lc_profile *profile, lc_text line) {
    if (lc_take_prefix(&line, "# cmdline : ")) profile->info.command = lc_import_text(profile, line);
    if (lc_take_prefix(&line, "# hostname : ")) profile->info.host = lc_import_text(profile, line);
}

static bool read_line(perf_reader *reader, lc_text line, lc_error *error) {
    heading sample;
    frame_line frame;
    bool indented = reader->in_sample && lc_is_space(*line.text);
    if (*line.text == '#') {
        read_comment(reader->profile, line);
    } else if (*line.text != '\t' && parse_heading(line, &sample)) {
        if (!finish_sample(reader, error)) return false;
        start_sample(reader, &sample);
    } else if (indented && parse_frame(line, &frame)) {
        /* What looked like a frame in the heading was a data address or a tracepoint's text. */
        if (reader->frames.count == 1 && reader->sample.rest.length) reader->frames.count = 0;
        reader->sample.rest.length = 0;
        if (reader->frames.count == LC_DEEPEST_IMPORT) return lc_too_deep(&reader->lines, error);
        LC_PUSH(reader->frames, frame);
    } else if (indented && *line.text == ' ' && reader->frames.count) {
        add_source_line(&LC_LAST(reader->frames).place, lc_trim(line));
    } else if (!lc_take_prefix(&line, "PERF_RECORD_")) {
        lc_skip_line(&reader->lines);
    }
    return true;
}

bool lc_read_perf_script(lc_profile *profile, const void *bytes, size_t length, lc_error *error) {
    perf_reader reader = {.profile = profile, .lines = lc_lines_in(bytes, length)};
    bool good = true;
    for (lc_text line; good && lc_next_line(&reader.lines, &line);) good = read_line(&reader, line, error);
    good = good && finish_sample(&reader, error);
    lc_report_skipped_lines(profile, &reader.lines, "perf script", "a sample or a frame");
    LC_ARRAY_FREE(reader.frames);
    lc_map_free(&reader.contexts);
    return good && (profile->samples.count || lc_fail(error, "it holds no samples"));
}
