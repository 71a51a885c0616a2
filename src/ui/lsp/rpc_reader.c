#include "ui/lsp/rpc_reader.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "view/wording/utf8.h"

enum { LONGEST_HEADER = 256, UNIT_ESCAPE = 6 };
enum { FIRST_HALF = 0xd800, SECOND_HALF = 0xdc00, PAST_HALVES = 0xe000 };

void lc_rpc_reader_add(lc_rpc_reader *reader, const char *bytes, size_t length) {
    if (reader->taken)
        memmove(reader->bytes.items, reader->bytes.items + reader->taken, reader->bytes.count - reader->taken);
    reader->bytes.count -= reader->taken;
    reader->taken = 0;
    lc_buffer_add(&reader->bytes, bytes, length);
}

/* The name need not start the line: what is left of a message with a wrong length may stand before it. */
static void read_header(lc_rpc_reader *reader, const char *line, const char *end) {
    static const char name[] = "content-length:";
    if (end > line && end[-1] == '\r') end--;
    reader->in_body = line == end && reader->has_length;
    for (const char *at = end - LC_MIN(end - line, LONGEST_HEADER - 1); end - at >= (ptrdiff_t)sizeof name; at++) {
        if (strncasecmp(at, name, sizeof name - 1) != 0) continue;
        const char *digits = at + sizeof name - 1 + strspn(at + sizeof name - 1, " \t");
        reader->has_length = isdigit((unsigned char)*digits);
        if (reader->has_length) reader->length = strtoull(digits, NULL, 10);
    }
}

static void read_headers(lc_rpc_reader *reader) {
    while (!reader->in_body) {
        size_t left = reader->bytes.count - reader->taken;
        const char *line = lc_buffer_text(&reader->bytes) + reader->taken, *end = memchr(line, '\n', left);
        if (!end) {
            reader->taken += left - LC_MIN(left, (size_t)LONGEST_HEADER);
            return;
        }
        read_header(reader, line, end);
        reader->taken += (size_t)(end - line) + 1;
    }
}

void lc_replace_bad_bytes(char *text, size_t length) {
    for (const char *at = text; at < text + length;) {
        const char *start = at;
        if ((unsigned char)*at < 0x80)
            at++;
        else if (lc_utf8_next(&at) == LC_BAD_CHARACTER && at == start + 1)
            text[start - text] = '?';
    }
}

/* The UTF-16 unit that an escape such as \u00e9 stands for, or -1. */
static long escaped_unit(const char *at) {
    if (at[0] != '\\' || at[1] != 'u') return -1;
    for (int i = 2; i < UNIT_ESCAPE; i++)
        if (!isxdigit((unsigned char)at[i])) return -1;
    return strtol((char[]){at[2], at[3], at[4], at[5], '\0'}, NULL, 16);
}

/* yajl's texts end at a null character, and half a surrogate pair makes it swallow what follows. */
static void replace_bad_escapes(char *text) {
    static const char question_mark[UNIT_ESCAPE] = {'\\', 'u', '0', '0', '3', 'f'};
    for (char *at = text; (at = strchr(at, '\\')) && at[1]; at += 2) {
        long unit = escaped_unit(at);
        if (unit >= FIRST_HALF && unit < SECOND_HALF) {
            long next = escaped_unit(at + UNIT_ESCAPE);
            if (next >= SECOND_HALF && next < PAST_HALVES) {
                at += UNIT_ESCAPE;
                continue;
            }
        }
        if (unit == 0 || (unit >= FIRST_HALF && unit < PAST_HALVES)) memcpy(at, question_mark, UNIT_ESCAPE);
    }
}

/* yajl frees a tree by recursion. */
static bool is_shallow(const char *text) {
    int depth = 0;
    bool quoted = false;
    for (const char *at = text; *at && depth <= LC_DEEPEST_MESSAGE; at++) {
        if (*at == '\\' && at[1])
            at++;
        else if (*at == '"')
            quoted = !quoted;
        else if (!quoted)
            depth += (*at == '[' || *at == '{') - (*at == ']' || *at == '}');
    }
    return depth <= LC_DEEPEST_MESSAGE;
}

static yajl_val parse(const char *bytes, size_t length, lc_error *error) {
    lc_buffer copy = {0};
    lc_buffer_add(&copy, bytes, length);
    char *text = lc_buffer_text(&copy);
    lc_replace_bad_bytes(text, length);
    replace_bad_escapes(text);
    bool shallow = is_shallow(text);
    yajl_val message = shallow ? yajl_tree_parse(text, NULL, 0) : NULL;
    if (!shallow) lc_error_set(error, "a message is nested more than %d deep", LC_DEEPEST_MESSAGE);
    if (shallow && !message) lc_error_set(error, "a message is not valid JSON");
    LC_ARRAY_FREE(copy);
    return message;
}

lc_rpc_reader_result lc_rpc_reader_take(lc_rpc_reader *reader, yajl_val *message, lc_error *error) {
    read_headers(reader);
    bool too_large = reader->length > LC_LARGEST_MESSAGE;
    if (!reader->in_body || (!too_large && reader->bytes.count - reader->taken < reader->length))
        return LC_RPC_READ_EMPTY;
    reader->in_body = reader->has_length = false;
    if (too_large) {
        lc_error_set(error, "a message is larger than %d MiB", LC_LARGEST_MESSAGE >> 20);
        return LC_RPC_READ_FAULT;
    }
    const char *body = reader->bytes.items + reader->taken;
    *message = parse(body, reader->length, error);
    /* A length that was too large has taken in the next header, so what failed is searched for one. */
    if (*message) reader->taken += reader->length;
    return *message ? LC_RPC_READ_MESSAGE : LC_RPC_READ_FAULT;
}

yajl_val lc_member(yajl_val object, const char *path) {
    while (*path) {
        if (!YAJL_IS_OBJECT(object)) return NULL;
        size_t length = strcspn(path, "."), i = 0;
        const char **keys = object->u.object.keys;
        while (i < object->u.object.len && (strncmp(keys[i], path, length) != 0 || keys[i][length])) i++;
        object = i < object->u.object.len ? object->u.object.values[i] : NULL;
        path += length + (path[length] == '.');
    }
    return object;
}

const char *lc_text_member(yajl_val object, const char *path) {
    yajl_val value = lc_member(object, path);
    return YAJL_GET_STRING(value);
}

bool lc_read_index(yajl_val value, size_t *index) {
    if (!YAJL_IS_INTEGER(value) || YAJL_GET_INTEGER(value) < 0) return false;
    *index = (size_t)YAJL_GET_INTEGER(value);
    return true;
}

yajl_val lc_item(yajl_val array, size_t index) {
    return YAJL_IS_ARRAY(array) && index < array->u.array.len ? array->u.array.values[index] : NULL;
}
