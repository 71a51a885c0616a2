#include "ui/lsp/document.h"

#include <string.h>

#include "query/diff/line_match.h"
#include "ui/lsp/rpc_reader.h"
#include "view/wording/utf8.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* Unlike lc_split_lines, this keeps every column, and ends a line at a lone CR too, as the protocol does. */
static void split(lc_buffer *text, lc_lines *lines) {
    lines->count = 0;
    for (const char *at = lc_buffer_text(text), *end = at + text->count;; at++) {
        const char *start = at;
        at += strcspn(at, "\r\n");
        while (at < end && !*at) at += 1 + strcspn(at + 1, "\r\n");
        LC_PUSH(*lines, (lc_text){start, (size_t)(at - start)});
        if (at == end) return;
        at += at[0] == '\r' && at[1] == '\n';
    }
}

static void forget_places(lc_document *document) {
    free(document->numbers);
    document->numbers = NULL;
}

static void replace(lc_document *document, size_t from, size_t to, lc_text text) {
    lc_buffer changed = {0};
    const char *old = lc_buffer_text(&document->text);
    LC_RESERVE(changed, document->text.count - (to - from) + text.length + 1);
    lc_buffer_add(&changed, old, from);
    lc_buffer_add(&changed, text.text, text.length);
    lc_buffer_add(&changed, old + to, document->text.count - to);
    LC_ARRAY_FREE(document->text);
    document->text = changed;
    split(&document->text, &document->lines);
    forget_places(document);
}

void lc_document_set_text(lc_document *document, lc_text text) {
    replace(document, 0, document->text.count, text);
}

/* Steps over one character, and returns its length in UTF-16. */
static size_t step(const char **at) {
    if ((unsigned char)**at >= 0x80) return lc_utf8_next(at) > 0xffff ? 2 : 1;
    ++*at;
    return 1;
}

/* A position past the end of its line, or of the text, is that end. */
static bool read_offset(const lc_document *document, yajl_val position, size_t *offset) {
    size_t line, column;
    if (!lc_read_index(lc_member(position, "line"), &line) || !lc_read_index(lc_member(position, "character"), &column))
        return false;
    *offset = document->text.count;
    if (line >= document->lines.count) return true;
    const char *at = document->lines.items[line].text, *end = at + document->lines.items[line].length;
    for (size_t passed = 0; passed < column && at < end;) passed += step(&at);
    *offset = (size_t)(at - document->text.items);
    return true;
}

bool lc_document_change(lc_document *document, yajl_val change) {
    const char *text = lc_text_member(change, "text");
    yajl_val range = lc_member(change, "range");
    size_t from = 0, to = document->text.count;
    if (!text) return false;
    if (range && !YAJL_IS_NULL(range) &&
        !(read_offset(document, lc_member(range, "start"), &from) &&
          read_offset(document, lc_member(range, "end"), &to) && from <= to))
        return false;
    replace(document, from, to, lc_text_of(text));
    return true;
}

void lc_document_set_profiled(lc_document *document, lc_string file, lc_text text, bool is_doubtful) {
    document->file = file;
    document->is_doubtful = is_doubtful;
    document->profiled.count = 0;
    lc_buffer_add(&document->profiled, text.text, text.length);
    /* As the editor's text was on its way here. */
    lc_replace_bad_bytes(lc_buffer_text(&document->profiled), text.length);
    split(&document->profiled, &document->profiled_lines);
    forget_places(document);
}

/* Editors differ in whether they keep a byte order mark. */
static lc_text bare(lc_text line) {
    size_t mark = lc_starts_with(line.text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
    return (lc_text){line.text + mark, line.length - mark};
}

static void match(lc_document *document) {
    lc_text *old = document->profiled_lines.items, *new = document->lines.items, old_first = *old, new_first = *new;
    *old = bare(*old);
    *new = bare(*new);
    document->numbers = lc_match_lines(&document->profiled_lines, &document->lines);
    *old = old_first;
    *new = new_first;
}

/* An editor decodes a byte of Latin-1 that the profiled text has as `?`. */
static bool differ_beyond_spaces(lc_text then, lc_text now) {
    if (then.length == now.length && memcmp(then.text, now.text, now.length) == 0) return false;
    const char *old_end = then.text + then.length, *new_end = now.text + now.length;
    for (const char *old = then.text, *new = now.text;; old++) {
        old += strspn(old, " \t");
        new += strspn(new, " \t");
        if (old == old_end || new == new_end) return old != old_end || new != new_end;
        if (*old == '?' && (unsigned char)*new >= 0x80)
            step(&new);
        else if (*old == *new)
            new += 1;
        else
            return true;
    }
}

bool lc_document_find(lc_document *document, uint32_t profiled_number, lc_line_position *position) {
    if (!document->file || !profiled_number || profiled_number > document->profiled_lines.count) return false;
    if (!document->numbers) match(document);
    uint32_t number = document->numbers[profiled_number];
    if (!number) return false;
    lc_text now = document->lines.items[number - 1], then = document->profiled_lines.items[profiled_number - 1];
    *position = (lc_line_position){
        .line = number - 1, .start = strspn(now.text, " \t"), .is_edited = differ_beyond_spaces(bare(then), bare(now))};
    position->is_stale = position->is_edited || document->is_doubtful;
    for (const char *at = now.text; at < now.text + now.length;) position->end += step(&at);
    return true;
}

double lc_document_likeness(lc_document *document) {
    size_t all = 0, kept = 0;
    if (!document->numbers) match(document);
    for (size_t i = 0; i < document->profiled_lines.count; i++) {
        lc_text then = bare(document->profiled_lines.items[i]);
        size_t letters = then.length - strspn(then.text, " \t");
        uint32_t number = document->numbers[i + 1];
        all += letters;
        if (number && !differ_beyond_spaces(then, bare(document->lines.items[number - 1]))) kept += letters;
    }
    return all ? (double)kept / (double)all : 0;
}

void lc_document_free(lc_document *document) {
    free(document->uri);
    free(document->numbers);
    LC_ARRAY_FREE(document->text);
    LC_ARRAY_FREE(document->lines);
    LC_ARRAY_FREE(document->profiled);
    LC_ARRAY_FREE(document->profiled_lines);
}
