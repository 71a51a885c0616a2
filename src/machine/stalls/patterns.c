#include "machine/stalls/patterns.h"

enum { FEWEST_ROUNDS = 3, MOST_ROUNDS = 256, ADDRESSES_FROM_A_LOOK = 32, MOST_COPIES = 16 };
enum { NEAR = 4 * LC_CACHE_LINE };
/* After a pass this short, its cache lines are still there for the next. */
enum { SHORT_PASS = 160 };
/* A loop with fewer rounds than this gains little from vectors. */
enum { FEW_ROUNDS = 12 };
enum { FEWEST_OUTCOMES = 12, LONGEST_PERIOD = 16 };
/* Instructions that a processor starts in a cycle; and how much longer a chain must take than they do. */
enum { WIDTH = 4, CYCLES_BETWEEN_DIVISIONS = 5 };
#define CHAIN_EXCESS 1.6

/* One instruction's steps, in order. */
typedef struct {
    const lc_machine_instruction *is;
    uint16_t steps[MOST_ROUNDS];
    uint32_t count, close_count;
    int64_t step; /* of its address, if that is the same in most rounds */
    bool has_step, is_on_chain;
} history;

typedef struct {
    lc_function_evidence *function;
    const lc_lookahead *look;
    lc_cache_sizes caches;
    LC_ARRAY(history) histories;
    lc_map by_offset; /* an index, plus one */
} reading;

static const lc_lookahead_step *step_of(const reading *in, const history *of, uint32_t index) {
    return &in->look->steps[of->steps[index]];
}

static uint64_t address_of(const reading *in, const history *of, uint32_t index) {
    return step_of(in, of, index)->address;
}

static uint64_t distance(uint64_t a, uint64_t b) {
    return a > b ? a - b : b - a;
}

static uint64_t magnitude(int64_t step) {
    return step < 0 ? -(uint64_t)step : (uint64_t)step;
}

static bool moves_through_memory(const lc_machine_instruction *it) {
    return it->uses_memory && !it->uses_fixed_memory;
}

static void gather_histories(reading *in) {
    for (uint32_t i = 0; i < in->look->count; i++) {
        const lc_lookahead_step *step = &in->look->steps[i];
        const lc_machine_instruction *it = &in->function->cache.instructions.items[step->instruction];
        if (!step->is_inside) continue;
        uint32_t *entry = lc_map_at(&in->by_offset, step->offset);
        if (!*entry) {
            LC_EXTEND(in->histories, in->histories.count + 1);
            LC_LAST(in->histories).is = it;
            *entry = (uint32_t)in->histories.count;
        }
        history *of = &in->histories.items[*entry - 1];
        bool is_close = i < in->look->close_count;
        if (of->count == (is_close ? MOST_ROUNDS / 2 : MOST_ROUNDS) || (moves_through_memory(it) && !step->address))
            continue;
        of->steps[of->count++] = (uint16_t)i;
        of->close_count += is_close;
    }
}

/* Boyer and Moore's vote: a value that has the majority ends in the lead. */
static void vote_for(int64_t value, int64_t *leader, uint32_t *lead) {
    if (!*lead) *leader = value;
    *lead = *leader == value ? *lead + 1 : *lead - 1;
}

static void find_step(const reading *in, history *of) {
    uint32_t lead = 0, agreeing = 0;
    for (uint32_t i = 1; i < of->close_count; i++)
        vote_for((int64_t)(address_of(in, of, i) - address_of(in, of, i - 1)), &of->step, &lead);
    for (uint32_t i = 1; i < of->close_count; i++)
        agreeing += address_of(in, of, i) - address_of(in, of, i - 1) == (uint64_t)of->step;
    of->has_step = of->close_count >= FEWEST_ROUNDS && 5 * agreeing >= 3 * (of->close_count - 1);
}

/* The bytes that one round uses within `reach` of this instruction's, as when a loop is unrolled or reads several
   fields. */
static uint64_t bytes_used_around(const reading *in, const history *of, uint64_t reach) {
    uint64_t used = 0;
    for (const history *other = in->histories.items; other < in->histories.items + in->histories.count; other++) {
        if (!other->has_step || other->step != of->step ||
            distance(address_of(in, other, 1), address_of(in, of, 1)) >= reach + magnitude(of->step))
            continue;
        /* The two may have been seen first in different rounds. */
        uint64_t apart = distance(address_of(in, other, 1), address_of(in, of, 1)) % magnitude(of->step);
        bool is_repeat = false;
        for (const history *before = in->histories.items; before < other && !is_repeat; before++)
            is_repeat = before->has_step && before->step == of->step &&
                        distance(address_of(in, before, 1), address_of(in, other, 1)) <= 4 * magnitude(of->step) &&
                        distance(address_of(in, before, 1), address_of(in, other, 1)) % magnitude(of->step) == 0;
        if (!is_repeat && LC_MIN(apart, magnitude(of->step) - apart) < reach) used += other->is->memory.size;
    }
    return LC_MIN(LC_MAX(used, of->is->memory.size), reach);
}

/* Whether at least that many quarters of its addresses lie close to an earlier one. */
static bool comes_back(const reading *in, const history *of, uint64_t reach, unsigned quarters) {
    uint32_t count = 0;
    for (uint32_t i = 1; i < of->close_count; i++) {
        uint32_t back = i;
        while (back && distance(address_of(in, of, i), address_of(in, of, back - 1)) >= reach) back--;
        count += back > 0;
    }
    return 4 * count >= quarters * (of->close_count - 1);
}

static uint64_t span_of(const reading *in, const history *of) {
    uint64_t low = UINT64_MAX, high = 0;
    for (uint32_t i = 0; i < of->close_count; i++)
        low = LC_MIN(low, address_of(in, of, i)), high = LC_MAX(high, address_of(in, of, i));
    return high - low;
}

/* The index of its first step in a later pass, or 0. */
static uint32_t start_of_next_pass(const reading *in, const history *of) {
    for (uint32_t i = 1; i < of->count; i++)
        if (step_of(in, of, i)->pass != step_of(in, of, 0)->pass) return i;
    return 0;
}

/* A loop over a tile that it has in the cache soon comes back to the tile, or jumps to its next row. */
static bool goes_on(const reading *in, const history *of) {
    if (in->look->skipped_rounds >= in->caches.own / 2 / magnitude(of->step)) return true;
    uint32_t next = start_of_next_pass(in, of);
    if (!next) return false;
    int64_t jump = (int64_t)(address_of(in, of, next) - address_of(in, of, next - 1));
    if (of->step < 0) jump = (int64_t) - (uint64_t)jump;
    return jump > 0 && jump <= LC_PAGE;
}

/* Whether the load that gives its address depends on itself, perhaps through its copies in an unrolled loop. */
static bool is_chased(const reading *in, const lc_lookahead_step *step) {
    const lc_lookahead_step *steps = in->look->steps;
    for (uint32_t at = step->source ? steps[step->source - 1].source : 0; at; at = steps[at - 1].source)
        if (steps[at - 1].offset == steps[step->source - 1].offset) return true;
    return false;
}

/* A look follows only the first lane of a gather or a scatter. The others are taken to lie between its steps. */
static int64_t lanes_of(const history *of) {
    const lc_machine_instruction *it = of->is;
    return it->memory.index >> LC_FIRST_VECTOR
               ? LC_MAX(it->vector_size / LC_MAX(it->memory.size, it->memory.index_size), 1)
               : 1;
}

/* An unrolled loop takes several steps in a round, each by a copy of the instruction. */
static int64_t step_of_copy(const reading *in, const history *of) {
    uint64_t size = magnitude(of->step), own = address_of(in, of, 1);
    for (uint64_t copies = MOST_COPIES; copies > 1; copies--) {
        uint32_t found = 0;
        for (const history *other = in->histories.items;
             size % copies == 0 && other < in->histories.items + in->histories.count; other++) {
            if (!other->has_step || other->step != of->step || distance(address_of(in, other, 1), own) >= 2 * size)
                continue;
            uint64_t place = (address_of(in, other, 1) + 2 * size - own) % size;
            if (place % (size / copies) == 0) found |= 1U << place / (size / copies);
        }
        if (found == (1U << copies) - 1) return of->step / (int64_t)copies;
    }
    return of->step;
}

static int64_t step_in_source(const reading *in, const history *of) {
    int64_t step = step_of_copy(in, of);
    return step % lanes_of(of) ? step : step / lanes_of(of);
}

/* A pass that is short, and followed by one beside it, is a tile. Half of a pass is left at the average sample. */
static bool is_tile(const reading *in, const history *of) {
    uint32_t next = start_of_next_pass(in, of);
    if (comes_back(in, of, LC_CACHE_LINE, 1)) return true;
    if (!next || (next + in->look->skipped_rounds) * (uint64_t)lanes_of(of) >= SHORT_PASS / 2) return false;
    uint64_t stride = magnitude(step_in_source(in, of));
    uint64_t aside = distance(address_of(in, of, next), address_of(in, of, next - 1)) % stride;
    return LC_MIN(aside, stride - aside) <= LC_CACHE_LINE;
}

/* Long steps that go round and round a table within one pass, as `i * prime % size` does, are no walk down a column. */
static bool wraps_round(const reading *in, const history *of) {
    for (uint32_t i = 1; magnitude(of->step) >= LC_PAGE && i < of->close_count; i++)
        if (step_of(in, of, i)->pass == step_of(in, of, i - 1)->pass &&
            (address_of(in, of, i) < address_of(in, of, i - 1)) != (of->step < 0))
            return true;
    return false;
}

static lc_access_kind kind_of_access(const reading *in, const history *of, lc_instruction_evidence *evidence) {
    if (!of->has_step || wraps_round(in, of))
        return span_of(in, of) < in->caches.own || comes_back(in, of, NEAR, 3) ? LC_ACCESS_NEARBY : LC_ACCESS_SCATTERED;
    if (!of->step) return LC_ACCESS_FIXED;
    uint64_t size = magnitude(of->step);
    if (evidence->last_step) lc_vote(&evidence->keeps_step, of->step == evidence->last_step);
    evidence->last_step = of->step;
    vote_for(of->step, &evidence->step, &evidence->step_lead);
    if (lanes_of(of) > 1 && magnitude(step_in_source(in, of)) < LC_CACHE_LINE) return LC_ACCESS_NEARBY;
    if (size < LC_PAGE && bytes_used_around(in, of, size) == size) return LC_ACCESS_DENSE;
    uint32_t used = (uint32_t)bytes_used_around(in, of, LC_CACHE_LINE);
    bool wastes_lines = size >= LC_CACHE_LINE && used <= LC_CACHE_LINE / 2;
    if (wastes_lines && of->step == evidence->step) {
        evidence->bytes_used = used;
        evidence->stride = step_in_source(in, of);
    }
    return wastes_lines && !is_tile(in, of) && !is_chased(in, step_of(in, of, of->close_count - 1)) ? LC_ACCESS_STRIDED
                                                                                                    : LC_ACCESS_NEARBY;
}

static bool is_stored_to(const reading *in, const history *of) {
    for (const history *other = in->histories.items; other < in->histories.items + in->histories.count; other++)
        for (uint32_t i = 0; other->is->writes_memory && i < LC_MIN(other->count, (uint32_t)FEWEST_ROUNDS); i++)
            if (address_of(in, other, i) == address_of(in, of, 1)) return true;
    return false;
}

/* After a guessed branch, as in a binary search, addresses are not typical. Samples give true ones, unless the
   instruction overwrites its own. The neighbours that a search goes on to would make a table look small. */
static void add_addresses(const reading *in, const history *of, uint32_t most, lc_address_sample *addresses) {
    bool needs_guesses = of->is->written_registers & (of->is->memory.base | of->is->memory.index);
    lc_address_sample_add(addresses, address_of(in, of, 0));
    for (uint32_t i = 1; i < LC_MIN(of->close_count, most) && (needs_guesses || of->steps[i] < in->look->sure_count);
         i++)
        if (distance(address_of(in, of, i), address_of(in, of, i - 1)) >= NEAR)
            lc_address_sample_add(addresses, address_of(in, of, i));
}

static lc_access_kind add_access(const reading *in, const history *of, lc_instruction_evidence *evidence) {
    if (of->close_count < FEWEST_ROUNDS) return LC_ACCESS_UNKNOWN;
    if (!evidence->from_load.all) LC_PUSH(in->function->loops[evidence->loop].accesses, evidence->offset);
    lc_access_kind kind = kind_of_access(in, of, evidence);
    evidence->access_votes[kind]++;
    const lc_lookahead_step *last = step_of(in, of, of->close_count - 1);
    lc_vote(&evidence->from_load, last->source);
    lc_vote(&evidence->chased, is_chased(in, last));
    lc_vote(&evidence->streams, of->has_step && of->step && magnitude(of->step) < LC_PAGE && goes_on(in, of));
    evidence->is_written |= is_stored_to(in, of);
    add_addresses(in, of, kind == LC_ACCESS_SCATTERED ? ADDRESSES_FROM_A_LOOK : 1, &evidence->addresses);
    return kind;
}

/* A processor learns any short period. The end of a pass of another length costs two mismatches. */
static void add_outcomes(const reading *in, const history *of, lc_instruction_evidence *evidence) {
    uint8_t outcomes[MOST_ROUNDS];
    uint32_t count = 0;
    for (uint32_t i = 0; i < of->close_count; i++)
        if (step_of(in, of, i)->outcome) outcomes[count++] = step_of(in, of, i)->outcome;
    if (count < FEWEST_OUTCOMES) return;
    bool has_period = false;
    for (uint32_t period = 1; period <= LC_MIN((uint32_t)LONGEST_PERIOD, count / 3) && !has_period; period++) {
        uint32_t mismatches = 0;
        for (uint32_t i = period; i < count; i++) mismatches += outcomes[i] != outcomes[i - period];
        has_period = 10 * mismatches <= count - period;
    }
    lc_vote(&evidence->erratic, !has_period);
}

/* Marks the instructions of the chain that ends at `last`, and those that wait for it. The chain's first round also has
   instructions that only feed it. */
static void mark_chain(reading *in, lc_loop_evidence *loop, uint32_t last) {
    const lc_lookahead_step *steps = in->look->steps;
    bool is_marked[LC_MOST_STEPS + 1] = {false};
    uint32_t dividing = 0;
    for (uint32_t at = last + 1; at; at = steps[at - 1].waits_for) {
        const lc_machine_instruction *it = &in->function->cache.instructions.items[steps[at - 1].instruction];
        is_marked[at] = steps[at - 1].round > 1;
        dividing += it->operation == LC_OP_DIVIDE ? it->cycles : 0;
    }
    for (uint32_t at = 1; at <= last; at++) {
        is_marked[at] |= is_marked[steps[at - 1].waits_for];
        if (is_marked[at] && steps[at - 1].is_inside)
            in->histories.items[lc_map_get(&in->by_offset, steps[at - 1].offset) - 1].is_on_chain = true;
    }
    lc_vote(&loop->chain_divides, 2 * dividing > steps[last].done_at);
}

/* Returns the cycles that the steps take: for the longest chain, for starting them all, or for their divisions. */
static double find_chain(reading *in, lc_loop_evidence *loop) {
    const lc_lookahead *look = in->look;
    uint32_t last = 0, divisions = 0;
    for (uint32_t i = 0; i < look->close_count; i++) {
        if (look->steps[i].done_at > look->steps[last].done_at) last = i;
        divisions += in->function->cache.instructions.items[look->steps[i].instruction].operation == LC_OP_DIVIDE;
    }
    double by_width = (double)look->close_count / WIDTH, by_chain = look->steps[last].done_at;
    bool waits = !look->has_call && by_chain >= CHAIN_EXCESS * by_width;
    if (look->close_count >= LC_CLOSE_STEPS / 2) lc_vote(&loop->waits_for_chain, waits);
    if (look->close_count >= LC_CLOSE_STEPS / 2 && waits) mark_chain(in, loop, last);
    return LC_MAX(LC_MAX(by_width, by_chain), (double)divisions * CYCLES_BETWEEN_DIVISIONS);
}

static bool is_exit(const lc_loop_body *body, uint32_t offset) {
    for (uint32_t i = 0; i < body->exit_count; i++)
        if (body->exits[i].from == offset) return true;
    return false;
}

static void add_rounds(const reading *in, lc_loop_number loop, double cycles) {
    const lc_lookahead *look = in->look;
    const lc_lookahead_step *last = &look->steps[look->close_count - 1];
    lc_loop_evidence *evidence = &in->function->loops[loop];
    const lc_loop_body *body = lc_body_of(in->function, loop);
    bool depends_on_stores = false, exit_depends_on_data = false;
    for (const lc_lookahead_step *step = look->steps; step <= last; step++) {
        if (!step->is_inside) continue;
        depends_on_stores |= step->reads_earlier_round && step->address &&
                             !in->function->cache.instructions.items[step->instruction].uses_fixed_memory;
        exit_depends_on_data |= step->source && is_exit(body, step->offset);
    }
    lc_vote(&evidence->is_short, last->round < FEW_ROUNDS * last->pass);
    if (last->round < FEWEST_ROUNDS) return;
    lc_vote(&evidence->depends_on_stores, depends_on_stores);
    lc_vote(&evidence->exit_depends_on_data, exit_depends_on_data);
    evidence->cycles_per_round += (cycles / last->round - evidence->cycles_per_round) / evidence->depends_on_stores.all;
}

/* As a quadrature does. A loop with no array that stores something has a state in memory, or works for its effects. */
static bool only_reduces(const reading *in, const lc_loop_evidence *loop) {
    for (const history *of = in->histories.items; of < in->histories.items + in->histories.count; of++)
        if (of->is->writes_memory && !lc_uses_stack(of->is)) return false;
    return loop->body->carries == LC_CARRIES_FLOAT_SUM;
}

static void add_instructions(const reading *in, lc_loop_evidence *loop) {
    size_t kinds[LC_ACCESS_KINDS] = {0}, accesses = 0;
    for (const history *of = in->histories.items; of < in->histories.items + in->histories.count; of++) {
        bool is_access = moves_through_memory(of->is);
        accesses += is_access;
        if (!of->count) continue;
        lc_instruction_evidence *evidence = lc_evidence_at(in->function, step_of(in, of, 0)->offset);
        if (of->close_count >= FEWEST_ROUNDS) lc_vote(&evidence->on_chain, of->is_on_chain);
        uint16_t source = of->close_count && !is_access ? step_of(in, of, of->close_count - 1)->source : 0;
        if (source) evidence->fed_by = in->look->steps[source - 1].offset + 1;
        if (of->is->flow == LC_FLOW_BRANCH) add_outcomes(in, of, evidence);
        /* On a regular mesh, loaded indices go up by equal steps too. No compiler can know that. */
        lc_access_kind kind = is_access ? add_access(in, of, evidence) : LC_ACCESS_UNKNOWN;
        if (kind && !step_of(in, of, of->close_count - 1)->source) kinds[kind]++;
    }
    if (in->look->steps[in->look->close_count - 1].round > FEWEST_ROUNDS)
        lc_vote(&loop->is_elementwise, (kinds[LC_ACCESS_DENSE] || only_reduces(in, loop)) &&
                                           kinds[LC_ACCESS_DENSE] + kinds[LC_ACCESS_FIXED] == accesses);
}

void lc_add_patterns(lc_function_evidence *function, lc_loop_number loop, const lc_lookahead *look,
                     lc_cache_sizes caches) {
    if (!look->count) return;
    reading in = {function, look, .caches = caches};
    gather_histories(&in);
    for (history *of = in.histories.items; of < in.histories.items + in.histories.count; of++)
        if (moves_through_memory(of->is)) find_step(&in, of);
    add_rounds(&in, loop, find_chain(&in, &function->loops[loop]));
    add_instructions(&in, &function->loops[loop]);
    LC_ARRAY_FREE(in.histories);
    lc_map_free(&in.by_offset);
}
