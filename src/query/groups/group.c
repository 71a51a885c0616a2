#include "query/groups/group.h"

#include <string.h>

#include "base/map.h"
#include "query/calls/callee.h"
#include "query/calls/edges.h"
#include "query/groups/loop_nest.h"
#include "query/runtimes.h"

/* Keeps keys of a second kind apart from those of the first. No string's id is this large. */
#define OTHER_KIND (UINT64_C(1) << 63)
#define REST_KEY (UINT64_MAX - 1)

lc_string lc_function_container(const lc_profile *profile, lc_frame_id id) {
    const lc_function *function = lc_frame_function(profile, id);
    lc_string file = function->file ? function->file : profile->frames.items[id].file;
    return file && !lc_has_namesake_in_file(profile, function) ? file : function->module;
}

uint64_t lc_frame_key(const lc_profile *profile, lc_frame_id id, lc_grouping by) {
    const lc_frame *frame = &profile->frames.items[id];
    const lc_function *function = lc_frame_function(profile, id);
    if (by == LC_BY_MODULE) return function->module;
    if (by == LC_BY_FILE) return frame->file ? frame->file : OTHER_KIND | function->module;
    if (function->flags & LC_FUNCTION_COMPILED) return lc_pair(UINT32_MAX, frame->function);
    if ((by == LC_BY_LINE || by == LC_BY_STATEMENT || by == LC_BY_LOOP) && frame->file && frame->line)
        return lc_pair(frame->file, frame->line);
    /* Overloads, template instances and inlined copies are one function. Namesakes elsewhere are not. */
    return OTHER_KIND | lc_pair(function->name, lc_function_container(profile, id));
}

/* Zones of one name and subsystem are one row, wherever they are marked. */
static uint64_t zone_key(const lc_profile *profile, lc_stack_id zones) {
    const lc_function *function = lc_frame_function(profile, profile->stacks.items[zones].frame);
    return lc_pair(function->module, function->name);
}

/* 0 where the context has no such thing. */
static uint64_t context_key(const lc_profile *profile, lc_context_id id, lc_grouping by) {
    const lc_context *context = &profile->contexts.items[id];
    if (by == LC_BY_THREAD) return context->thread;
    int32_t rank = lc_context_rank(profile, id);
    if (by == LC_BY_PROCESS && rank >= 0) return OTHER_KIND | (uint64_t)rank;
    if (by == LC_BY_PROCESS) return profile->threads.items[context->thread].process;
    return by == LC_BY_TYPE ? context->type : zone_key(profile, context->zones);
}

uint64_t lc_group_key(const lc_profile *profile, const lc_group *group, lc_grouping by) {
    if (group->statement.first) return lc_pair(profile->frames.items[group->frame].file, group->statement.first);
    if (group->frame) return lc_frame_key(profile, group->frame, by);
    return group->context ? context_key(profile, group->context, by) : REST_KEY;
}

static uint32_t group_with_key(lc_groups *groups, lc_map *keys, uint64_t key, lc_group blank) {
    uint32_t *group = lc_map_at(keys, key);
    if (*group) return *group;
    LC_PUSH(*groups, blank);
    return *group = (uint32_t)groups->count - 1;
}

static void add_rank_stats(lc_groups *groups, lc_rank_tally *by_rank, uint32_t rank_count) {
    lc_rank_stats *all_rank_stats = lc_rank_tally_finish(by_rank, groups->count, rank_count);
    for (size_t i = 0; i < groups->count; i++) groups->items[i].rank_stats = all_rank_stats[i];
    free(all_rank_stats);
}

/* A zone's total takes in the zones inside it. One with no cost of its own still gets a row. */
static void total_zones(const lc_selection *selection, lc_groups *groups, lc_map *keys) {
    const lc_profile *profile = selection->profile;
    lc_map contexts = {0}, counted_for = {0};
    for (lc_context_id id = 1; id < profile->contexts.count; id++)
        *lc_map_at(&contexts, context_key(profile, id, LC_BY_ZONE)) = id;
    for (size_t i = 1; i < groups->count; i++) groups->items[i].total = 0;
    for (lc_context_id id = 1; id < profile->contexts.count; id++) {
        lc_stack_id zones = selection->context_costs[id].samples ? profile->contexts.items[id].zones : 0;
        for (; zones; zones = profile->stacks.items[zones].parent) {
            uint64_t key = zone_key(profile, zones);
            lc_group blank = {.context = key ? lc_map_get(&contexts, key) : 0};
            uint32_t *last = lc_map_at(&counted_for, key);
            if (!blank.context || *last == id) continue;
            *last = id;
            uint32_t group = group_with_key(groups, keys, key, blank);
            groups->items[group].total += selection->context_costs[id].value;
        }
    }
    lc_map_free(&contexts);
    lc_map_free(&counted_for);
}

static void group_contexts(const lc_selection *selection, lc_grouping by, lc_groups *groups) {
    lc_map keys = {0};
    lc_rank_tally by_rank = {0};
    const lc_cost *costs = selection->context_costs;
    for (lc_context_id id = 0; id < selection->profile->contexts.count; id++) {
        int32_t rank = lc_context_rank(selection->profile, id);
        if (!costs[id].samples && (by != LC_BY_PROCESS || rank < 0)) continue;
        uint64_t key = context_key(selection->profile, id, by);
        uint32_t group = key ? group_with_key(groups, &keys, key, (lc_group){.context = id}) : 0;
        lc_cost_add(&groups->items[group].self, selection->context_costs[id]);
        lc_causes_add(&groups->items[group].causes, &selection->context_causes[id]);
        groups->items[group].total = groups->items[group].self.value;
        if (group && costs[id].value > costs[groups->items[group].context].value) groups->items[group].context = id;
        if (lc_has_rank_stats(selection, by)) lc_rank_tally_add(&by_rank, (lc_rank_cost){group, rank, costs[id].value});
    }
    if (by == LC_BY_ZONE) total_zones(selection, groups, &keys);
    if (lc_has_rank_stats(selection, by)) add_rank_stats(groups, &by_rank, selection->rank_count);
    lc_map_free(&keys);
}

/* Who pays for a node's samples: the innermost shown frame, and the library function that it called. */
typedef struct {
    lc_frame_id frame;
    lc_string callee;
    lc_string module; /* of the innermost frame that is not hidden */
} charge;

/* All that a node needs of its frame, in one place, since nodes name their frames in no order. */
typedef struct {
    uint32_t group; /* 0 for a frame that is not shown */
    lc_string name, module;
    uint16_t flags; /* of its function */
    uint8_t role;
    bool is_plumbing;
    bool joins_caller;
    uint32_t loop; /* its row in the nest, if that is the grouping */
    double self;
} frame_tally;

typedef struct {
    uint32_t group;
    lc_string name;
    double value;
} callee_tally;

typedef struct {
    const lc_selection *selection;
    lc_grouping by;
    lc_groups *groups;
    lc_map keys;
    lc_statements statements;
    lc_loop_nest loops;
    frame_tally *frames;
    uint32_t *counted_until; /* by group: the end of the last subtree that its total took in */
    LC_ARRAY(callee_tally) callees;
} tally;

static void count_total(tally *sums, uint32_t index, lc_frame_id frame) {
    const lc_node *node = &sums->selection->nodes[index];
    uint32_t *group = &sums->frames[frame].group;
    if (!*group) {
        const lc_profile *profile = sums->selection->profile;
        lc_group blank = {.frame = frame};
        if (sums->by == LC_BY_STATEMENT && !(lc_frame_function(profile, frame)->flags & LC_FUNCTION_COMPILED))
            blank.statement = lc_statement_at(&sums->statements, frame);
        *group = group_with_key(sums->groups, &sums->keys, lc_group_key(profile, &blank, sums->by), blank);
    }
    if (index < sums->counted_until[*group]) return;
    sums->counted_until[*group] = node->end;
    sums->groups->items[*group].total += node->total;
}

static void count_self(tally *sums, const lc_node *node, charge payer) {
    frame_tally *frame = &sums->frames[payer.frame];
    lc_group *group = &sums->groups->items[frame->group];
    lc_cost_add(&group->self, node->self);
    group->causes.of[node->cause] += node->self.value;
    frame->self += node->self.value;
    if (frame->self > sums->frames[group->frame].self) group->frame = payer.frame;

    lc_string name = payer.frame ? payer.callee : sums->by == LC_BY_COMPILED ? 0 : payer.module;
    if (name) LC_PUSH(sums->callees, (callee_tally){frame->group, name, node->self.value});
}

/* Only a callee with more than half of a group is named, so Boyer and Moore's vote finds it without a hash map. */
static void name_main_callees(const tally *sums) {
    const callee_tally *first = sums->callees.items, *end = first + sums->callees.count;
    callee_tally *leaders = lc_alloc(sums->groups->count, sizeof *leaders);
    for (const callee_tally *callee = first; callee < end; callee++) {
        callee_tally *leader = &leaders[callee->group];
        double votes = LC_MAX(callee->value, 0);
        leader->value += callee->name == leader->name ? votes : -votes;
        if (leader->value < 0) *leader = (callee_tally){callee->group, callee->name, -leader->value};
    }
    for (size_t i = 0; i < sums->groups->count; i++) leaders[i].value = 0;
    for (const callee_tally *callee = first; callee < end; callee++)
        if (callee->name == leaders[callee->group].name) leaders[callee->group].value += callee->value;
    for (size_t i = 0; i < sums->groups->count; i++)
        if (leaders[i].value > sums->groups->items[i].self.value / 2)
            sums->groups->items[i].mostly_in = leaders[i].name;
    free(leaders);
}

static void count_ranks(tally *sums, const charge *charges) {
    const lc_selection *selection = sums->selection;
    const lc_samples *samples = &selection->profile->samples;
    lc_rank_tally by_rank = {0};
    for (size_t row = 0; row < samples->count; row++) {
        uint32_t node = selection->stack_nodes[samples->stacks[row]];
        if (selection->passed[row] == 0 || (!node && samples->stacks[row])) continue;
        int32_t rank = lc_context_rank(selection->profile, samples->contexts[row]);
        lc_rank_tally_add(&by_rank,
                          (lc_rank_cost){sums->frames[charges[node].frame].group, rank, selection->passed[row]});
    }
    add_rank_stats(sums->groups, &by_rank, selection->rank_count);
}

static void take_totals_from_edges(tally *sums) {
    lc_edge_totals totals = lc_totals_by_edges(sums->selection, sums->by);
    for (size_t i = 0; i < totals.count; i++) {
        lc_frame_id frame = totals.items[i].frame;
        uint64_t key = lc_frame_key(sums->selection->profile, frame, sums->by);
        uint32_t group = group_with_key(sums->groups, &sums->keys, key, (lc_group){.frame = frame});
        sums->groups->items[group].total = totals.items[i].total;
    }
    LC_ARRAY_FREE(totals);
}

static void count_nodes(tally *sums) {
    const lc_selection *selection = sums->selection;
    charge *charges = lc_alloc(selection->node_count, sizeof *charges);
    for (uint32_t index = 0; index < selection->node_count; index++) {
        const lc_node *node = &selection->nodes[index];
        const frame_tally *frame = &sums->frames[node->frame];
        charge payer = charges[node->parent];
        if (frame->joins_caller && payer.frame) {
            payer.callee = 0;
        } else if (sums->loops.items && frame->loop) {
            const lc_nested_loop *loops = sums->loops.items;
            payer = (charge){.frame = loops[frame->loop].header};
            for (uint32_t row = frame->loop; row; row = loops[row].parent) count_total(sums, index, loops[row].header);
        } else if (frame->role == LC_ROLE_SHOWN) {
            payer = (charge){.frame = node->frame};
            count_total(sums, index, node->frame);
        } else if (frame->role == LC_ROLE_CALLED) {
            lc_callee callee = {frame->name, frame->flags, frame->is_plumbing};
            payer.callee = lc_callee_at(selection, index, callee, payer.callee);
        }
        if (!(frame->flags & LC_FUNCTION_KERNEL)) payer.module = frame->module;
        charges[index] = payer;
        if (node->self.samples) count_self(sums, node, payer);
    }
    if (selection->rank_count) count_ranks(sums, charges);
    free(charges);
}

bool lc_joins_caller(const lc_selection *selection, lc_frame_id frame) {
    const char *name = lc_profile_text(selection->profile, lc_frame_function(selection->profile, frame)->name);
    return selection->marks[frame].role == LC_ROLE_SHOWN && !selection->shows_libraries &&
           strcmp(name, LC_MACRO_BODY) == 0;
}

static frame_tally blank_tally(const lc_selection *selection, lc_grouping by, lc_frame_id frame) {
    const lc_function *function = lc_frame_function(selection->profile, frame);
    uint32_t only = by == LC_BY_COMPILED ? LC_FUNCTION_COMPILED : by == LC_BY_KERNEL ? LC_FUNCTION_ON_GPU : 0;
    lc_role role = !only ? selection->marks[frame].role : function->flags & only ? LC_ROLE_SHOWN : LC_ROLE_HIDDEN;
    return (frame_tally){
        .name = lc_callee_name(function),
        .module = function->module,
        .flags = (uint16_t)function->flags,
        .role = (uint8_t)role,
        .is_plumbing = role == LC_ROLE_CALLED && lc_is_plumbing(selection->profile, frame),
        .joins_caller = by == LC_BY_FUNCTION && lc_joins_caller(selection, frame),
    };
}

/* To a loop, a function that has none is what library code is to a line. */
static void place_in_loops(tally *sums) {
    const lc_profile *profile = sums->selection->profile;
    sums->loops = lc_nest_loops(profile);
    for (lc_frame_id id = 1; id < profile->frames.count; id++) {
        if (sums->frames[id].role != LC_ROLE_SHOWN) continue;
        const lc_nested_loop *loop = lc_loop_of_frame(&sums->loops, profile, id);
        if (loop)
            sums->frames[id].loop = (uint32_t)(loop - sums->loops.items);
        else
            sums->frames[id].role = LC_ROLE_CALLED;
    }
}

static void group_frames(const lc_selection *selection, lc_grouping by, lc_groups *groups) {
    if (by == LC_BY_STATEMENT && selection->edges.count) by = LC_BY_LINE; /* edges give totals by line only */
    tally sums = {.selection = selection, .by = by, .groups = groups, .statements.profile = selection->profile};
    sums.frames = lc_alloc(selection->profile->frames.count, sizeof *sums.frames);
    sums.counted_until = lc_alloc(selection->profile->frames.count, sizeof *sums.counted_until);
    for (lc_frame_id id = 0; id < selection->profile->frames.count; id++)
        sums.frames[id] = blank_tally(selection, by, id);
    if (by == LC_BY_LOOP) place_in_loops(&sums);
    count_nodes(&sums);
    if (selection->edges.count && by != LC_BY_COMPILED && by != LC_BY_KERNEL && by != LC_BY_LOOP)
        take_totals_from_edges(&sums);
    groups->items[0].total = groups->items[0].self.value;
    if (sums.callees.count) name_main_callees(&sums);
    LC_ARRAY_FREE(sums.callees);
    lc_map_free(&sums.keys);
    LC_ARRAY_FREE(sums.loops);
    lc_statements_free(&sums.statements);
    free(sums.counted_until);
    free(sums.frames);
}

static int costliest_first(const void *left, const void *right) {
    const lc_group *a = left, *b = right;
    if (a->self.value != b->self.value) return a->self.value < b->self.value ? 1 : -1;
    if (a->total != b->total) return a->total < b->total ? 1 : -1;
    uint64_t a_id = lc_pair(a->frame, a->context), b_id = lc_pair(b->frame, b->context);
    return (a_id > b_id) - (a_id < b_id);
}

lc_groups lc_group_by(const lc_selection *selection, lc_grouping by) {
    lc_groups groups = {0};
    LC_EXTEND(groups, 1); /* the rest */
    (lc_groups_frames(by) ? group_frames : group_contexts)(selection, by, &groups);
    for (size_t i = groups.count; i-- > 0;) {
        const lc_group *group = &groups.items[i];
        bool settled = lc_is_balance(selection->measure) && group->self.value == 0 && group->total == 0;
        if (settled || (!i && !group->self.samples)) groups.items[i] = groups.items[--groups.count];
    }
    qsort(groups.items, groups.count, sizeof *groups.items, costliest_first);
    return groups;
}
