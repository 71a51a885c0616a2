#include "machine/stalls/sharing.h"

#include "base/hash.h"

enum { LINES = 64, FEWEST_TURNS = 6, SAME_TIME = 50 * 1000 * 1000 };
/* A byte may go back and forth now and then, as when tasks move between threads. */
enum { TURNS_FOR_A_RETURN = 8 };

typedef struct lc_written_line {
    uint64_t number;
    int64_t written_at;
    uint32_t last_thread, last_byte;
    uint32_t turns;   /* from one thread to another, at another byte */
    uint32_t returns; /* how often a byte has gone back to the thread that had it before */
    uint32_t owners[LC_CACHE_LINE], former_owners[LC_CACHE_LINE];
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
    uint32_t byte = address % LC_CACHE_LINE, *owner = &line->owners[byte];
    line->turns += is_recent && line->last_thread != thread && line->last_byte != byte;
    if (*owner != thread) {
        line->returns += is_recent && line->former_owners[byte] == thread;
        line->former_owners[byte] = *owner;
    }
    line->last_byte = byte;
    *owner = line->last_thread = thread;
    line->written_at = time;
    return line->turns >= FEWEST_TURNS && line->returns * TURNS_FOR_A_RETURN < line->turns;
}
