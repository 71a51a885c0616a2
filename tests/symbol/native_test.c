#include <dlfcn.h>
#include <elf.h>

#include "symbol/workshop.h"

static const char *expected_name(workshop *shop, const char *source, uint32_t line) {
    while (--line) source = strchr(source, '\n') + 1;
    const char *name = strstr(source, " is ") + strlen(" is ");
    return lc_arena_text(&shop->arena, name, strcspn(name, "\n"));
}

/* Functions with one name are one function. */
static void assert_no_twins(const lc_profile *profile) {
    for (size_t i = 1; i < profile->functions.count; i++)
        for (size_t j = 1; j < i; j++)
            if (profile->functions.items[i].name == profile->functions.items[j].name)
                fail_msg("two functions are named %s", lc_profile_text(profile, profile->functions.items[i].name));
}

static void check_marks(workshop *shop, const char *source, lc_language language) {
    start_afresh(shop);
    lc_binary *binary = add_file(shop, "program");
    const char *path = lc_arena_format(&shop->arena, "%s/src/%s", shop->folder, source), *text = text_in(shop, path);
    size_t count = 0;
    for (char *at = text_in(shop, "marks"); *at; at++, count++) {
        uint64_t address = strtoull(at, &at, 16);
        uint32_t line = (uint32_t)strtoul(at, &at, 10);
        lc_frame frame = innermost_frame(shop, binary, address);
        lc_function function = function_at(shop, binary, address);
        assert_string_equal(text_of(shop, function.name), expected_name(shop, text, line));
        assert_string_equal(text_of(shop, frame.file), path);
        assert_int_equal(frame.line, line);
        assert_int_equal(function.language, language);
        assert_string_equal(text_of(shop, function.module), "program");
    }
    assert_in_range(count, 4, 10);
    assert_no_twins(shop->profile);
    assert_int_equal(shop->profile->notes.count, 0);
}

static void check_builds(workshop *shop, const char *compiler, const char *source, lc_language language,
                         const char *const *options) {
    need(shop, compiler);
    for (; *options; options++) {
        print_message("%s %s\n", compiler, *options);
        build(shop, lc_arena_format(&shop->arena, "%s %s", compiler, *options), source);
        check_marks(shop, source, language);
    }
}

#define CHECK_BUILDS(compiler, source, language, ...)                                                                  \
    check_builds(*state, compiler, source, language, (const char *[]){__VA_ARGS__, NULL})

TEST(names_c_from_gcc) {
    CHECK_BUILDS("gcc", "program.c", LC_LANGUAGE_C, "-O0 -g", "-O3 -gdwarf-4 -fopenmp", "-O3 -gdwarf-5 -fopenmp",
                 "-O2 -g1", "-O2 -g -flto -fopenmp", "-O2 -g -gsplit-dwarf", "-O2 -gdwarf-4 -gsplit-dwarf",
                 "-O2 -g -gz", "-O2 -g -gz=zlib-gnu", "-O2 -g -Wl,--compress-debug-sections=zstd");
}

TEST(names_c_from_clang) {
    CHECK_BUILDS("clang", "program.c", LC_LANGUAGE_C, "-O2 -gdwarf-4", "-O2 -gdwarf-5 -ffunction-sections",
                 "-O2 -gline-tables-only");
}

TEST(names_cpp_from_gcc) {
    CHECK_BUILDS("g++", "program.cpp", LC_LANGUAGE_CPP, "-O0 -g -fopenmp", "-O2 -g -fopenmp", "-O2 -g -flto -fopenmp",
                 "-O2 -gdwarf-4 -fdebug-types-section");
}

TEST(names_cpp_from_clang) {
    CHECK_BUILDS("clang++", "program.cpp", LC_LANGUAGE_CPP, "-O0 -g", "-O2 -g");
}

TEST(names_fortran) {
    CHECK_BUILDS("gfortran", "program.F90", LC_LANGUAGE_FORTRAN, "-O0 -g", "-O2 -g -fopenmp", "-O2 -g -flto -fopenmp");
}

TEST(names_rust) {
    CHECK_BUILDS("rustc", "program.rs", LC_LANGUAGE_RUST, "-O -g", "-O -g -C symbol-mangling-version=v0");
}

TEST(follows_what_dwz_moved_to_a_common_file) {
    workshop *shop = *state;
    need(shop, "dwz");
    build(shop, "g++ -O2 -g", "program.cpp");
    RUN(shop, "cp program twin && dwz -m common.debug program twin");
    check_marks(shop, "program.cpp", LC_LANGUAGE_CPP);
}

TEST(finds_separate_debug_files) {
    workshop *shop = *state;
    build(shop, "gcc -O2 -g -Wl,--build-id=none", "program.c");
    RUN(shop, "objcopy --only-keep-debug program p.debug && objcopy -S --add-gnu-debuglink=p.debug program");
    check_marks(shop, "program.c", LC_LANGUAGE_C);
    RUN(shop, "mkdir .debug && mv p.debug .debug");
    check_marks(shop, "program.c", LC_LANGUAGE_C);

    build(shop, "gcc -O2 -g -Wl,--build-id=0xabcdef01", "program.c");
    RUN(shop, "mkdir abcdef01 && objcopy --only-keep-debug program abcdef01/debuginfo && strip program");
    setenv("DEBUGINFOD_CACHE_PATH", shop->folder, 1);
    check_marks(shop, "program.c", LC_LANGUAGE_C);
}

TEST(agrees_with_addr2line_on_every_instruction) {
    workshop *shop = *state;
    build(shop, "gcc -O2 -gdwarf-4", "program.c");
    RUN(shop,
        "objdump -d -j .text program | awk '/^0/ { wanted = /<(main|cloned|innermost)/ } "
        "wanted && /^ .*\\t.*\\t/ && !/nop|xchg/ { print $1 }' | tr -d : | addr2line -a -i -s -e program | "
        "awk '/^0x/ { if (at) print at, places; at = $1; places = \"\"; next } { places = $1 \" \" places }' >known");
    lc_binary *binary = add_file(shop, "program");
    size_t count = 0;
    for (char *rest = text_in(shop, "known"), *line; (line = strsep(&rest, "\n")) && *line; count++) {
        uint64_t address = strtoull(line, &line, 16);
        assert_string_equal(places_at(shop, binary, address), line + 1);
    }
    assert_true(count > 30);
}

TEST(gives_line_0_the_line_before_it) {
    workshop *shop = *state;
    need(shop, "clang");
    RUN(shop, "printf 'void f(void) {\\n__asm__(\"nop\");\\n__asm__(\".loc 1 0; merged: nop\");\\n}' >zero.c && "
              "clang -gdwarf-4 -shared zero.c -o zero.so");
    uint64_t address = address_from(shop, "nm zero.so | grep merged");
    RUN(shop, "addr2line -e zero.so %" PRIx64 " | grep -q ':[?0]'", address);
    assert_string_equal(places_at(shop, add_file(shop, "zero.so"), address), "zero.c:3 ");
}

TEST(keeps_a_relative_path_relative) {
    workshop *shop = *state;
    build(shop, "gcc -O2 -g -fdebug-prefix-map=$PWD=./package", "program.c");
    lc_frame frame = innermost_frame(shop, add_file(shop, "program"), address_from(shop, "cat marks"));
    assert_string_equal(text_of(shop, frame.file), "package/src/program.c");
}

TEST(names_clones_and_stubs_without_dwarf) {
    workshop *shop = *state;
    build(shop, "gcc -O3", "program.c");
    lc_binary *binary = add_file(shop, "program");
    assert_ptr_equal(binary, add_file(shop, "program"));
    assert_string_equal(name_at(shop, binary, address_from(shop, "nm program | grep 'cloned\\.'")), "cloned");
    assert_string_equal(name_at(shop, binary, address_from(shop, "nm program | grep -w _init") + 4), "_init");
    uint64_t stub = address_from(shop, "objdump -d program | grep '<getenv@plt>:'");
    assert_string_equal(name_at(shop, binary, stub + 6), "getenv@plt");
}

TEST(makes_one_row_of_a_stripped_function) {
    workshop *shop = *state;
    build(shop, "gcc -O0 -rdynamic", "program.c");
    uint64_t hidden = address_from(shop, "nm program | grep cloned"),
             main = address_from(shop, "nm program | grep -w main");
    RUN(shop, "strip program");
    lc_binary *binary = add_file(shop, "program");
    assert_string_equal(name_at(shop, binary, hidden + 9), lc_arena_format(&shop->arena, "program+0x%" PRIx64, hidden));
    assert_int_equal(function_at(shop, binary, hidden + 9).flags, LC_FUNCTION_NO_SYMBOL);
    assert_string_equal(name_at(shop, binary, main + 9), "main");
    assert_int_equal(shop->profile->notes.count, 0);
}

TEST(gives_the_c_library_its_public_names) {
    workshop *shop = *state;
    static const char *const names[] = {"malloc", "free", "calloc", "write", "puts", "__libc_start_main", "qsort"};
    void *library = dlopen("libc.so.6", RTLD_LAZY);
    for (size_t i = 0; i < LC_COUNT_OF(names); i++) {
        Dl_info info;
        char *entry = dlsym(library, names[i]);
        assert_true(dladdr(entry, &info));
        lc_inline_stack location = frames_at(shop, add_file(shop, info.dli_fname), entry - (char *)info.dli_fbase);
        assert_string_equal(text_of(shop, lc_frame_function(shop->profile, location.frames[0])->name), names[i]);
    }
}

TEST(names_the_vdso) {
    workshop *shop = *state;
    void *vdso = dlopen("linux-vdso.so.1", RTLD_LAZY | RTLD_NOLOAD);
    Dl_info info;
    char *entry = vdso ? dlsym(vdso, "__vdso_clock_gettime") : NULL;
    if (!entry || !dladdr(entry, &info)) {
        print_message("this process has no vDSO\n");
        skip();
        return;
    }
    const Elf64_Ehdr *header = info.dli_fbase;
    size_t length = header->e_shoff + header->e_shnum * sizeof(Elf64_Shdr);
    lc_binary *binary =
        lc_symbolizer_add_image(shop->symbolizer, "[vdso]", memcpy(lc_alloc(length, 1), header, length), length);
    assert_string_equal(name_at(shop, binary, entry - (char *)info.dli_fbase), "clock_gettime");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        WORKSHOP_TEST(names_c_from_gcc),
        WORKSHOP_TEST(names_c_from_clang),
        WORKSHOP_TEST(names_cpp_from_gcc),
        WORKSHOP_TEST(names_cpp_from_clang),
        WORKSHOP_TEST(names_fortran),
        WORKSHOP_TEST(names_rust),
        WORKSHOP_TEST(follows_what_dwz_moved_to_a_common_file),
        WORKSHOP_TEST(finds_separate_debug_files),
        WORKSHOP_TEST(agrees_with_addr2line_on_every_instruction),
        WORKSHOP_TEST(gives_line_0_the_line_before_it),
        WORKSHOP_TEST(keeps_a_relative_path_relative),
        WORKSHOP_TEST(names_clones_and_stubs_without_dwarf),
        WORKSHOP_TEST(makes_one_row_of_a_stripped_function),
        WORKSHOP_TEST(gives_the_c_library_its_public_names),
        WORKSHOP_TEST(names_the_vdso),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
