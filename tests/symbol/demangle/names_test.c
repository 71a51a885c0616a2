#include <string.h>

#include "runtimes/julia/symbol/names.h"
#include "support/unit.h"
#include "symbol/demangle/names.h"
#include "symbol/dwarf/paths.h"
#include "symbol/ranges.h"

typedef struct {
    const char *raw, *name, *signature;
} example;

static void check(void (*read)(lc_name *, const char *), const example *examples, size_t count) {
    lc_name name = {0};
    for (size_t i = 0; i < count; i++) {
        read(&name, examples[i].raw);
        assert_string_equal(lc_buffer_text(&name.name), examples[i].name);
        assert_string_equal(lc_buffer_text(&name.signature), examples[i].signature);
    }
    lc_name_free(&name);
}

static void from_symbol(lc_name *name, const char *symbol) {
    lc_name_from_symbol(name, symbol);
}

static void from_julia_symbol(lc_name *name, const char *symbol) {
    lc_buffer text = {0};
    assert_true(lc_julia_name_in_symbol(symbol, &text));
    lc_name_from_julia(name, lc_buffer_text(&text));
    LC_ARRAY_FREE(text);
}

TEST(reads_symbols) {
    static const example examples[] = {
        {"solve.constprop.0.isra.0", "solve", ""},
        {"solve.part.0.cold", "solve", ""},
        {"solve.lto_priv.3", "solve", ""},
        {"main._omp_fn.1", "main", ""},
        {"main.work", "main.work", ""},
        {"memcpy@@GLIBC_2.14", "memcpy", ""},
        {"__physics_MOD_relax._omp_fn.0", "physics::relax", ""},
        {"_ZNK2ns4GridIfE4stepIdEET_i.isra.0", "ns::Grid::step", "<double>(int) const"},
        {"_ZZ4mainENKUliE_clEi", "main::lambda", "(int) const"},
        {"_ZN12_GLOBAL__N_14workEv", "work", "()"},
        {"_Z4nameB5cxx11v", "name", "()"},
        {"_ZN3app4main17h0123456789abcdefE.llvm.123", "app::main", ""},
        {"_ZN3app4main28_$u7b$$u7b$closure$u7d$$u7d$17h0123456789abcdefE", "app::main::closure", ""},
        {"_RINvCs1234_3app3sumdEB2_", "app::sum", "<f64>"},
        {"_Znot_mangled", "_Znot_mangled", ""},
    };
    check(from_symbol, examples, LC_COUNT_OF(examples));
}

TEST(splits_cpp_names) {
    static const example examples[] = {
        {"std::vector<int, std::allocator<int> >::operator[](unsigned long)", "std::vector::operator[]",
         "(unsigned long)"},
        {"std::operator<< <char>(std::ostream&, char)", "std::operator<<", "<char>(std::ostream&, char)"},
        {"operator< <A>(A, A)", "operator<", "<A>(A, A)"},
        {"operator><A>(A, A)", "operator>", "<A>(A, A)"},
        {"Ptr<A>::operator->() const", "Ptr::operator->", "() const"},
        {"Less::operator()(int) &&", "Less::operator()", "(int) &&"},
        {"operator new[](unsigned long)", "operator new[]", "(unsigned long)"},
        {"A::operator std::vector<int>() const", "A::operator std::vector<int>", "() const"},
        {"operators::apply(int)", "operators::apply", "(int)"},
        {"A<(1)>(2)>::~A()", "A::~A", "()"},
        {"sort<&A::operator<>(int)", "sort", "<&A::operator<>(int)"},
        {"run(int) const::{lambda(auto:1)#2}::operator()<int>(int) const", "run::lambda", "<int>(int) const"},
        {"main::$_0::operator()() const", "main::lambda", "() const"},
        {"std::__cxx11::basic_string<char>::size() const", "std::basic_string::size", "() const"},
    };
    check(lc_name_from_cpp, examples, LC_COUNT_OF(examples));
}

TEST(splits_rust_names) {
    static const example examples[] = {
        {"<app::Grid<T> as core::fmt::Debug>::fmt", "app::Grid::fmt", " as core::fmt::Debug"},
        {"<alloc::vec::Vec<u8>>::push", "alloc::vec::Vec::push", ""},
        {"alloc::vec::Vec<T,A>::push", "alloc::vec::Vec::push", ""},
        {"core::num::<impl u64>::pow", "u64::pow", ""},
        {"core::slice::<impl [T]>::len", "slice::len", ""},
        {"<*mut app::Grid>::add", "pointer::add", ""},
        {"<&mut <app::A>::f::{closure#0} as ops::FnMut>::call_mut", "app::A::f::closure::call_mut", " as ops::FnMut"},
        {"app::<impl ops::Add<f64> for app::Point>::add", "app::Point::add", " as ops::Add<f64>"},
        {"core::ptr::drop_in_place<fn() -> a::B>", "core::ptr::drop_in_place", "<fn() -> a::B>"},
        {"app::apply::<app::main::{closure#0}>::{closure#1}", "app::apply::closure", "<app::main::{closure#0}>"},
    };
    check(lc_name_from_rust, examples, LC_COUNT_OF(examples));
}

TEST(reads_julia_names) {
    static const example names[] = {
        {"step!;", "step!", ""},
        {"#solve#12", "solve", ""},
        {"#2", "closure", "#2"},
        {"#2#3;", "closure", "#2#3"},
        {"#solve##0;", "solve::closure", "#0"},
        {"##core#235", "core", ""},
        {"top-level scope", "top-level scope", ""},
    };
    static const example symbols[] = {
        {"julia_stepNOT._123", "step!", ""},   {"julia_stepNOT._123.2", "step!", ""},
        {"julia_YY.solveYY.1_7", "solve", ""}, {"julia_LT.EQ._45", "<=", ""},
        {"julia__sort!_9", "_sort!", ""},      {"japi1_topSUB.level20.scope_13", "top-level scope", ""},
    };
    check(lc_name_from_julia, names, LC_COUNT_OF(names));
    check(from_julia_symbol, symbols, LC_COUNT_OF(symbols));
    assert_true(lc_is_julia_glue("jfptr_step_124") && lc_is_julia_glue("julia_f_1.autoinit_trampoline"));
    assert_false(lc_is_julia_glue("julia_jfptr_1"));
}

TEST(any_text_gives_a_name_of_bounded_length) {
    static const char *const pieces[] = {
        "<",  ">",  "(", ")", "[",     "{",  "::", "operator", " as ", "<impl ", " for ",
        "->", "$_", "a", ".", "[abi:", "_Z", "#",  "_MOD_",    "__",   ";",      "@"};
    void (*const readers[])(lc_name *, const char *) = {from_symbol, lc_name_from_cpp, lc_name_from_rust,
                                                        lc_name_from_julia};
    uint64_t seed = 1;
    lc_name name = {0};
    lc_buffer text = {0};
    for (int round = 0; round < 100000; round++) {
        text.count = 0;
        for (uint32_t left = random_below(&seed, 9); left; left--)
            lc_buffer_add_text(&text, pieces[random_below(&seed, LC_COUNT_OF(pieces))]);
        char *exact = lc_format("%s", lc_buffer_text(&text));
        readers[round % LC_COUNT_OF(readers)](&name, exact);
        assert_in_range(name.name.count + name.signature.count, 0, 3 * text.count + 16);
        free(exact);
    }
    LC_ARRAY_FREE(text);
    lc_name_free(&name);
}

TEST(completes_and_folds_paths) {
    static const char *const examples[][3] = {
        {"/a/b", "../c/./d.c", "/a/c/d.c"},
        {"/a", "/b//c.c", "/b/c.c"},
        {"/", "../../c.c", "/c.c"},
        {"./malloc", "./malloc/malloc.c", "malloc/malloc.c"},
        {"./malloc", "../sysdeps/x.h", "sysdeps/x.h"},
        {".", "../../a/../b.jl", "../../b.jl"},
        {NULL, "./REPL[3]", "REPL[3]"},
    };
    lc_arena arena = {0};
    for (size_t i = 0; i < LC_COUNT_OF(examples); i++)
        assert_string_equal(lc_source_path(&arena, examples[i][0], examples[i][1]), examples[i][2]);
    lc_arena_free(&arena);
}

TEST(ranges_agree_with_a_plain_search) {
    uint64_t seed = 2, base = UINT64_C(0x7f0000000000) - 50000, starts[500], ends[500];
    lc_ranges ranges = {0};
    for (uint32_t i = 0; i < LC_COUNT_OF(starts); i++) {
        starts[i] = base + random_below(&seed, 100000);
        ends[i] = starts[i] + random_below(&seed, i % 50 ? 200 : 5000);
        lc_ranges_add(&ranges, starts[i], ends[i], i);
    }
    lc_ranges_sort(&ranges);
    for (uint64_t address = base; address < base + 101000; address += 13) {
        int64_t best = -1;
        for (uint32_t i = 0; i < LC_COUNT_OF(starts); i++)
            if (starts[i] <= address && address < ends[i] && (best < 0 || starts[i] >= starts[best])) best = i;
        const lc_range *found = lc_ranges_find(&ranges, address);
        assert_int_equal(found ? (int64_t)found->value : -1, best);
    }
    LC_ARRAY_FREE(ranges.list);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_symbols),
        cmocka_unit_test(splits_cpp_names),
        cmocka_unit_test(splits_rust_names),
        cmocka_unit_test(reads_julia_names),
        cmocka_unit_test(any_text_gives_a_name_of_bounded_length),
        cmocka_unit_test(completes_and_folds_paths),
        cmocka_unit_test(ranges_agree_with_a_plain_search),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
