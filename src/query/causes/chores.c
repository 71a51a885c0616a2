#include "query/causes/chores.h"

#include "base/map.h"
#include "query/causes/classifier.h"
#include "query/groups/group.h"

typedef struct {
    bool is_known;
    bool is_unsure; /* it has no name, and only its binary is the rule's */
    const lc_chore_rule *rule;
} function_facts;

/* What is known of a node's stack since the last frame of mine. */
typedef struct {
    uint32_t end;      /* of the node's subtree */
    lc_frame_id payer; /* the innermost shown frame */
    uint8_t call;      /* an lc_chore: that of the system call that it is in */
    bool is_unsure;
    const lc_chore_rule *formatter; /* the outermost */
} call_state;

/* A line's costs that can only be placed once all of them are known. */
typedef struct {
    lc_causes unsure;  /* in functions that may be formatting */
    lc_causes flushed; /* in the transfers that formatting made */
    double largest;    /* of the nodes that were formatting */
} undecided;

typedef struct {
    const lc_selection *selection;
    lc_classifier classifier;
    function_facts *functions;
    lc_chores lines;
    LC_ARRAY(undecided) undecided; /* beside the lines */
    lc_map rows;                   /* by the key of a line: its row, plus one */
} survey;

static function_facts match_rules(survey *all, lc_frame_id frame) {
    const lc_profile *profile = all->selection->profile;
    const lc_function *function = lc_frame_function(profile, frame);
    const char *name = lc_profile_text(profile, function->name);
    if (lc_starts_with(name, "__GI_")) name += sizeof "__GI_" - 1;
    bool is_managed = lc_traits_of(&all->classifier, frame)->kind == LC_CODE_MANAGED;
    bool is_unsure = function->flags & LC_FUNCTION_NO_SYMBOL;
    LC_FOR_RUNTIMES_WITH (id, lc_rules_of, chores) {
        if (is_managed != (lc_rules_of[id]->language != 0)) continue;
        for (const lc_chore_rule *rule = lc_rules_of[id]->chores; rule->chore; rule++)
            if (lc_matches_any(is_unsure ? rule->binaries : rule->functions, name))
                return (function_facts){true, is_unsure, rule};
    }
    return (function_facts){.is_known = true};
}

static void enter(survey *all, call_state *state, lc_frame_id frame) {
    const lc_profile *profile = all->selection->profile;
    lc_frame_mark mark = all->selection->marks[frame];
    if (mark.mine || profile->frames.items[frame].flags & LC_FRAME_CONTINUES)
        *state = (call_state){.payer = state->payer};
    if (mark.role == LC_ROLE_SHOWN) state->payer = frame;
    if (mark.mine || !state->payer) return;
    function_facts *facts = &all->functions[profile->frames.items[frame].function];
    if (!facts->is_known) *facts = match_rules(all, frame);
    if (!facts->rule) return;
    if (facts->rule->chore != LC_CHORE_FORMATTING) {
        state->call = (uint8_t)facts->rule->chore;
        return;
    }
    state->is_unsure = facts->is_unsure && (state->is_unsure || !state->formatter);
    if (!state->formatter) state->formatter = facts->rule;
}

/* Code that makes no system call enters the kernel through a page fault. In libc, that is the code that fills memory.
 */
static bool is_page_fault(survey *all, const lc_node *node) {
    const lc_profile *profile = all->selection->profile;
    const lc_node *caller = &all->selection->nodes[node->parent];
    if (!(lc_frame_function(profile, node->frame)->flags & LC_FUNCTION_KERNEL)) return false;
    if (node->cause == LC_CAUSE_ALLOC) return true;
    if (node->cause != LC_CAUSE_SYSTEM || caller->cause == LC_CAUSE_SYSTEM || !caller->frame) return false;
    const char *name = lc_profile_text(profile, lc_frame_function(profile, caller->frame)->name);
    lc_code_class kind = lc_traits_of(&all->classifier, caller->frame)->kind;
    if (kind == LC_CODE_LIBC || kind == LC_CODE_UNKNOWN)
        return lc_matches_any("*memset* *memcpy* *memmove* *bzero*", name);
    return !lc_matches_any("*yscall* *vdso* *clock_gettime*", name);
}

static lc_chore chore_of(survey *all, const lc_node *node, call_state state) {
    if (node->cause == LC_CAUSE_COMPILE) return LC_CHORE_NONE;
    /* In wall time, a read mostly waits for whoever is to write. */
    if (state.call == LC_CHORE_TRANSFER) return all->selection->counts_waits ? LC_CHORE_NONE : LC_CHORE_TRANSFER;
    if (state.call == LC_CHORE_SYNC) return LC_CHORE_SYNC;
    if (state.formatter) return LC_CHORE_FORMATTING;
    if (node->cause == LC_CAUSE_GC) return LC_CHORE_NONE;
    return state.call || is_page_fault(all, node) ? LC_CHORE_FRESH_MEMORY : LC_CHORE_NONE;
}

static void count(survey *all, const lc_node *node, call_state state) {
    lc_chore chore = chore_of(all, node, state);
    if (!chore) return;
    uint32_t *row = lc_map_at(&all->rows, lc_frame_key(all->selection->profile, state.payer, LC_BY_LINE));
    if (!*row || !all->lines.count) {
        LC_PUSH(all->lines, (lc_line_chores){.frame = state.payer});
        LC_EXTEND(all->undecided, all->lines.count);
        *row = (uint32_t)all->lines.count;
    }
    lc_line_chores *line = &all->lines.items[*row - 1];
    undecided *more = &all->undecided.items[*row - 1];
    lc_causes *sum = &line->costs[chore];
    if (chore == LC_CHORE_TRANSFER && state.formatter) sum = &more->flushed;
    if (chore == LC_CHORE_FORMATTING && state.is_unsure) sum = &more->unsure;
    sum->of[node->cause] += node->self.value;
    if (chore != LC_CHORE_FORMATTING || node->self.value <= more->largest) return;
    more->largest = node->self.value;
    line->formatting_cure = state.formatter->cure;
}

/* Text that is written a buffer at a time costs less to write than to make. Where it costs more, as with a flush after
   each row, the writes are what to mend. */
static void decide(lc_line_chores *line, const undecided *more) {
    lc_causes *formatting = &line->costs[LC_CHORE_FORMATTING];
    if (lc_causes_sum(formatting) > 0) lc_causes_add(formatting, &more->unsure);
    bool is_buffered = lc_causes_sum(&more->flushed) < lc_causes_sum(formatting);
    lc_causes_add(is_buffered ? formatting : &line->costs[LC_CHORE_TRANSFER], &more->flushed);
}

lc_chores lc_find_chores(const lc_selection *selection) {
    survey all = {selection, .functions = lc_alloc(selection->profile->functions.count, sizeof *all.functions)};
    lc_classifier_init(&all.classifier, selection->profile);
    LC_ARRAY(call_state) path = {0};
    LC_PUSH(path, (call_state){.end = selection->node_count});
    for (uint32_t index = 1; index < selection->node_count; index++) {
        const lc_node *node = &selection->nodes[index];
        while (LC_LAST(path).end <= index) path.count--;
        call_state state = LC_LAST(path);
        enter(&all, &state, node->frame);
        state.end = node->end;
        LC_PUSH(path, state);
        if (node->self.samples && state.payer) count(&all, node, state);
    }
    for (size_t i = 0; i < all.lines.count; i++) decide(&all.lines.items[i], &all.undecided.items[i]);
    LC_ARRAY_FREE(path);
    LC_ARRAY_FREE(all.undecided);
    lc_map_free(&all.rows);
    lc_classifier_free(&all.classifier);
    free(all.functions);
    return all.lines;
}
