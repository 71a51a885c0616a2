#include "symbol/jit/jitdump.h"

#include <string.h>

#define MAGIC 0x4A695444U
/* V8 puts this in the header's padding. It adds the size of the ELF header that `perf inject` writes to the address of
   each line. */
#define V8_PADDING 0xDEADBEEFU
enum { V8_LINE_BIAS = 0x40 };

enum { CODE_LOAD, CODE_MOVE, CODE_DEBUG_INFO, CODE_CLOSE };

typedef struct {
    uint32_t magic, version, total_size, machine, padding, pid;
    uint64_t timestamp, flags;
} file_header;

typedef struct {
    uint32_t id, total_size;
    int64_t timestamp;
} record_header;

/* These two take from the front of `rest`, and fail if it does not hold all of the thing. */
static bool take(lc_text *rest, void *fields, size_t size) {
    if (rest->length < size) return false;
    memcpy(fields, rest->text, size);
    *rest = (lc_text){rest->text + size, rest->length - size};
    return true;
}

static bool take_text(lc_text *rest, lc_text *text) {
    *text = (lc_text){rest->text, strnlen(rest->text, rest->length)};
    if (text->length == rest->length) return false;
    *rest = (lc_text){rest->text + text->length + 1, rest->length - text->length - 1};
    return true;
}

static void read_load(lc_jitdump *dump, lc_piece_table *table, lc_text rest) {
    struct {
        uint32_t pid, tid;
        uint64_t vma, address, size, index;
    } load;
    lc_text name;
    if (!take(&rest, &load, sizeof load) || !take_text(&rest, &name)) return;
    lc_piece_lines lines = {0};
    if (dump->lines_start == load.address) {
        lines = dump->lines;
        dump->lines = (lc_piece_lines){0};
    }
    lc_pieces_add(table, load.address, load.size, name, lines, rest.length >= load.size ? rest.text : NULL);
}

static void read_move(lc_piece_table *table, lc_text rest) {
    struct {
        uint32_t pid, tid;
        uint64_t vma, from, to, size, index;
    } move;
    if (take(&rest, &move, sizeof move)) lc_pieces_move(table, move.from, move.to);
}

static void read_lines(lc_jitdump *dump, lc_piece_table *table, lc_text rest) {
    struct {
        uint64_t address, count;
    } head;
    struct {
        uint64_t address;
        uint32_t line, column;
    } entry;
    dump->lines.count = 0;
    if (!take(&rest, &head, sizeof head)) return;
    dump->lines_start = head.address;
    const char *file = "";
    for (lc_text name; head.count && take(&rest, &entry, sizeof entry) && take_text(&rest, &name); head.count--) {
        /* As in perf's own reader, this name repeats the one before. */
        if (strcmp(name.text, "\xff") != 0)
            file = lc_strings_get(&table->files, lc_intern(&table->files, name.text)).text;
        LC_PUSH(dump->lines, (lc_piece_line){entry.address - dump->line_bias - head.address, file, entry.line});
    }
}

static size_t read_header(lc_jitdump *dump, lc_text rest) {
    file_header header;
    size_t length = rest.length;
    if (!take(&rest, &header, sizeof header)) return 0;
    dump->finished = header.magic != MAGIC || header.total_size < sizeof header;
    dump->line_bias = header.padding == V8_PADDING ? V8_LINE_BIAS : 0;
    dump->started = !dump->finished && header.total_size <= length;
    return dump->started ? header.total_size : 0;
}

size_t lc_jitdump_read(lc_jitdump *dump, lc_piece_table *table, const char *bytes, size_t length, int64_t time) {
    size_t done = dump->started ? 0 : read_header(dump, (lc_text){bytes, length});
    dump->ahead = false;
    record_header header;
    while (dump->started && !dump->finished) {
        lc_text rest = {bytes + done, length - done};
        if (!take(&rest, &header, sizeof header)) break;
        dump->finished = header.total_size < sizeof header;
        dump->ahead = header.timestamp > time && header.timestamp <= dump->latest;
        if (dump->finished || dump->ahead || header.total_size > length - done) break;
        rest.length = header.total_size - sizeof header;
        if (header.id == CODE_LOAD) read_load(dump, table, rest);
        if (header.id == CODE_MOVE) read_move(table, rest);
        if (header.id == CODE_DEBUG_INFO) read_lines(dump, table, rest);
        dump->finished = header.id == CODE_CLOSE;
        done += header.total_size;
    }
    return done;
}

void lc_jitdump_free(lc_jitdump *dump) {
    LC_ARRAY_FREE(dump->lines);
    *dump = (lc_jitdump){0};
}
