#include "runtimes/julia/julia.h"
#include "symbol/workshop.h"

static lc_binary *add_jit_object(workshop *shop, const char *path) {
    lc_buffer bytes = contents_of(path);
    return lc_symbolizer_add_image(shop->symbolizer, NULL, bytes.items, bytes.count);
}

static void assert_function(workshop *shop, const char *name, const char *module, const char *file_ending) {
    for (size_t i = 1; i < shop->profile->functions.count; i++) {
        lc_function function = shop->profile->functions.items[i];
        const char *file = text_of(shop, function.file);
        if (!lc_ends_with(text_of(shop, function.name), name) || !lc_ends_with(file, file_ending)) continue;
        assert_string_equal(text_of(shop, function.module), module);
        assert_int_equal(function.language, LC_LANGUAGE_JULIA);
        if (*file_ending == '/')
            assert_int_equal(access(file, R_OK), 0);
        else
            assert_string_equal(file, file_ending);
        return;
    }
    fail_msg("no function %s in %s", name, file_ending);
}

/* More objects than stay open, so that the first has to be read again. */
static void check_many_objects(workshop *shop, const char *path, uint64_t address) {
    lc_binary *first = add_jit_object(shop, path);
    const char *before = places_at(shop, first, address - 1), *expected = "";
    size_t functions = 0;
    for (int i = 0; i < 1000; i++) {
        expected = places_at(shop, add_jit_object(shop, path), address);
        if (!i) functions = shop->profile->functions.count;
    }
    assert_string_equal(places_at(shop, first, address), expected);
    assert_string_equal(places_at(shop, first, address - 1), before);
    assert_int_equal(shop->profile->functions.count, functions);
}

static void check_julia(workshop *shop, const char *julia) {
    start_afresh(shop);
    RUN(shop,
        "mkdir -p Sample/src && cp '" FIXTURES "/Sample.jl' Sample/src && ENABLE_GDBLISTENER=1 "
        "JULIA_DEPOT_PATH=$PWD/depot: JULIA_LOAD_PATH=$PWD:@stdlib timeout -s KILL 100 '%s' --startup-file=no "
        "'" FIXTURES "/program.jl' >known",
        julia);
    char *rest = text_in(shop, "known");
    lc_runtimes_note_file(&shop->process, strsep(&rest, "\n"));
    assert_int_equal(shop->profile->library_roots.count, 2);
    size_t jit = 0, system = 0, package = 0, glue = 0;
    for (char *line; (line = strsep(&rest, "\n")) && *line;) {
        const char *path = strsep(&line, "\t");
        uint64_t address = strtoull(strsep(&line, "\t"), NULL, 16);
        bool is_jit = *path != '/';
        assert_string_equal(places_at(shop, is_jit ? add_jit_object(shop, path) : add_file(shop, path), address), line);
        if (is_jit && !jit++) check_many_objects(shop, path, address);
        system += lc_ends_with(path, "/sys.so");
        package += strstr(path, "/compiled/") != NULL;
        glue += !*line;
    }
    assert_true(jit && system && package && glue);
    assert_function(shop, "step!", "", "/program.jl");
    assert_function(shop, "helper", "", "/program.jl");
    assert_function(shop, "closure", "", "/program.jl");
    assert_function(shop, "typed", "", "REPL[3]");
    assert_function(shop, "outer!", "Sample", "/Sample/src/Sample.jl");
    assert_function(shop, "exec_options", "Base", "/share/julia/base/client.jl");
    assert_function(shop, "eval", "Core", "/share/julia/base/boot.jl");
    assert_int_equal(shop->profile->notes.count, 0);
}

TEST(agrees_with_julia_on_jit_code_and_images) {
    workshop *shop = *state;
    const char *listed = getenv("LINECOST_TEST_JULIAS");
    if (!listed || !*listed) {
        print_message("LINECOST_TEST_JULIAS names no Julia\n");
        skip();
        return;
    }
    for (char *rest = lc_arena_format(&shop->arena, "%s", listed); rest;) check_julia(shop, strsep(&rest, ":"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        WORKSHOP_TEST(agrees_with_julia_on_jit_code_and_images),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
