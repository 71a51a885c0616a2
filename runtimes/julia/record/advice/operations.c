#include "runtimes/julia/record/advice/operations.h"

#include <string.h>

#include "query/causes/classifier.h"
#include "query/path.h"
#include "runtimes/julia/julia.h"

/* Names are exact, since `*` is one of them. Both lists are separated by spaces. The first row that matches decides. */
typedef struct {
    lc_line_operation operation;
    const char *functions, *files;
} rule;

#define ARRAY_FILES "array.jl abstractarray.jl multidimensional.jl boot.jl"

static const rule when_called[] = {
    {LC_INDEXING, "getindex", "array.jl abstractarray.jl"},
    {LC_TEXT_SLICE, "getindex", "string.jl"},
    {LC_LITERAL, "vect hvcat typed_hvcat hvcat_fill!", ARRAY_FILES},
    {LC_LITERAL, "cross", "generic.jl"},
    {LC_OPERATOR, "+ - * / \\", "arraymath.jl"},
    {LC_BROADCAST, "materialize", "broadcast.jl"},
    {LC_BROADCAST_IN_PLACE, "materialize!", "broadcast.jl"},
    {LC_NEW_ARRAY, "zeros ones fill similar copy collect map Array", ARRAY_FILES},
    {LC_NEW_ARRAY, "rand randn", "Random.jl normal.jl"},
    {LC_MATRIX_PRODUCT, "*", "matmul.jl"},
    {LC_CONCATENATION, "vcat hcat cat", ARRAY_FILES " special.jl"},
    {LC_NEW_TEXT, "* string", "basic.jl io.jl substring.jl"},
    {LC_BIG_NUMBER, "+ - * / ^ div rem", "gmp.jl mpfr.jl"},
    {LC_COMPLEX_ABS, "abs", "complex.jl"},
    {LC_INTEGER_RATIO, "/", "int.jl"},
    {LC_ROUNDING, "trunc floor ceil", "float.jl rounding.jl"},
    {LC_FUTURE_FETCH, "fetch", "remotecall.jl"},
    {0},
};

static const rule in_indexing[] = {
    {LC_RANGE_SLICE, "similar copyto!", "array.jl"},
    {LC_ANY_SLICE, "_unsafe_getindex", "multidimensional.jl"},
    {LC_LITERAL, "Array", "boot.jl"}, /* as in Float64[a, b] */
    {0},
};

/* The compiler may give an operator's code the line of the broadcast beside it. */
static const rule in_broadcast[] = {{LC_OPERATOR, "+ - * /", "arraymath.jl"}, {0}};
static const rule in_text[] = {{LC_FORMATTING, "show dec", "Ryu.jl intfuncs.jl show.jl"}, {0}};

/* Functions with these names and no underscore before them may still choose BLAS. */
static const rule anywhere[] = {
    {LC_GENERIC_ALGEBRA,
     "_generic_matmatmul! _generic_matmatmul_nonadjtrans! _generic_matmatmul_adjtrans! _generic_matmatmul_generic! "
     "_generic_matvecmul! __generic_matvecmul!",
     "matmul.jl"},
    {LC_DEPRECATION, "depwarn", "deprecated.jl"},
    {0},
};

static bool is_listed(const char *list, const char *word) {
    size_t length = strlen(word);
    for (const char *at = list; length && (at = strstr(at, word)); at += length)
        if ((at == list || at[-1] == ' ') && (!at[length] || at[length] == ' ')) return true;
    return false;
}

static uint8_t first_match(const rule *rules, const char *name, const char *file) {
    for (; rules->functions; rules++)
        if (is_listed(rules->functions, name) && is_listed(rules->files, file)) return (uint8_t)rules->operation;
    return LC_OWN_WORK;
}

bool lc_comes_with_julia(const char *path) {
    return path[0] != '/' || lc_path_within(path, "share/julia") || lc_path_within(path, "stdlib/v*");
}

lc_frame_roles lc_roles_of(const lc_profile *profile, lc_frame_id frame) {
    const lc_function *function = lc_frame_function(profile, frame);
    const char *name = lc_profile_text(profile, function->name);
    const char *path = lc_profile_text(profile, profile->frames.items[frame].file), *file = lc_base_name(path);
    if (function->language != LC_LANGUAGE_JULIA) {
        bool is_blas = lc_matches_any("exec_blas* blas_thread_server", name);
        return (lc_frame_roles){true, .in_threads = is_blas ? LC_THREADED_BLAS : LC_OWN_WORK};
    }
    if (strcmp(name, LC_MACRO_BODY) == 0) return (lc_frame_roles){.is_known = true};
    if (!lc_comes_with_julia(path)) return (lc_frame_roles){true, .when_called = LC_OTHER_CALL};
    uint8_t called = first_match(when_called, name, file);
    /* With three operands or more, and under @views, a function lies between the line and the operation. */
    bool is_relay = (is_listed("+ * afoldl", name) && !strcmp(file, "operators.jl")) || !strcmp(name, "maybeview");
    return (lc_frame_roles){true,
                            .starts_threads = strcmp(name, "threading_run") == 0,
                            .when_called = called || is_relay ? called : LC_OTHER_CALL,
                            .in_indexing = first_match(in_indexing, name, file),
                            .in_broadcast = first_match(in_broadcast, name, file),
                            .in_text = first_match(in_text, name, file),
                            .anywhere = first_match(anywhere, name, file)};
}

lc_line_operation lc_operation_below(lc_line_operation above, lc_frame_roles roles, bool in_threads) {
    if (above == LC_DEPRECATION) return above;
    if (roles.anywhere) return roles.anywhere;
    if (in_threads && roles.in_threads) return roles.in_threads;
    lc_line_operation refined = above == LC_OWN_WORK    ? roles.when_called
                                : above == LC_INDEXING  ? roles.in_indexing
                                : above == LC_BROADCAST ? roles.in_broadcast
                                : above == LC_NEW_TEXT  ? roles.in_text
                                                        : LC_OWN_WORK;
    return refined ? refined : above;
}
