/* The findings on loops that work on one number at a time. */
#include "base/buffer.h"
#include "record/build/stalls/messages.h"

enum { FEWEST_LOOKS = 4 };

/* What keeps a loop scalar. */
typedef struct {
    const lc_loop_body *body;
    const char *maths_call; /* the name of one that each round makes, or NULL */
    bool guards_root;       /* a detour calls sqrt, to set errno */
    const char *reduction;  /* what may not be reordered, or NULL */
    const char *reduction_cure;
} obstacles;

/* `name` may be as libm has it, such as `expf@plt`. */
static const char *maths_function(const char *name) {
    static const char *const known[] = {"sqrt",  "exp",  "exp2", "exp10", "expm1", "log",  "log2",  "log10",
                                        "log1p", "pow",  "sin",  "cos",   "tan",   "asin", "acos",  "atan",
                                        "atan2", "sinh", "cosh", "tanh",  "cbrt",  "erf",  "hypot", "sincos"};
    size_t length = name ? strcspn(name, "@") : 0;
    for (size_t i = 0; length && i < LC_COUNT_OF(known); i++) {
        size_t stem = strlen(known[i]);
        if (strncmp(name, known[i], stem) == 0 && (length == stem || (length == stem + 1 && name[stem] == 'f')))
            return known[i];
    }
    return NULL;
}

/* Returns false if a call has no form for vectors. */
static bool find_calls(const lc_finding_subject *of, obstacles *found) {
    for (uint32_t i = 0; i < found->body->call_count; i++) {
        const char *name = maths_function(of->hot_loop->callees[i]);
        bool is_detour = found->body->calls[i].is_detour;
        if (!name || (is_detour && strcmp(name, "sqrt") != 0)) return false;
        found->guards_root |= is_detour;
        if (!is_detour && (!found->maths_call || strcmp(name, "sincos") == 0)) found->maths_call = name;
    }
    return true;
}

static bool header_has(const lc_finding_subject *of, const char *text) {
    lc_text header = of->source_loop->header;
    return text && memmem(header.text, header.length, text, strlen(text));
}

static void find_reduction(const lc_finding_subject *of, obstacles *found) {
    static const char *const names[] = {[LC_REDUCES_TO_SUM] = "sum",
                                        [LC_REDUCES_TO_PRODUCT] = "product",
                                        [LC_REDUCES_TO_EXTREME] = "comparisons",
                                        [LC_REDUCES_OTHERWISE] = "operations"};
    const char *cures[] = {[LC_REDUCES_TO_SUM] = of->cures->reduction,
                           [LC_REDUCES_TO_PRODUCT] = of->cures->product,
                           [LC_REDUCES_TO_EXTREME] = of->cures->extreme,
                           [LC_REDUCES_OTHERWISE] = NULL};
    if (found->body->carries != LC_CARRIES_FLOAT_SUM) return;
    found->reduction = names[found->body->reduction];
    found->reduction_cure = cures[found->body->reduction];
    /* No directive may stand between a loop and the one that it has. */
    bool is_parallel = of->source_loop->is_parallel || header_has(of, of->cures->parallel_header);
    if (found->reduction_cure && is_parallel) found->reduction_cure = of->cures->parallel_reduction;
}

/* The elements that a loop for wide vectors leaves over can take longer than all the others. */
static bool is_remainder(const lc_finding_subject *of) {
    return of->source_loop->row.lanes > 1 || 10 * of->source_loop->vector_samples > of->loop->samples;
}

/* Returns whether the loop works on one number at a time, and would gain from working on several. */
static bool find_obstacles(const lc_finding_subject *of, obstacles *found) {
    const lc_loop_evidence *loop = of->loop;
    if (!of->source_loop || of->source_loop->alternates || is_remainder(of) || !of->hot_loop->has_obstacles ||
        of->hot_loop->other_exits > 1 || 2 * loop->contended_samples > loop->samples)
        return false;
    const lc_loop_body *body = lc_body_of(of->code, of->instruction->loop);
    *found = (obstacles){.body = body};
    find_reduction(of, found);
    /* A loop that spends its time in calls has few samples of its own to look ahead from. */
    bool goes_by_code = body->call_count && loop->is_elementwise.all < FEWEST_LOOKS;
    bool is_elementwise = lc_most_agree(loop->is_elementwise) || (goes_by_code && body->goes_in_order);
    bool is_short = lc_most_agree(loop->is_short) && (!body->call_count || loop->is_short.all >= FEWEST_LOOKS);
    bool is_possible = body->is_straight && body->lanes == 1 && !body->has_unvectorisable &&
                       body->carries != LC_CARRIES_RECURRENCE && is_elementwise &&
                       !lc_most_agree(loop->depends_on_stores) && !lc_most_agree(loop->exit_depends_on_data);
    return is_possible && find_calls(of, found) &&
           (found->maths_call || found->reduction || !body->has_float_counter) && !is_short &&
           (found->maths_call || !lc_streams_of(of->code, of->instruction->loop, of->caches).may_be_slow);
}

/* In bytes. Integer code shows it only by its loads and stores. */
static unsigned size_of_numbers(const lc_finding_subject *of, const lc_loop_body *body) {
    unsigned size = body->element_size;
    for (size_t i = 0; !body->element_size && i < of->loop->accesses.count; i++)
        size = LC_MAX(
            size, lc_cached_instruction(&of->code->cache, of->code->graph, of->loop->accesses.items[i])->memory.size);
    return size;
}

/* The one that comes first, or NULL. */
static const char *cure_for_scalar(const lc_finding_subject *of, const obstacles *found) {
    if (found->maths_call) return of->cures->maths_call;
    if (found->guards_root) return of->cures->square_root;
    if (!found->reduction) return of->cures->not_vectorised;
    return header_has(of, of->cures->reduction_done) ? NULL : found->reduction_cure;
}

static bool is_scalar(const lc_finding_subject *of) {
    obstacles found;
    if (!find_obstacles(of, &found) || (of->hot_loop->bounds_checks && !found.maths_call)) return false;
    unsigned size = size_of_numbers(of, found.body);
    return cure_for_scalar(of, &found) && size && size <= sizeof(double);
}

static void add_sentence(lc_buffer *message, const char *sentence) {
    if (sentence) lc_buffer_format(message, " %s", sentence);
}

static void add_reduction_cure(lc_buffer *message, const lc_finding_subject *of, const obstacles *found) {
    if (found->body->stores_sum)
        add_sentence(message, "Keep the result in a local variable, and store it after the loop.");
    if (found->body->has_float_counter)
        add_sentence(message, "If a float grows by a fixed step, work it out from the index.");
    if (!of->source_loop->is_written_out) add_sentence(message, "Write it out as a loop.");
    add_sentence(message, found->reduction_cure);
}

static char *scalar_message(const lc_finding_subject *of) {
    obstacles found;
    if (!find_obstacles(of, &found)) return NULL;
    bool has_wider = lc_native_vector_size() > lc_baseline_vector_size();
    lc_buffer message = {0};
    lc_buffer_format(&message, "One number at a time, where this processor does %u",
                     lc_native_vector_size() / LC_MAX(size_of_numbers(of, found.body), 1U));
    if (found.maths_call) {
        lc_buffer_format(&message, ": it calls %s.", found.maths_call);
        if (strcmp(found.maths_call, "sincos") == 0) add_sentence(&message, of->cures->sine_and_cosine);
        add_sentence(&message, of->cures->maths_call);
    } else if (found.guards_root) {
        lc_buffer_format(&message, ": sqrt must be able to set errno. %s", of->cures->square_root);
        /* Once the guard is gone, a sum would still keep the loop scalar. */
        if (found.reduction_cure) add_reduction_cure(&message, of, &found);
    } else if (found.reduction) {
        lc_buffer_format(&message, ": the %s may not be reordered.", found.reduction);
        add_reduction_cure(&message, of, &found);
    } else {
        lc_buffer_add_text(&message,
                           found.body->is_baseline && has_wider ? ": it is built for the baseline processor." : ".");
        add_sentence(&message, of->cures->not_vectorised);
    }
    /* Integer code does not show what it was built for. */
    if ((found.body->is_baseline || !found.body->element_size) && has_wider)
        add_sentence(&message, of->cures->baseline);
    return lc_buffer_text(&message);
}

static bool is_kept_scalar_by_checks(const lc_finding_subject *of) {
    obstacles found;
    return of->hot_loop->bounds_checks && of->cures->bounds_check && find_obstacles(of, &found) &&
           !found.body->call_count;
}

static char *bounds_check_message(const lc_finding_subject *of) {
    obstacles found;
    if (!find_obstacles(of, &found)) return NULL;
    uint32_t checks = of->hot_loop->bounds_checks;
    lc_buffer message = {0};
    lc_buffer_format(&message, "%u check%s in each round keep%s the loop from being vectorised", checks,
                     checks > 1 ? "s" : "", checks > 1 ? "" : "s");
    if (found.reduction_cure) lc_buffer_format(&message, ", and so does the order of its %s", found.reduction);
    lc_buffer_add_text(&message, ".");
    /* One cure may hold both. */
    if (!found.reduction_cure || !of->cures->reduction_done) add_sentence(&message, of->cures->bounds_check);
    add_sentence(&message, found.reduction_cure);
    return lc_buffer_text(&message);
}

const lc_finding_rule lc_scalar_finding = {"scalar", is_scalar, scalar_message, LC_FOR_LOOP, false};
const lc_finding_rule lc_bounds_check_finding = {"bounds-check", is_kept_scalar_by_checks, bounds_check_message,
                                                 LC_FOR_LOOP, false};
