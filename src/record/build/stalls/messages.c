#include "record/build/stalls/messages.h"

#include <math.h>
#include <string.h>

#include "view/wording/units.h"

enum { KIB = 1024, RECORD_SIZE = 256 };

static lc_function_evidence *code_of(const lc_finding_subject *of) {
    return &of->function->evidence;
}

static const lc_loop_evidence *loop_of(const lc_finding_subject *of) {
    return &code_of(of)->loops[of->instruction->loop];
}

/* It is an estimate, so it has two digits. */
static lc_figure size_figure(uint64_t bytes) {
    return lc_amount_within((double)bytes, (double)bytes / 20, "bytes", false);
}

/* Many strides are powers of two. */
static char *step_text(int64_t step) {
    double size = fabs((double)step);
    return fmod(size, KIB) ? lc_format("%s bytes", lc_count_figure(size).text)
                           : lc_format("%s KiB", lc_count_figure(size / KIB).text);
}

static bool has_dense_access(const lc_finding_subject *of) {
    const lc_offsets *accesses = &loop_of(of)->accesses;
    for (size_t i = 0; i < accesses->count; i++)
        if (lc_access_of(lc_evidence_at(code_of(of), accesses->items[i])) == LC_ACCESS_DENSE) return true;
    return false;
}

char *lc_stride_message(const lc_finding_subject *of) {
    const lc_instruction_evidence *it = of->instruction;
    if (lc_access_of(it) != LC_ACCESS_STRIDED || !it->bytes_used) return NULL;
    bool walks_records = it->stride >= -RECORD_SIZE && it->stride <= RECORD_SIZE;
    char *step = step_text(it->stride);
    char *message =
        lc_format("Each step jumps %s, so %u %s used. %s%s", step, it->bytes_used,
                  it->bytes_used > 1 ? "bytes of each cache line are" : "byte of each cache line is",
                  walks_records ? "Keep these values side by side, in an array of their own." : of->cures->loop_order,
                  !walks_records && has_dense_access(of) ? " If another array would then jump, work in tiles." : "");
    free(step);
    return message;
}

char *lc_indirect_message(const lc_finding_subject *of) {
    lc_instruction_evidence *it = of->instruction;
    uint64_t bytes = lc_footprint_of(&it->addresses).bytes;
    if (lc_access_of(it) != LC_ACCESS_SCATTERED || bytes < 4 * of->caches.own) return NULL;
    if (lc_most_agree(it->chased))
        return lc_format(
            "Each address comes from the load before, anywhere in %s. Store the nodes in the order in which "
            "they are visited.",
            size_figure(bytes).text);
    return lc_format(
        "The address %s, anywhere in %s. Sort or group the accesses by address, or make the table smaller.",
        lc_most_agree(it->from_load) ? "comes from another load" : "jumps about", size_figure(bytes).text);
}

char *lc_false_sharing_message(const lc_finding_subject *of) {
    if (2 * of->instruction->contended_samples <= of->instruction->samples) return NULL;
    return lc_format("Two threads write to neighbouring addresses in one cache line. %s", of->cures->padding);
}

/* Many processors take no longer for them, and then the instruction has only its usual share. */
char *lc_subnormal_message(const lc_finding_subject *of) {
    const lc_instruction_evidence *it = of->instruction;
    if (2 * it->subnormal_samples <= it->samples || !lc_stands_out(code_of(of), it->loop, it->samples, 3)) return NULL;
    return lc_format("Its operands are subnormal in %s of the samples. %s",
                     lc_share_figure(it->subnormal_samples, it->samples).text, of->cures->subnormal);
}

char *lc_streaming_message(const lc_finding_subject *of) {
    lc_streams streams = lc_streams_of(code_of(of), of->instruction->loop, of->caches);
    lc_access_kind kind = lc_access_of(of->instruction);
    if ((kind != LC_ACCESS_DENSE && kind != LC_ACCESS_NEARBY) || !streams.is_too_slow) return NULL;
    uint64_t working_set = loop_of(of)->working_set;
    if (2 * streams.bytes < 3 * of->caches.shared)
        return working_set < 2 * of->caches.shared
                   ? NULL
                   : lc_format("It goes through %s in order, and the loops around it through %s, more than the cache "
                               "holds. Only fewer "
                               "passes, as by joining loops, or smaller numbers will help.",
                               size_figure(streams.bytes).text, size_figure(working_set).text);
    return lc_format(
        "It goes through %s in order, more than the cache holds. Only fewer passes or smaller numbers will help.",
        size_figure(streams.bytes).text);
}

/* The loop's body, if it works on one number at a time and could work on several; or NULL. */
static const lc_loop_body *vectorisable_body(const lc_finding_subject *of) {
    lc_loop_number number = of->instruction->loop;
    const lc_loop_evidence *loop = loop_of(of);
    const lc_hot_loop *obstacles = &of->function->loops[number];
    if (!of->source_loop || of->source_loop->row.lanes > 1 || !obstacles->has_obstacles || obstacles->other_exits > 1)
        return NULL;
    const lc_loop_body *body = lc_body_of(code_of(of), number);
    bool is_possible = body->is_straight && body->lanes == 1 && !body->has_unvectorisable &&
                       body->carries != LC_CARRIES_RECURRENCE && lc_most_agree(loop->is_elementwise) &&
                       !lc_most_agree(loop->depends_on_stores) && !lc_most_agree(loop->exit_depends_on_data);
    bool computes_much = body->call_count && !body->is_call_a_detour;
    bool pays = !lc_most_agree(loop->is_short) &&
                (computes_much || !lc_streams_of(code_of(of), number, of->caches).may_be_slow);
    return is_possible && pays ? body : NULL;
}

/* `name` may be as libm has it, such as `expf@plt`. */
static const char *maths_function(const char *name) {
    static const char *const known[] = {"sqrt",  "exp",  "exp2", "exp10", "expm1", "log",  "log2", "log10",
                                        "log1p", "pow",  "sin",  "cos",   "tan",   "asin", "acos", "atan",
                                        "atan2", "sinh", "cosh", "tanh",  "cbrt",  "erf",  "hypot"};
    size_t length = name ? strcspn(name, "@") : 0;
    for (size_t i = 0; length && i < LC_COUNT_OF(known); i++) {
        size_t stem = strlen(known[i]);
        if (strncmp(name, known[i], stem) == 0 && (length == stem || (length == stem + 1 && name[stem] == 'f')))
            return known[i];
    }
    return NULL;
}

typedef struct {
    const char *name, *cure; /* the cure may be NULL */
} reduction;

static reduction plain_reduction_of(const lc_finding_subject *of, const lc_loop_body *body) {
    switch (body->reduction) {
    case LC_REDUCES_TO_SUM: return (reduction){"sum", of->cures->reduction};
    case LC_REDUCES_TO_PRODUCT: return (reduction){"product", of->cures->product};
    case LC_REDUCES_TO_EXTREME: return (reduction){"comparisons", of->cures->extreme};
    default: return (reduction){"operations", NULL};
    }
}

/* No directive may stand between a loop and the one that it has. */
static reduction reduction_of(const lc_finding_subject *of, const lc_loop_body *body) {
    reduction found = plain_reduction_of(of, body);
    if (found.cure && of->source_loop->is_parallel) found.cure = of->cures->parallel_reduction;
    return found;
}

/* Returns the cure, or NULL; and sets the reason, which the caller frees. */
static const char *explain_scalar(const lc_finding_subject *of, const lc_loop_body *body, char **reason) {
    const char *callee = maths_function(of->function->loops[of->instruction->loop].callee);
    if (body->call_count) {
        bool is_guard = callee && body->is_call_a_detour && strcmp(callee, "sqrt") == 0;
        if (!callee || (body->is_call_a_detour && !is_guard)) return NULL;
        *reason = is_guard ? lc_format(": sqrt must be able to set errno") : lc_format(": it calls %s", callee);
        return is_guard ? of->cures->square_root : of->cures->maths_call;
    }
    if (body->carries == LC_CARRIES_FLOAT_SUM) {
        reduction kind = reduction_of(of, body);
        *reason =
            lc_format(": the %s may not be reordered%s", kind.name,
                      body->stores_sum ? ". Keep the result in a local variable, and store it after the loop" : "");
        const char *done = of->cures->reduction_done;
        lc_text header = of->source_loop->header;
        bool was_tried = done && memmem(header.text, header.length, done, strlen(done));
        return of->source_loop->is_written_out && !was_tried ? kind.cure : NULL;
    }
    if (body->is_baseline && lc_native_vector_size() > lc_baseline_vector_size())
        *reason = lc_format(": it is built for the baseline processor");
    return of->cures->not_vectorised;
}

char *lc_scalar_message(const lc_finding_subject *of) {
    const lc_loop_body *body = vectorisable_body(of);
    if (!body || of->function->loops[of->instruction->loop].bounds_checks) return NULL;
    char *reason = NULL, *message = NULL;
    const char *cure = explain_scalar(of, body, &reason);
    unsigned size = body->element_size;
    for (size_t i = 0; !body->element_size && i < loop_of(of)->accesses.count; i++)
        size =
            LC_MAX(size, lc_cached_instruction(&code_of(of)->cache, code_of(of)->graph, loop_of(of)->accesses.items[i])
                             ->memory.size);
    /* Integer code does not show what it was built for. */
    bool may_widen = (body->is_baseline || !body->element_size) && of->cures->baseline &&
                     lc_native_vector_size() > lc_baseline_vector_size();
    /* Once the guard of a square root is gone, a sum would still keep the loop scalar. */
    const char *second_cure =
        body->is_call_a_detour && body->carries == LC_CARRIES_FLOAT_SUM ? reduction_of(of, body).cure : NULL;
    if (cure && size && size <= sizeof(double))
        message = lc_format("One number at a time, where this processor does %u%s. %s%s%s%s%s",
                            lc_native_vector_size() / size, reason ? reason : "", cure, second_cure ? " " : "",
                            second_cure ? second_cure : "", may_widen ? " " : "", may_widen ? of->cures->baseline : "");
    free(reason);
    return message;
}

char *lc_bounds_check_message(const lc_finding_subject *of) {
    const lc_loop_body *body = vectorisable_body(of);
    uint32_t checks = of->function->loops[of->instruction->loop].bounds_checks;
    if (!body || !checks || body->call_count || !of->cures->bounds_check) return NULL;
    reduction kind = reduction_of(of, body);
    bool has_sum = body->carries == LC_CARRIES_FLOAT_SUM && kind.cure;
    /* One cure may hold both. */
    bool needs_both = has_sum && !of->cures->reduction_done;
    return lc_format("%u check%s in each round keep%s the loop from being vectorised%s%s. %s%s%s", checks,
                     checks > 1 ? "s" : "", checks > 1 ? "" : "s", has_sum ? ", and so does the order of its " : "",
                     has_sum ? kind.name : "", has_sum && !needs_both ? kind.cure : of->cures->bounds_check,
                     needs_both ? " " : "", needs_both ? kind.cure : "");
}

char *lc_unoptimised_message(const lc_finding_subject *of) {
    if (!of->function->is_unoptimised || !of->cures->unoptimised) return NULL;
    return lc_format("This code was built without optimisation (-O0), so its costs are not those of a real build. %s",
                     of->cures->unoptimised);
}
