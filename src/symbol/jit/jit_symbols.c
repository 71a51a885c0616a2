#include "symbol/jit/jit_symbols.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/map.h"
#include "os/clock.h"
#include "os/process_memory.h"
#include "symbol/jit/files.h"
#include "symbol/jit/jitdump.h"
#include "symbol/jit/label.h"
#include "symbol/jit/perf_map.h"

#define SEARCH_EVERY (500 * LC_MILLISECOND)
/* A perf map has no times, so nothing says when it has caught up. */
#define LONGEST_LAG (2 * LC_SECOND)

enum { READ_BYTES = 1 << 18, LARGEST_RECORD = 64 << 20, UNNAMED_FOR_A_HINT = 10 };

typedef struct {
    int fd; /* -1 until it is found */
    off_t offset;
    lc_buffer unread; /* from `used` on: what has been read from the file, and not yet applied */
    size_t used;
    lc_piece_table pieces;
} growing_file;

struct lc_jit_symbols {
    lc_profile *profile;
    lc_jit_owner owner;
    lc_maps maps;
    growing_file map, dump;
    lc_jitdump records;
    int64_t time, searched_at, looked_at;
    uint32_t unnamed;
    lc_map frame_at; /* by address, for as long as the pieces stay as they are */
    lc_frame_id located;
};

lc_jit_symbols *lc_jit_symbols_open(lc_profile *profile, pid_t pid, int64_t seen_at) {
    lc_jit_symbols *generated = lc_alloc(1, sizeof *generated);
    generated->profile = profile;
    generated->owner = lc_jit_owner_of(pid, seen_at);
    generated->map.fd = generated->dump.fd = -1;
    return generated;
}

static void forget(growing_file *file) {
    lc_pieces_free(&file->pieces);
    LC_ARRAY_FREE(file->unread);
    *file = (growing_file){.fd = file->fd, .pieces = file->pieces};
}

static void close_file(growing_file *file) {
    if (file->fd >= 0) close(file->fd);
    forget(file);
}

void lc_jit_symbols_close(lc_jit_symbols *generated) {
    if (generated->unnamed >= UNNAMED_FOR_A_HINT && generated->map.fd < 0)
        lc_profile_add_note(generated->profile,
                            "Code that was generated at run time shows as [unknown]. Have its runtime write a perf "
                            "map: for Node.js, add --perf-basic-prof.");
    close_file(&generated->map);
    close_file(&generated->dump);
    lc_jitdump_free(&generated->records);
    lc_maps_free(&generated->maps);
    lc_map_free(&generated->frame_at);
    free(generated);
}

static void search(lc_jit_symbols *generated) {
    generated->searched_at = lc_now();
    if (generated->map.fd < 0) generated->map.fd = lc_open_perf_map(&generated->owner, generated->profile);
    /* A JIT opens its files before it generates code, and the mappings of a JIT can be many. */
    if (generated->dump.fd >= 0 || (generated->map.offset && generated->maps.mappings.count)) return;
    lc_maps maps = {0};
    lc_error error;
    if (lc_maps_read(generated->owner.pid, &maps, &error) && maps.mappings.count) {
        lc_maps_free(&generated->maps);
        generated->maps = maps;
    } else {
        lc_maps_free(&maps);
    }
    generated->dump.fd = lc_open_jitdump(&generated->owner, &generated->maps, generated->profile);
}

/* A runtime that starts its file again, as after exec, has made it shorter. */
static bool was_cut(const growing_file *file) {
    struct stat status;
    return file->offset && fstat(file->fd, &status) == 0 && status.st_size < file->offset;
}

static bool read_more(growing_file *file) {
    lc_buffer *unread = &file->unread;
    if (file->fd < 0 || unread->count - file->used > LARGEST_RECORD) return false;
    unread->count -= file->used;
    if (file->used) memmove(unread->items, unread->items + file->used, unread->count);
    file->used = 0;
    LC_RESERVE(*unread, unread->count + READ_BYTES);
    ssize_t got = pread(file->fd, unread->items + unread->count, READ_BYTES, file->offset);
    if (got <= 0) return false;
    unread->count += (size_t)got;
    file->offset += got;
    return true;
}

static void follow_map(growing_file *map) {
    if (was_cut(map)) forget(map);
    while (read_more(map)) map->used = lc_perf_map_read(&map->pieces, map->unread.items, map->unread.count);
}

static void follow_dump(lc_jit_symbols *generated) {
    growing_file *dump = &generated->dump;
    lc_jitdump *records = &generated->records;
    while (!records->finished && (records->ahead || read_more(dump))) {
        if (!records->ahead) records->latest = lc_now();
        dump->used += lc_jitdump_read(records, &dump->pieces, dump->unread.items + dump->used,
                                      dump->unread.count - dump->used, generated->time);
        if (records->ahead) break;
    }
}

void lc_jit_symbols_add(lc_jit_symbols *generated, const lc_wire_method *method) {
    lc_piece_table *table = &generated->dump.pieces;
    lc_string path = lc_intern_bytes(&table->files, method->file, strnlen(method->file, sizeof method->file));
    const char *file = lc_strings_get(&table->files, path).text;
    lc_piece_lines lines = {0};
    for (uint32_t i = 0; i < method->line_count; i++)
        LC_PUSH(lines, (lc_piece_line){i ? method->lines[i - 1].end : 0, file, method->lines[i].line});
    lc_text name = {method->name, strnlen(method->name, sizeof method->name)};
    void *code = lines.count && method->size <= LC_LARGEST_FUNCTION ? lc_alloc(method->size + 1, 1) : NULL;
    bool is_read = code && lc_read_memory(generated->owner.pid, method->start, code, method->size);
    lc_pieces_add(table, method->start, method->size, name, lines, is_read ? code : NULL);
    free(code);
    lc_map_clear(&generated->frame_at);
}

void lc_jit_symbols_refresh(lc_jit_symbols *generated) {
    generated->searched_at = generated->looked_at = 0;
}

/* Samples come in batches, each of which is older than the look at the files that its first sample brings about. */
bool lc_jit_symbols_advance(lc_jit_symbols *generated, int64_t time) {
    uint32_t changes = generated->map.pieces.changes + generated->dump.pieces.changes;
    generated->time = time;
    bool look = time >= generated->looked_at;
    if (look) {
        generated->looked_at = lc_now();
        if (generated->looked_at - generated->searched_at >= SEARCH_EVERY) search(generated);
        follow_map(&generated->map);
        if (was_cut(&generated->dump)) {
            forget(&generated->dump);
            lc_jitdump_free(&generated->records);
        }
    }
    if (look || generated->records.ahead) follow_dump(generated);
    if (changes == generated->map.pieces.changes + generated->dump.pieces.changes) return false;
    lc_map_clear(&generated->frame_at);
    return true;
}

bool lc_jit_symbols_may_come(const lc_jit_symbols *generated, uint64_t address) {
    if (lc_pieces_find(&generated->dump.pieces, address)) return false;
    if (generated->dump.fd >= 0 && !generated->records.ahead && !generated->records.finished) return true;
    return !lc_pieces_find(&generated->map.pieces, address) && generated->looked_at - generated->time < LONGEST_LAG;
}

static lc_frame_id name_address(lc_jit_symbols *generated, uint64_t address) {
    lc_profile *profile = generated->profile;
    const lc_jit_code *piece = lc_pieces_find(&generated->dump.pieces, address);
    if (!piece) piece = lc_pieces_find(&generated->map.pieces, address);
    if (!piece) return 0;
    lc_function function = lc_function_of_label(profile, piece->name);
    lc_frame frame = {.function = lc_profile_add_function(profile, function), function.file, function.line};
    const lc_piece_line *line = lc_piece_line_at(piece, address);
    if (line && line->file[0]) {
        /* Node.js 20 sometimes writes a few stray bytes in place of the script's name. */
        if (!function.file || lc_is_script_address(line->file))
            frame.file = lc_intern_script(profile, lc_text_of(line->file));
        frame.line = line->line;
    }
    return lc_profile_add_frame(profile, frame);
}

lc_inline_stack lc_jit_symbols_locate(lc_jit_symbols *generated, uint64_t address) {
    lc_frame_id *frame = lc_map_at(&generated->frame_at, address);
    if (!*frame) *frame = name_address(generated, address);
    generated->located = *frame;
    const lc_mapping *mapping = *frame ? NULL : lc_maps_find(&generated->maps, address);
    if (mapping && mapping->executable && generated->unnamed < UNNAMED_FOR_A_HINT) generated->unnamed++;
    return (lc_inline_stack){&generated->located, .count = *frame != 0};
}

lc_function_code lc_jit_symbols_code_at(const lc_jit_symbols *generated, uint64_t address) {
    const lc_jit_code *piece = lc_pieces_find(&generated->dump.pieces, address);
    return piece ? (lc_function_code){.graph = piece->graph, .start = piece->start} : (lc_function_code){0};
}
