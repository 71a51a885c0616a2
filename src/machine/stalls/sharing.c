#include "machine/stalls/sharing.h"

#include "base/hash.h"

enum { LINES = 64, FEWEST_TURNS = 6, SAME_TIME = 50 * 1000 * 1000 };
/* A line's bytes may get new owners now and then, as when tasks move between threads. */
enum { TURNS_FOR_A_NEW_OWNER = 8 };

typedef struct lc_written_line {
    uint64_t number;
    int64_t written_at;
    uint32_t last_thread;
    uint32_t turns;      /* from one thread to another */
    uint32_t new_owners; /* of a byte */
    uint32_t owners[LC_CACHE_LINE];
} written_line;

bool lc_note_write(lc_written_lines *written, uint64_t address, uint32_t thread, int64_t time) {
    if (!written->first_thread) written->first_thread = thread;
    if (!written->lines && thread == written->first_thread) return false;
    if (!written->lines) written->lines = lc_alloc(LINES, sizeof *written->lines);
    uint64_t number = address / LC_CACHE_LINE;
    written_line *line = &written->lines[lc_hash_word(number) % LINES];
    bool is_recent = time - line->written_at < SAME_TIME;
    if (line->number != number && is_recent && line->turns) return false;
    if (line->number != number) *line = (written_line){.number = number, .last_thread = thread};
    uint32_t *owner = &line->owners[address % LC_CACHE_LINE];
    line->turns += is_recent && line->last_thread != thread;
    line->new_owners += is_recent && *owner && *owner != thread;
    *owner = line->last_thread = thread;
    line->written_at = time;
    return line->turns >= FEWEST_TURNS && line->new_owners * TURNS_FOR_A_NEW_OWNER < line->turns;
}
