#include "record/build/stalls/findings.h"

#include "base/hash.h"
#include "os/clock.h"
#include "record/build/stalls/messages.h"
#include "record/build/stalls/subnormal_cost.h"

enum { FEWEST_SAMPLES = 12 };
/* Of all CPU time, or else of the time in diagnosed code, since compiling may take most of a run. */
#define SHARE_OF_ALL 0.03
#define SHARE_OF_DIAGNOSED 0.10

static const lc_finding_rule *const kinds[] = {
    &lc_unoptimised_finding,  &lc_stride_finding,        &lc_indirect_finding,
    &lc_streaming_finding,    &lc_false_sharing_finding, &lc_scalar_finding,
    &lc_bounds_check_finding, &lc_subnormal_finding,     NULL};

typedef struct {
    uint64_t key;
    double stake, samples;
    lc_frame line; /* the costliest */
    double line_stake;
    const lc_hot_spot *spot; /* likewise */
    double spot_stake;
} candidate;

typedef struct {
    lc_hot_code *hot;
    size_t kind;
    bool subnormals_are_slow;
    LC_ARRAY(candidate) candidates;
    lc_map by_key; /* an index, plus one */
    LC_ARRAY(double) line_stakes;
    lc_map by_line; /* likewise */
} tally;

static lc_finding_subject subject_of(const tally *in, const lc_hot_spot *spot) {
    const lc_hot_code *hot = in->hot;
    lc_function_evidence *code = &spot->function->evidence;
    lc_instruction_evidence *instruction = lc_evidence_at(code, spot->offset);
    const lc_hot_loop *loop = &spot->function->loops[instruction->loop];
    return (lc_finding_subject){code,
                                instruction,
                                &code->loops[instruction->loop],
                                loop,
                                loop->source_loop ? &hot->source_loops.items[loop->source_loop - 1] : NULL,
                                lc_cures_for(lc_frame_function(hot->profile, spot->line)->language),
                                hot->caches,
                                spot->is_in_library,
                                in->subnormals_are_slow};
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
    lc_finding_scope scope = kinds[of->kind]->scope;
    double stake = kinds[of->kind]->is_about_memory ? spot->memory_cost : spot->cost;
    if (!stake || !spot->line || !spot->function->is_diagnosed ||
        spot->function->is_unoptimised != (scope == LC_FOR_PROGRAM))
        return;
    lc_finding_subject subject = subject_of(of, spot);
    /* The time of a loop that touches fresh pages is the kernel's, however its own instructions are mended. */
    bool meets_faults = scope != LC_FOR_PROGRAM && 2 * subject.hot_loop->system_cost > subject.hot_loop->cost;
    if (meets_faults || !kinds[of->kind]->applies(&subject)) return;
    lc_frame line = of->hot->profile->frames.items[spot->line];
    uint64_t key = scope == LC_FOR_PROGRAM ? 0 : lc_pair(line.file, line.line);
    if (scope == LC_FOR_LOOP && subject.source_loop) key = subject.source_loop->row.header;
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
    if (stake > sum->spot_stake) sum->spot = spot, sum->spot_stake = stake;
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
    row.kind = lc_profile_intern(hot->profile, kinds[of->kind]->name);
    lc_finding_subject subject = subject_of(of, found->spot);
    char *message = kinds[of->kind]->message(&subject);
    row.message = lc_profile_intern(hot->profile, message);
    free(message);
    lc_profile_add_finding(hot->profile, row);
}

void lc_add_stall_findings(lc_hot_code *hot) {
    for (size_t kind = 0; kinds[kind]; kind++) {
        tally of = {hot, kind, .subnormals_are_slow = kinds[kind] == &lc_subnormal_finding && lc_subnormals_are_slow()};
        for (size_t i = 0; i < hot->spots.count; i++) add_spot(&of, &hot->spots.items[i]);
        for (size_t i = 0; i < of.candidates.count; i++) report(&of, &of.candidates.items[i]);
        LC_ARRAY_FREE(of.candidates);
        LC_ARRAY_FREE(of.line_stakes);
        lc_map_free(&of.by_key);
        lc_map_free(&of.by_line);
    }
}
