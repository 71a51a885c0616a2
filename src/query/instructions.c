#include "query/instructions.h"

enum { IS_UNDER = 1, IS_OWN = 2 };

/* What the samples say of one location. */
typedef struct {
    bool is_sampled;
    lc_stack_id stack; /* of the costliest row of samples that matches */
    double largest;
    lc_cost self;
    lc_causes causes;
} location_tally;

static bool is_kernel(const lc_profile *profile, lc_frame_id frame) {
    return lc_frame_function(profile, frame)->flags & LC_FUNCTION_KERNEL;
}

/* A sample in the kernel is charged to the instruction that entered it. */
static bool shares_callers_code(const lc_profile *profile, lc_frame_id frame) {
    return profile->frames.items[frame].flags & LC_FRAME_INLINED || is_kernel(profile, frame);
}

/* By node: whether its stack has a match, and whether the code of its leaf does. The caller frees the array. */
static uint8_t *mark_nodes(const lc_selection *selection, const bool *matches, lc_instruction_costs *costs) {
    uint8_t *marks = lc_alloc(selection->node_count, sizeof *marks);
    for (uint32_t index = 1; index < selection->node_count; index++) {
        const lc_node *node = &selection->nodes[index];
        uint8_t mark = marks[node->parent];
        if (mark & IS_OWN && !shares_callers_code(selection->profile, node->frame)) mark = IS_UNDER;
        marks[index] = matches[node->frame] ? IS_UNDER | IS_OWN : mark;
        if (marks[index] == IS_UNDER) costs->in_calls += node->self.value;
    }
    return marks;
}

/* `slots` has, by location, one more than its row among the profile's instructions. */
static void tally_samples(const lc_selection *selection, const bool *matches, const uint32_t *slots,
                          location_tally *tallies, lc_instruction_costs *costs) {
    const lc_samples *samples = &selection->profile->samples;
    const lc_sample_scope *scope = &selection->scope;
    uint8_t *marks = mark_nodes(selection, matches, costs);
    for (size_t row = 0; scope->weights && row < samples->count; row++) {
        if (!lc_is_weighed(scope, row)) continue;
        uint32_t node = selection->stack_nodes[samples->stacks[row]];
        double value = scope->weights[row] * lc_share_in_time(scope, row, samples->times[row]);
        /* Stacks and contexts are filtered apart, so a sample passes if others with each of them do. */
        if (value == 0 || !node || !selection->nodes[node].self.samples ||
            !selection->context_costs[samples->contexts[row]].samples)
            continue;
        uint32_t slot = slots[samples->locations[row]];
        location_tally *tally = &tallies[slot];
        tally->is_sampled = true;
        if (!(marks[node] & IS_OWN)) continue;
        lc_cost_add(&tally->self, (lc_cost){.value = value, .samples = LC_MAX(samples->counts[row], 1U)});
        tally->causes.of[selection->nodes[node].cause] += value;
        if (!tally->stack || value > tally->largest) tally->stack = samples->stacks[row], tally->largest = value;
    }
    costs->not_stored = tallies[0].self.value;
    free(marks);
}

/* Sets the row's frames from the stack that ends in its code. Returns whether one of them matches. */
static bool place(const lc_selection *selection, const bool *matches, lc_stack_id stack, lc_instruction_cost *row) {
    const lc_profile *profile = selection->profile;
    bool is_matched = false, is_shown = false;
    for (; stack; stack = profile->stacks.items[stack].parent) {
        lc_frame_id frame = profile->stacks.items[stack].frame;
        if (is_kernel(profile, frame)) continue;
        bool shows = selection->marks[frame].role == LC_ROLE_SHOWN;
        if (!row->frame || (shows && !is_shown)) row->frame = frame;
        is_shown |= shows;
        is_matched |= matches[frame];
        row->function = frame;
        if (!shares_callers_code(profile, frame)) break;
    }
    return is_matched;
}

static int by_address(const void *left, const void *right) {
    const lc_instruction_cost *a = left, *b = right;
    if (a->location.binary != b->location.binary) return a->location.binary < b->location.binary ? -1 : 1;
    if (a->location.address != b->location.address) return a->location.address < b->location.address ? -1 : 1;
    return (a->stored > b->stored) - (a->stored < b->stored);
}

lc_instruction_costs lc_cost_instructions(const lc_selection *selection, const bool *matches) {
    const lc_profile *profile = selection->profile;
    lc_instruction_costs costs = {0};
    uint32_t *slots = lc_alloc(profile->locations.count, sizeof *slots);
    for (uint32_t i = 0; i < profile->instructions.count; i++) slots[profile->instructions.items[i].location] = i + 1;
    slots[0] = 0;
    location_tally *tallies = lc_alloc(profile->instructions.count + 1, sizeof *tallies);
    tally_samples(selection, matches, slots, tallies, &costs);
    for (uint32_t i = 0; i < profile->instructions.count; i++) {
        const lc_instruction *stored = &profile->instructions.items[i];
        const location_tally *tally = &tallies[i + 1];
        if (slots[stored->location] != i + 1 || (tally->is_sampled && !tally->stack)) continue;
        lc_instruction_cost row = {stored, profile->locations.items[stored->location], .self = tally->self,
                                   .causes = tally->causes};
        if (place(selection, matches, tally->stack ? tally->stack : row.location.frames, &row) || tally->stack)
            LC_PUSH(costs.rows, row);
    }
    if (costs.rows.count) qsort(costs.rows.items, costs.rows.count, sizeof *costs.rows.items, by_address);
    free(tallies);
    free(slots);
    return costs;
}
