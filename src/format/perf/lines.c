#include "format/perf/lines.h"

enum { MOST_HEADING_WORDS = 24 };
/* Numbers are aligned to the right of columns this wide. A thread's id has a narrower one. */
enum { PERIOD_WIDTH = 10, ADDRESS_WIDTH = 17 };
#define LONGEST_SECONDS 4e9

/* How the fields start that may follow a frame. */
static const char *const details[] = {" ABI:", " ilen: ", " insn: ", " IPC: ", " 0x"};

typedef struct {
    lc_text text;
    size_t width; /* with the blanks before it */
} column;

static column take_column(lc_text *line) {
    size_t before = line->length;
    lc_text word = lc_take_word(line);
    return (column){word, before - line->length};
}

static bool is_address(column word) {
    uint64_t address;
    return word.width >= ADDRESS_WIDTH && lc_parse_digits(word.text, 16, &address) &&
           (*word.text.text != '0' || word.text.length == 1);
}

/* A thread that has ended is -1. */
static bool take_id(lc_text *text, uint32_t *id) {
    uint64_t value = 0;
    bool taken = lc_take_prefix(text, "-1") || lc_take_digits(text, 10, &value);
    *id = (uint32_t)value;
    return taken;
}

static bool parse_ids(lc_text word, lc_perf_heading *sample) {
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

/* The field `misc`: letters for the processor's mode, such as U or K. */
static bool is_mode(lc_text word) {
    for (size_t i = 0; i < word.length; i++)
        if (!strchr("KUHGgMESp", word.text[i])) return false;
    return word.length <= 3;
}

/* The field `tod` is two words, and the second is the time of day. */
static bool is_time_of_day(lc_text word) {
    return word.length >= strlen("00:00:00") && lc_is_digit(*word.text) && word.text[2] == ':' && word.text[5] == ':';
}

/* A command may hold spaces and numbers, so the words before the time, the period or the event are read from their
   end. */
static void parse_thread(const column *words, size_t count, lc_perf_heading *sample) {
    if (count > 1 && is_time_of_day(words[count - 1].text)) count -= 2;
    if (count > 1 && is_mode(words[count - 1].text) &&
        (is_processor(words[count - 2].text) || parse_ids(words[count - 2].text, sample)))
        count--;
    if (count && is_processor(words[count - 1].text)) count--;
    sample->has_ids = count && parse_ids(words[count - 1].text, sample);
    if (sample->has_ids)
        count--;
    else
        sample->pid = sample->tid = 0;
    if (count)
        sample->command = lc_text_before(words[0].text, words[count - 1].text.text + words[count - 1].text.length);
}

/* Reads what follows the time. */
static void parse_event(lc_text rest, lc_perf_heading *sample) {
    sample->rest = rest;
    column word = take_column(&rest);
    if (!is_address(word) && lc_parse_digits(word.text, 10, &sample->period)) {
        sample->rest = rest;
        word = take_column(&rest);
    }
    if (!lc_drop_suffix(&word.text, ":")) return;
    sample->event = word.text;
    sample->rest = rest;
}

/* Where there is no time, the last number may be the period or the thread. */
static bool ends_in_period(const column *words, size_t count, uint64_t *period) {
    if (!count) return false;
    lc_text before = count > 1 ? words[count - 2].text : lc_text_of("");
    bool follows_thread =
        is_processor(before) || (before.length && lc_is_digit(*before.text) && memchr(before.text, '/', before.length));
    return (follows_thread || words[count - 1].width >= PERIOD_WIDTH) &&
           lc_parse_digits(words[count - 1].text, 10, period);
}

/* The text from the last address that a symbol follows. A data address, with a symbol of its own, comes earlier. */
static lc_text from_last_address(lc_text rest) {
    lc_text found = {rest.text, 0};
    while (rest.length) {
        lc_text from = rest;
        if (!is_address(take_column(&rest))) continue;
        lc_text symbol = lc_trim(rest);
        if (!found.length || (symbol.length && !lc_is_digit(*symbol.text))) found = from;
    }
    return found;
}

lc_perf_heading lc_parse_perf_heading(lc_text line) {
    lc_perf_heading sample = {.rest = {line.text, 0}};
    column words[MOST_HEADING_WORDS];
    size_t count = 0, end = SIZE_MAX; /* of the words that tell the thread and the period */
    for (lc_text rest = line; count < MOST_HEADING_WORDS && rest.length && !sample.timed; count++) {
        lc_text from = rest;
        column word = words[count] = take_column(&rest);
        sample.timed = parse_time(word.text, &sample.time);
        if (sample.timed || (end == SIZE_MAX && (is_address(word) || lc_drop_suffix(&word.text, ":")))) {
            end = count;
            sample.event.length = 0;
            parse_event(sample.timed ? rest : from, &sample);
        }
    }
    end = LC_MIN(end, count);
    if (!sample.timed && ends_in_period(words, end, &sample.period)) end--;
    parse_thread(words, end, &sample);
    sample.has_address = from_last_address(sample.rest).length > 0;
    return sample;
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

bool lc_parse_perf_frame(lc_text line, lc_perf_frame *frame) {
    *frame = (lc_perf_frame){0};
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

bool lc_parse_perf_heading_frame(const lc_perf_heading *heading, lc_perf_frame *frame) {
    lc_text text = heading->has_address ? from_last_address(heading->rest) : heading->rest;
    for (size_t i = 0; i < LC_COUNT_OF(details); i++) {
        const char *detail = lc_text_find(text, details[i]);
        if (detail) text = lc_text_before(text, detail);
    }
    /* Physical addresses and page sizes follow the binary too. */
    const char *close = memrchr(text.text, ')', text.length);
    if (close && (lc_text_find(text, " (/") || lc_text_find(text, " (["))) text = lc_text_before(text, close + 1);
    return lc_parse_perf_frame(text, frame);
}

void lc_add_perf_source_line(lc_import_place *place, lc_text line) {
    lc_text text = lc_trim(line);
    if (lc_drop_suffix(&text, " (inlined)")) place->flags = LC_FRAME_INLINED;
    const char *remark = lc_text_find(text, " (discriminator");
    if (remark) text = lc_text_before(text, remark);
    uint32_t number;
    if (!lc_drop_line_number(&text, &number) || !text.length || lc_text_is(text, "??")) return;
    place->file = text;
    place->line = number;
}

bool lc_is_perf_detail(lc_text line) {
    for (size_t i = 0; i < LC_COUNT_OF(details); i++)
        if (lc_take_prefix(&line, details[i])) return true;
    return lc_take_prefix(&line, "|");
}
