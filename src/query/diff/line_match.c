/* Heckel's method: a line that each text has once is an anchor, and equal neighbours follow it. Unlike a longest common
   subsequence, that follows a function which has moved. What is left between anchors is aligned by likeness. */
#include "query/diff/line_match.h"

#include "base/buffer.h"
#include "base/hash.h"

enum { PAIR_WORDS = 8, MOST_CELLS = 1 << 18 };
#define LEAST_LIKENESS 0.5F

typedef struct {
    lc_string text;             /* without its spaces */
    uint32_t number;            /* in the file */
    uint32_t mate;              /* a row of the other text, or 0 */
    uint64_t pairs[PAIR_WORDS]; /* a bit for each pair of adjacent characters */
} line;

/* The lines that are not blank, between two rows that stand for the start and the end. */
typedef LC_ARRAY(line) text;

typedef struct {
    uint32_t start, count;
} gap;

static text digest(const lc_lines *lines, lc_strings *texts) {
    text rows = {0};
    lc_buffer dense = {0};
    LC_EXTEND(rows, 1);
    for (uint32_t i = 0; i < lines->count; i++) {
        line row = {.number = i + 1};
        dense.count = 0;
        for (size_t at = 0; at < lines->items[i].length; at++) {
            char letter = lines->items[i].text[at];
            if (letter == ' ' || letter == '\t') continue;
            uint64_t hash = lc_hash_word((dense.count ? (uint8_t)LC_LAST(dense) * 256U : 0) + (uint8_t)letter);
            row.pairs[hash / 64 % PAIR_WORDS] |= UINT64_C(1) << hash % 64;
            LC_PUSH(dense, letter);
        }
        if (!dense.count) continue;
        row.text = lc_intern_bytes(texts, dense.items, dense.count);
        LC_PUSH(rows, row);
    }
    LC_PUSH(rows, (line){0});
    LC_ARRAY_FREE(dense);
    return rows;
}

static void pair(text *old, text *new, uint32_t from, uint32_t to) {
    old->items[from].mate = to;
    new->items[to].mate = from;
}

static bool is_free(const text *of, uint32_t row) {
    return of->items[row].text && !of->items[row].mate;
}

static void pair_unique(text *old, text *new, size_t text_count) {
    struct {
        uint32_t in_old, in_new, row;
    } *uses = lc_alloc(text_count, sizeof *uses);
    for (uint32_t i = 0; i < old->count; i++) uses[old->items[i].text].in_old++;
    for (uint32_t i = 0; i < new->count; i++) {
        uses[new->items[i].text].in_new++;
        uses[new->items[i].text].row = i;
    }
    for (uint32_t i = 0; i < old->count; i++) {
        lc_string id = old->items[i].text;
        if (uses[id].in_old == 1 && uses[id].in_new == 1) pair(old, new, i, uses[id].row);
    }
    free(uses);
}

static void pair_if_equal(text *old, text *new, uint32_t from, uint32_t to) {
    if (is_free(old, from) && is_free(new, to) && old->items[from].text == new->items[to].text)
        pair(old, new, from, to);
}

static void pair_neighbours(text *old, text *new) {
    for (uint32_t i = 0; i + 1 < old->count; i++)
        if (!is_free(old, i)) pair_if_equal(old, new, i + 1, old->items[i].mate + 1);
    for (uint32_t i = (uint32_t)old->count - 1; i > 0; i--)
        if (!is_free(old, i)) pair_if_equal(old, new, i - 1, old->items[i].mate - 1);
}

/* Dice's coefficient, or 0 where the lines are too unlike to be one. */
static float likeness(const line *a, const line *b) {
    if (a->text == b->text) return 2;
    int shared = 0, all = 0;
    for (int i = 0; i < PAIR_WORDS; i++) {
        shared += __builtin_popcountll(a->pairs[i] & b->pairs[i]);
        all += __builtin_popcountll(a->pairs[i]) + __builtin_popcountll(b->pairs[i]);
    }
    float share = 2 * (float)shared / (float)all;
    return share >= LEAST_LIKENESS ? share : 0;
}

/* Keeps the order of the lines, and makes the sum of their likenesses as large as it can be. */
static void align(text *old, text *new, gap from, gap to) {
    if (!to.count || (uint64_t)from.count * to.count > MOST_CELLS) return;
    size_t width = to.count + 1;
    float *best = lc_alloc((from.count + 1) * width, sizeof *best);
    for (size_t i = from.count; i-- > 0;)
        for (size_t j = to.count; j-- > 0;) {
            float *cell = &best[i * width + j];
            float paired = cell[width + 1] + likeness(&old->items[from.start + i], &new->items[to.start + j]);
            *cell = LC_MAX(paired, LC_MAX(cell[1], cell[width]));
        }
    for (uint32_t i = 0, j = 0; i < from.count && j < to.count;) {
        const float *cell = &best[i * width + j];
        if (*cell == cell[width])
            i++;
        else if (*cell == cell[1])
            j++;
        else
            pair(old, new, from.start + i++, to.start + j++);
    }
    free(best);
}

static gap gap_from(const text *of, uint32_t start) {
    gap found = {start, 0};
    while (is_free(of, start + found.count)) found.count++;
    return found;
}

static gap gap_before(const text *of, uint32_t end) {
    gap found = {end, 0};
    for (; is_free(of, found.start - 1); found.start--) found.count++;
    return found;
}

typedef enum { AFTER_ANCHOR, BEFORE_ANCHOR, REPLACED, STEP_COUNT } step;

static void fill_gaps(text *old, text *new, step how) {
    for (uint32_t i = 1; i < old->count; i++) {
        gap from = gap_from(old, i);
        if (!from.count) continue;
        uint32_t above = old->items[i - 1].mate, below = old->items[i + from.count].mate;
        if (how == AFTER_ANCHOR) align(old, new, from, gap_from(new, above + 1));
        if (how == BEFORE_ANCHOR) align(old, new, from, gap_before(new, below));
        if (how == REPLACED && from.count == 1 && below == above + 2 && is_free(new, above + 1))
            pair(old, new, i, above + 1);
        i += from.count;
    }
}

uint32_t *lc_match_lines(const lc_lines *old, const lc_lines *new) {
    lc_strings texts = {0};
    text from = digest(old, &texts), to = digest(new, &texts);
    pair(&from, &to, (uint32_t)from.count - 1, (uint32_t)to.count - 1);
    pair_unique(&from, &to, lc_strings_count(&texts));
    pair_neighbours(&from, &to);
    for (int how = 0; how < STEP_COUNT; how++) fill_gaps(&from, &to, (step)how);
    uint32_t *numbers = lc_alloc(old->count + 1, sizeof *numbers);
    for (size_t i = 0; i < from.count; i++) numbers[from.items[i].number] = to.items[from.items[i].mate].number;
    /* Stale debug information can put cost on a blank line. It moves with the line above. */
    for (size_t i = 1; i <= old->count; i++) {
        uint32_t next = numbers[i - 1] + 1;
        bool follows = (i == 1 || numbers[i - 1]) && next <= new->count;
        if (follows && !old->items[i - 1].length && !new->items[next - 1].length) numbers[i] = next;
    }
    LC_ARRAY_FREE(from);
    LC_ARRAY_FREE(to);
    lc_strings_free(&texts);
    return numbers;
}

uint32_t lc_line_to_open(const uint32_t *numbers, uint32_t old_line) {
    uint32_t kept = old_line;
    while (kept && !numbers[kept]) kept--;
    return numbers[kept] + (kept != old_line);
}

uint32_t lc_line_after_edit(lc_text old, lc_text new, uint32_t old_line) {
    lc_lines then = lc_split_lines(old.text, old.length), now = lc_split_lines(new.text, new.length);
    uint32_t *numbers = lc_match_lines(&then, &now);
    uint32_t new_line = old_line <= then.count ? lc_line_to_open(numbers, old_line) : old_line;
    free(numbers);
    LC_ARRAY_FREE(then);
    LC_ARRAY_FREE(now);
    return new_line;
}
