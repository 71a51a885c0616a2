#include "runtimes/julia/record/advice/rules.h"

#include <string.h>

#include "runtimes/julia/julia.h"
#include "runtimes/julia/record/advice/line_syntax.h"
#include "view/wording/units.h"

/* Bytes, with Julia's header: about four numbers, and a matrix of three by three. */
enum { TINY_BLOCK = 80, SMALL_BLOCK = 144 };
/* So many blocks from one line show that it runs in a loop. */
enum { MANY_BLOCKS = 50, FEWEST_DISPATCH_SAMPLES = 12 };
/* Of a line's time. With more dispatch than this, its allocations are a symptom. */
#define MOSTLY_DISPATCH 0.25
/* Of the running time. Most programs must allocate their results, so it takes more to advise against that. */
#define COSTLY_RESULTS 0.15

static const lc_verdict silence = {0};

#define SAY(of, stake, ...) ((lc_verdict){stake, lc_arena_format((of)->arena, __VA_ARGS__)})
#define COST_OF(of, ...) cost_of(of, (const lc_line_operation[]){__VA_ARGS__, LC_OPERATION_COUNT})

static lc_operation_cost cost_of(const lc_advice_subject *of, const lc_line_operation *operations) {
    lc_operation_cost sum = {0};
    for (; *operations != LC_OPERATION_COUNT; operations++) {
        const lc_operation_cost *each = &of->line->of[*operations];
        sum.cost += each->cost;
        sum.allocating += each->allocating;
        lc_blocks_add(&sum.blocks, each->blocks);
    }
    return sum;
}

static lc_figure share_of_line(const lc_advice_subject *of, double cost) {
    return lc_share_figure(cost, of->line->whole.cost);
}

/* `, 4 GB in all`, where that is known. */
static const char *volume_of(const lc_advice_subject *of, lc_blocks blocks) {
    if (blocks.bytes <= 0) return "";
    return lc_arena_format(of->arena, ", %s in all", lc_amount_figure(blocks.bytes, "bytes", true).text);
}

static const char *name_of(const lc_advice_subject *of, lc_stack_id stack) {
    return lc_profile_text(of->survey->profile, lc_stack_function(of->survey->profile, stack)->name);
}

static bool mostly_dispatches(const lc_advice_subject *of) {
    return of->line->whole.dispatching > MOSTLY_DISPATCH * of->line->whole.cost;
}

static lc_verdict array_slice(const lc_advice_subject *of) {
    if (lc_needs_its_slices(of->code) || lc_result_is_kept(of->code, of->after) ||
        lc_result_is_changed(of->code, of->after))
        return silence;
    /* A copy by a mask or a list of indices is often faster to work on than a view. */
    lc_operation_cost slices =
        lc_indexes_by_range(of->code) ? COST_OF(of, LC_RANGE_SLICE, LC_ANY_SLICE) : COST_OF(of, LC_RANGE_SLICE);
    lc_text target = lc_array_sliced_into_itself(of->code);
    if (target.length)
        return SAY(of, slices.cost,
                   "A slice copies its elements%s, and that is %s of this line. Put @views before the line. If the "
                   "slices overlap what it writes in `%.*s`, write to a second array, or Julia copies the views too.",
                   volume_of(of, slices.blocks), share_of_line(of, slices.cost).text, (int)target.length, target.text);
    return SAY(
        of, slices.cost,
        "A slice copies its elements%s, and that is %s of this line. Put @views before the line, unless the copy "
        "is to be changed or kept.",
        volume_of(of, slices.blocks), share_of_line(of, slices.cost).text);
}

static lc_verdict text_slice(const lc_advice_subject *of) {
    lc_operation_cost slices = COST_OF(of, LC_TEXT_SLICE);
    if (slices.blocks.count < MANY_BLOCKS || !lc_indexes_by_range(of->code) || lc_stores_result(of->code))
        return silence;
    return SAY(of, slices.cost,
               "A slice of a string copies it%s, which is %s of this line. Take SubString(s, i, j), which does not.",
               volume_of(of, slices.blocks), share_of_line(of, slices.cost).text);
}

/* The loop is the library's, whose machine code may not show its stride. */
static lc_verdict row_slice(const lc_advice_subject *of) {
    double waiting = of->line->whole.waiting - of->line->of[LC_OWN_WORK].waiting;
    if (!lc_indexes_row(of->code) || waiting < of->line->whole.cost / 3) return silence;
    return SAY(of, waiting,
               "The elements of a row lie far apart, and waiting for them is %s of this line. Store the data so that "
               "you can take columns, A[:, j]: in Julia the first index is the fast one.",
               share_of_line(of, waiting).text);
}

static lc_verdict growing_text(const lc_advice_subject *of) {
    lc_text name = lc_updated_variable(of->code);
    lc_operation_cost text = COST_OF(of, LC_NEW_TEXT);
    /* A short string costs little to copy. */
    if (!name.length || lc_typical_block_size(text.blocks) <= SMALL_BLOCK || text.blocks.count < MANY_BLOCKS)
        return silence;
    return SAY(of, text.cost,
               "`%.*s` is copied whole each time that it grows%s. Print the pieces to an IOBuffer, and call "
               "String(take!(io)) at the end; or join them.",
               (int)name.length, name.text, volume_of(of, text.blocks));
}

static lc_verdict growing_array(const lc_advice_subject *of) {
    lc_text name = lc_updated_variable(of->code);
    lc_operation_cost joined = COST_OF(of, LC_CONCATENATION);
    if (!name.length || joined.blocks.count < MANY_BLOCKS || strstr(of->code, "+=") || strstr(of->code, "-="))
        return silence;
    return SAY(of, joined.cost,
               "`%.*s` is copied whole each time that it grows%s. Grow a vector with push! or append!. For a matrix, "
               "gather the pieces, and call reduce(hcat, pieces) or reduce(vcat, pieces) once.",
               (int)name.length, name.text, volume_of(of, joined.blocks));
}

static bool is_small(lc_operation_cost arrays, double largest) {
    return arrays.blocks.count >= MANY_BLOCKS && lc_typical_block_size(arrays.blocks) <= largest;
}

static bool keeps_arrays(const lc_advice_subject *of) {
    return lc_stores_result(of->code) || lc_collects_arrays(of->code) || lc_result_is_kept(of->code, of->after);
}

static lc_verdict small_arrays(const lc_advice_subject *of) {
    if (mostly_dispatches(of) || lc_makes_empty_array(of->code)) return silence;
    lc_operation_cost written = COST_OF(of, LC_LITERAL);
    lc_operation_cost computed = COST_OF(of, LC_OPERATOR, LC_BROADCAST, LC_MATRIX_PRODUCT);
    lc_operation_cost made = COST_OF(of, LC_NEW_ARRAY, LC_CONCATENATION);
    double stake = (written.allocating > 0 ? written.cost : 0) + (is_small(computed, SMALL_BLOCK) ? computed.cost : 0) +
                   (is_small(made, TINY_BLOCK) && !lc_updated_variable(of->code).length ? made.cost : 0);
    return SAY(of, stake,
               "Making arrays of a few elements, each on the heap, is %s of this line. If their length is fixed, use a "
               "tuple, or an SVector or SMatrix of StaticArrays.%s",
               share_of_line(of, stake).text, keeps_arrays(of) ? "" : " Otherwise reuse one array.");
}

static lc_verdict reduced_array(const lc_advice_subject *of) {
    const char *reduction = lc_reduction_of_new_array(of->code);
    lc_operation_cost arrays = COST_OF(of, LC_BROADCAST, LC_OPERATOR, LC_NEW_ARRAY);
    if (!reduction || arrays.allocating <= 0 || mostly_dispatches(of)) return silence;
    return SAY(of, arrays.cost,
               "An array is made only for `%s` to read it%s. Pass a function or a generator in its place, as in "
               "%s(f, x) or %s(f(a, b) for (a, b) in zip(x, y)).",
               reduction, volume_of(of, arrays.blocks), reduction, reduction);
}

static lc_verdict unfused_arithmetic(const lc_advice_subject *of) {
    lc_operation_cost operators = COST_OF(of, LC_OPERATOR), arrays = COST_OF(of, LC_OPERATOR, LC_BROADCAST);
    bool is_one_of_several = COST_OF(of, LC_BROADCAST, LC_BROADCAST_IN_PLACE).cost > 0;
    if (operators.cost <= 0 || is_small(arrays, SMALL_BLOCK) || mostly_dispatches(of) ||
        (!is_one_of_several && operators.blocks.count < MANY_BLOCKS && !lc_has_several_operators(of->code)))
        return silence;
    /* `@.` would make a product of matrices one of elements. */
    const char *cure = COST_OF(of, LC_MATRIX_PRODUCT, LC_GENERIC_ALGEBRA, LC_THREADED_BLAS).cost > 0
                           ? "Put a dot before each that works by element, as in .+, and use mul! for the product"
                           : "Fuse them with dots, best into an array that exists: out .= a .* x .+ y. @. dots every "
                             "operator and call of a line";
    return SAY(of, arrays.cost, "Each operator on whole arrays, such as `%s` here, makes a new array%s. %s.",
               name_of(of, of->line->of[LC_OPERATOR].witness), volume_of(of, arrays.blocks), cure);
}

static lc_verdict replaced_array(const lc_advice_subject *of) {
    lc_text name = lc_updated_variable(of->code);
    lc_operation_cost result = COST_OF(of, LC_BROADCAST);
    if (!name.length || result.blocks.count < MANY_BLOCKS || is_small(result, SMALL_BLOCK) || mostly_dispatches(of))
        return silence;
    return SAY(of, result.allocating,
               "`%.*s` becomes a new array each time%s. Update it in place with .= or .+=, if its size stays and "
               "nothing else needs the old values.",
               (int)name.length, name.text, volume_of(of, result.blocks));
}

static lc_verdict fresh_result(const lc_advice_subject *of) {
    lc_operation_cost results = COST_OF(of, LC_NEW_ARRAY, LC_MATRIX_PRODUCT);
    if (results.blocks.count < MANY_BLOCKS || is_small(results, SMALL_BLOCK) || keeps_arrays(of) ||
        results.allocating < COSTLY_RESULTS * of->survey->running || mostly_dispatches(of))
        return silence;
    const lc_operation_cost *plain = &of->line->of[LC_NEW_ARRAY];
    const char *cure = of->line->of[LC_MATRIX_PRODUCT].allocating > plain->allocating ? "mul!(out, A, B)"
                       : lc_starts_with(name_of(of, plain->witness), "rand")          ? "rand! or randn!, of Random"
                                                                                      : ".=, fill!, map! or copyto!";
    return SAY(of, results.allocating,
               "A new array each time%s: allocating and freeing them is %s of this line. Unless each is kept, make one "
               "once, outside the loop, and fill it with %s.",
               volume_of(of, results.blocks), share_of_line(of, results.allocating).text, cure);
}

static lc_verdict printed_text(const lc_advice_subject *of) {
    lc_operation_cost text = COST_OF(of, LC_NEW_TEXT);
    if (!lc_prints_interpolation(of->code)) return silence;
    return SAY(of, text.cost,
               "A string is built only to be written, which is %s of this line. Pass its parts as separate arguments: "
               "print(io, a, \" \", b).",
               share_of_line(of, text.cost).text);
}

static lc_verdict eager_message(const lc_advice_subject *of) {
    double cost = COST_OF(of, LC_NEW_TEXT, LC_FORMATTING).cost;
    /* A callee that used the text would take time for that. */
    if (!lc_passes_message(of->code) || cost < 0.9 * of->line->whole.cost) return silence;
    return SAY(of, cost,
               "The message is built at every call, which is %s of this line. If it is seldom read, write "
               "lazy\"…\", which builds it only then.",
               share_of_line(of, cost).text);
}

static lc_verdict big_numbers(const lc_advice_subject *of) {
    lc_operation_cost results = COST_OF(of, LC_BIG_NUMBER);
    if (results.allocating < results.cost / 3) return silence;
    return SAY(of, results.allocating,
               "Each operation on a BigInt or BigFloat allocates its result, which is %s of this line. Work in place, "
               "with the package MutableArithmetics.",
               share_of_line(of, results.allocating).text);
}

/* A function that was inlined has no signature, so this takes the first from the witness inwards, or else outwards. */
static const char *signature_of(const lc_profile *profile, const lc_operation_cost *operation) {
    lc_string signature = 0;
    for (lc_stack_id at = operation->deepest; at && (at >= operation->witness || !signature);
         at = profile->stacks.items[at].parent) {
        const lc_function *function = lc_stack_function(profile, at);
        if (function->signature && function->language == LC_LANGUAGE_JULIA) signature = function->signature;
    }
    return lc_profile_text(profile, signature);
}

static bool mentions_any(const char *text, const char *const *parts) {
    while (*parts && !strstr(text, *parts)) parts++;
    return *parts;
}

#define MENTIONS(text, ...) mentions_any(text, (const char *const[]){__VA_ARGS__, NULL})

static lc_verdict generic_algebra(const lc_advice_subject *of) {
    const lc_operation_cost *product = &of->line->of[LC_GENERIC_ALGEBRA];
    const char *types = signature_of(of->survey->profile, product), *why;
    if (product->cost <= 0 || MENTIONS(types, "Big", "Rational", "Dual", "Sparse", "Int128", "Float16")) return silence;
    if (MENTIONS(types, "Matrix{Int", "Matrix{UInt", "Matrix{Bool", "BitMatrix"))
        why = "a matrix holds integers. Convert it once with float(A), if the results fit a float exactly";
    else if (MENTIONS(types, "Float32", "ComplexF32") && MENTIONS(types, "Float64", "ComplexF64"))
        why = "Float32 and Float64 are mixed. Give all of the arrays one element type";
    else if (MENTIONS(types, "SubArray{Float", "SubArray{ComplexF", "PermutedDimsArray{Float", "ReshapedArray{Float"))
        why = "a view's elements do not lie in plain columns. Copy it once, outside the loop, with Matrix(A)";
    else
        return silence;
    return SAY(of, product->cost, "This product runs in Julia's generic loop, and not in BLAS, because %s.", why);
}

/* With one thread of Julia's, BLAS is right to use the other cores. */
static bool several_threads_call_blas(const lc_survey *survey) {
    const lc_profile *profile = survey->profile;
    lc_thread_id first = 0;
    for (size_t row = 0; row < profile->samples.count; row++) {
        lc_stack_survey state = survey->stacks[profile->samples.stacks[row]];
        const char *witness = lc_profile_text(profile, lc_stack_function(profile, state.witness)->name);
        if (state.operation != LC_THREADED_BLAS || !lc_starts_with(witness, "exec_blas")) continue;
        lc_thread_id thread = profile->contexts.items[profile->samples.contexts[row]].thread;
        if (first && thread != first && profile->threads.items[thread].process == profile->threads.items[first].process)
            return true;
        first = thread;
    }
    return false;
}

static lc_verdict nested_threads(const lc_advice_subject *of) {
    double cost = COST_OF(of, LC_THREADED_BLAS).cost;
    if (cost <= 0 || !several_threads_call_blas(of->survey)) return silence;
    return (lc_verdict){cost, "Several of Julia's threads call BLAS, and compete for its own threads. Call "
                              "BLAS.set_num_threads(1) before the loop."};
}

static lc_verdict top_level_loop(const lc_advice_subject *of) {
    const lc_operation_cost *own = &of->line->of[LC_OWN_WORK];
    /* Only a loop can dispatch for so long. */
    if (own->dispatch_samples < FEWEST_DISPATCH_SAMPLES || !lc_is_at_top_level(of->survey->profile, own->witness))
        return silence;
    return (lc_verdict){own->cost,
                        "This loop is at top level, where a variable is global and may have any type, so its "
                        "calls are dispatched at run time. Move it into a function, and pass in what it uses."};
}

static lc_verdict deprecated_call(const lc_advice_subject *of) {
    const lc_operation_cost *warning = &of->line->of[LC_DEPRECATION];
    if (warning->cost <= 0) return silence;
    return SAY(of, warning->cost,
               "`%s` is deprecated, and takes a backtrace at every call to decide whether to warn. Call what its "
               "warning names.",
               name_of(of, of->survey->profile->stacks.items[warning->witness].parent));
}

static lc_verdict squared_abs(const lc_advice_subject *of) {
    if (!lc_squares_abs(of->code)) return silence;
    return (lc_verdict){COST_OF(of, LC_COMPLEX_ABS).cost,
                        "`abs` of a complex number takes a root, which is then squared. Write abs2(z)."};
}

static lc_verdict rounded_ratio(const lc_advice_subject *of) {
    const char *division = lc_integer_division_for(of->code);
    if (!division || COST_OF(of, LC_INTEGER_RATIO).cost <= 0) return silence;
    return SAY(of, COST_OF(of, LC_INTEGER_RATIO, LC_ROUNDING).cost,
               "Two integers are divided as floats, and the result is rounded. Write %s(a, b).", division);
}

static lc_verdict fetched_future(const lc_advice_subject *of) {
    if (COST_OF(of, LC_FUTURE_FETCH).cost <= 0 || !MENTIONS(of->code, "fetch(@spawnat", "fetch(remotecall("))
        return silence;
    return (lc_verdict){of->line->whole.cost,
                        "Starting the call, fetching its value and freeing that are separate messages. "
                        "remotecall_fetch(f, worker, arguments...) needs one round trip."};
}

const lc_advice_rule lc_julia_advice_rules[] = {
    {"slice-copy", array_slice},
    {"slice-copy", text_slice},
    {"stride", row_slice},
    {"regrowing", growing_text},
    {"regrowing", growing_array},
    {"small-arrays", small_arrays},
    {"temporaries", reduced_array},
    {"temporaries", unfused_arithmetic},
    {"temporaries", replaced_array},
    {"temporaries", fresh_result},
    {"temporaries", printed_text},
    {"temporaries", eager_message},
    {"temporaries", big_numbers},
    {"generic-fallback", generic_algebra},
    {"oversubscribed", nested_threads},
    {LC_TOP_LEVEL_LOOP, top_level_loop},
    {"deprecated", deprecated_call},
    {"cheaper-call", squared_abs},
    {"cheaper-call", rounded_ratio},
    {"cheaper-call", fetched_future},
    {0},
};
