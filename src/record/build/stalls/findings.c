#include "record/build/stalls/findings.h"

#include "base/hash.h"
#include "os/clock.h"
#include "record/build/stalls/messages.h"

enum { FEWEST_SAMPLES = 12 };
/* Of all CPU time, or else of the time in diagnosed code, since compiling may take most of a run. */
#define SHARE_OF_ALL 0.03
#define SHARE_OF_DIAGNOSED 0.10

/* What gets one finding, under its costliest line. */
typedef enum { FOR_LINE, FOR_LOOP, FOR_PROGRAM } finding_scope;

static const struct {
    const char *name;
    char *(*message)(const lc_finding_subject *of);
    finding_scope scope;
    bool is_about_memory; /* only the time that waited for memory is at stake */
} kinds[] = {
    {LC_UNOPTIMISED, lc_unoptimised_message, FOR_PROGRAM, false},
    {"stride", lc_stride_message, FOR_LINE, true},
    {"indirect", lc_indirect_message, FOR_LINE, true},
    {"streaming", lc_streaming_message, FOR_LOOP, true},
    {"false-sharing", lc_false_sharing_message, FOR_LINE, false},
    {"scalar", lc_scalar_message, FOR_LOOP, false},
    {"bounds-check", lc_bounds_check_message, FOR_LOOP, false},
    {"subnormal", lc_subnormal_message, FOR_LINE, false},
};

typedef struct {
    uint64_t key;
    double stake, samples;
    lc_frame line; /* the costliest */
    double line_stake;
    char *message; /* of the costliest spot */
    double spot_stake;
} candidate;

typedef struct {
    lc_hot_code *hot;
    size_t kind;
    LC_ARRAY(candidate) candidates;
    lc_map by_key; /* an index, plus one */
    LC_ARRAY(double) line_stakes;
    lc_map by_line; /* likewise */
} tally;

static lc_finding_subject subject_of(const lc_hot_code *hot, const lc_hot_spot *spot) {
    lc_instruction_evidence *instruction = lc_evidence_at(&spot->function->evidence, spot->offset);
    uint32_t loop = spot->function->loops[instruction->loop].source_loop;
    return (lc_finding_subject){spot->function, instruction, loop ? &hot->source_loops.items[loop - 1] : NULL,
                                lc_cures_for(lc_frame_function(hot->profile, spot->line)->language), hot->caches};
}

static double add_to_line(tally *of, uint64_t key, lc_frame line, double stake) {
    uint32_t *entry = lc_map_at(&of->by_line, lc_hash_word(key) ^ lc_pair(line.file, line.line));
    if (!*entry) {
        LC_PUSH(of->line_stakes, 0);
        *entry = (uint32_t)of->line_stakes.count;
    }
    return of->line_stakes.items[*entry - 1] += stake;
}

static void add_spot(tally *of, const lc_hot_spot *spot) {
    finding_scope scope = kinds[of->kind].scope;
    double stake = kinds[of->kind].is_about_memory ? spot->memory_cost : spot->cost;
    if (!stake || !spot->line || !spot->function->is_diagnosed ||
        spot->function->is_unoptimised != (scope == FOR_PROGRAM))
        return;
    lc_finding_subject subject = subject_of(of->hot, spot);
    char *message = kinds[of->kind].message(&subject);
    if (!message) return;
    lc_frame line = of->hot->profile->frames.items[spot->line];
    uint64_t key = scope == FOR_PROGRAM ? 0 : lc_pair(line.file, line.line);
    if (scope == FOR_LOOP && subject.source_loop) key = subject.source_loop->row.header;
    uint32_t *entry = lc_map_at(&of->by_key, key);
    if (!*entry) {
        LC_PUSH(of->candidates, (candidate){.key = key});
        *entry = (uint32_t)of->candidates.count;
    }
    candidate *sum = &of->candidates.items[*entry - 1];
    sum->stake += stake;
    sum->samples += spot->samples * stake / spot->cost;
    double line_stake = add_to_line(of, key, line, stake);
    if (line_stake > sum->line_stake) sum->line = line, sum->line_stake = line_stake;
    if (stake > sum->spot_stake) {
        free(sum->message);
        sum->message = message;
        sum->spot_stake = stake;
    } else {
        free(message);
    }
}

static void report(const tally *of, const candidate *found) {
    lc_hot_code *hot = of->hot;
    bool matters = found->stake >= SHARE_OF_ALL * hot->cost ||
                   (found->stake >= SHARE_OF_DIAGNOSED * hot->diagnosed_cost && found->samples >= 4 * FEWEST_SAMPLES);
    if (!matters || found->samples < FEWEST_SAMPLES ||
        (*lc_map_at(&hot->reported, lc_hash_word(found->key) + of->kind))++)
        return;
    lc_finding row = {found->line.file, found->line.line,
                      .stake = (uint32_t)LC_MIN(found->stake / LC_MILLISECOND + 1, UINT32_MAX)};
    row.kind = lc_profile_intern(hot->profile, kinds[of->kind].name);
    row.message = lc_profile_intern(hot->profile, found->message);
    lc_profile_add_finding(hot->profile, row);
}

void lc_add_stall_findings(lc_hot_code *hot) {
    for (size_t kind = 0; kind < LC_COUNT_OF(kinds); kind++) {
        tally of = {hot, .kind = kind};
        for (size_t i = 0; i < hot->spots.count; i++) add_spot(&of, &hot->spots.items[i]);
        for (size_t i = 0; i < of.candidates.count; i++) {
            report(&of, &of.candidates.items[i]);
            free(of.candidates.items[i].message);
        }
        LC_ARRAY_FREE(of.candidates);
        LC_ARRAY_FREE(of.line_stakes);
        lc_map_free(&of.by_key);
        lc_map_free(&of.by_line);
    }
}
