/* Each test runs against every Julia in LINECOST_TEST_JULIAS, which prints the expected values itself. */
#include <fcntl.h>
#include <ftw.h>
#include <gelf.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/strings.h"
#include "os/maps.h"
#include "runtimes/julia/symbol/process/process.h"
#include "support/unit.h"
#include "symbol/symbolizer.h"

static struct {
    const char *program;
    char *stripped_copy; /* the folder for one, or NULL to run the program itself */
    pid_t pid;
    FILE *input, *output;
    lc_julia_process *reader;
} julia;

typedef struct {
    char line[4096];
    uint64_t address;
    const char *parts[4];
} fact;

static int start_julia(void **state __attribute__((unused))) {
    int input[2], output[2];
    if (pipe2(input, O_CLOEXEC) || pipe2(output, O_CLOEXEC)) return -1;
    julia.pid = fork();
    if (!julia.pid) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        dup2(input[0], STDIN_FILENO);
        dup2(output[1], STDOUT_FILENO);
        unsetenv("ENABLE_GDBLISTENER");
        const char *script = TESTS_FOLDER "/runtimes/julia/process_target.jl";
        if (julia.stripped_copy)
            execl(julia.program, julia.program, "--startup-file=no", "--compile=min",
                  TESTS_FOLDER "/runtimes/julia/process_strip.jl", julia.stripped_copy, script, (char *)NULL);
        else
            execl(julia.program, julia.program, "--startup-file=no", "-O0", script, (char *)NULL);
        _exit(127);
    }
    close(input[0]);
    close(output[1]);
    julia.input = fdopen(input[1], "w");
    julia.output = fdopen(output[0], "r");
    julia.reader = lc_julia_process_open(julia.pid);
    /* A question that comes before Julia has loaded must not spoil the later ones. */
    return !julia.stripped_copy && lc_julia_identify(julia.reader, 1).module != NULL;
}

static void kill_julia(void) {
    if (julia.pid <= 0) return;
    kill(julia.pid, SIGKILL);
    waitpid(julia.pid, NULL, 0);
    julia.pid = 0;
}

static int stop_julia(void **state __attribute__((unused))) {
    kill_julia();
    lc_julia_process_close(julia.reader);
    return fclose(julia.input) | fclose(julia.output);
}

static int remove_entry(const char *path, const struct stat *status __attribute__((unused)),
                        int kind __attribute__((unused)), struct FTW *walk __attribute__((unused))) {
    return remove(path);
}

static int start_stripped_julia(void **state) {
    julia.stripped_copy = mkdtemp(lc_format("/tmp/linecost-julia-XXXXXX"));
    return julia.stripped_copy ? start_julia(state) : -1;
}

static int stop_stripped_julia(void **state) {
    int failed = stop_julia(state);
    failed |= nftw(julia.stripped_copy, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    free(julia.stripped_copy);
    julia.stripped_copy = NULL;
    return failed;
}

static void ask(const char *topic) {
    fprintf(julia.input, "%s\n", topic);
    assert_int_equal(fflush(julia.input), 0);
}

static bool next_fact(fact *next) {
    assert_non_null(fgets(next->line, sizeof next->line, julia.output));
    char *rest = next->line;
    if (!strcmp(strsep(&rest, "\t\n"), "end")) return false;
    next->address = strtoull(strsep(&rest, "\t\n"), NULL, 10);
    for (size_t i = 0; i < LC_COUNT_OF(next->parts); i++) next->parts[i] = rest ? strsep(&rest, "\t\n") : "";
    return true;
}

static const char *or_unknown(const char *text) {
    return text ? text : "(unknown)";
}

static void check_each(const char *topic, void (*check)(const fact *)) {
    fact facts[64];
    size_t count = 0;
    ask(topic);
    while (count < LC_COUNT_OF(facts) && next_fact(&facts[count])) count++;
    for (size_t i = 0; i < count; i++) check(&facts[i]);
    assert_in_range(count, 1, LC_COUNT_OF(facts) - 1);
    if (julia.stripped_copy)
        assert_non_null(strstr(or_unknown(lc_julia_shortfall(julia.reader)), "no debug information"));
    else
        assert_null(lc_julia_shortfall(julia.reader));
}

static bool has_function_at(lc_jit_object object, uint64_t entry) {
    Elf *elf = elf_memory(object.bytes, object.length);
    bool found = false;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        GElf_Sym symbol;
        if (gelf_getshdr(section, &header)->sh_type != SHT_SYMTAB) continue;
        for (int i = 0; gelf_getsym(elf_getdata(section, NULL), i, &symbol); i++)
            found |= GELF_ST_TYPE(symbol.st_info) == STT_FUNC &&
                     gelf_getshdr(elf_getscn(elf, symbol.st_shndx), &header)->sh_addr + symbol.st_value == entry;
    }
    elf_end(elf);
    return found;
}

static void check_object(const fact *function) {
    lc_jit_object object;
    assert_true(lc_julia_find_object(julia.reader, function->address + 1, &object));
    assert_in_range(function->address, object.start, object.end - 1);
    assert_true(has_function_at(object, function->address));
    free(object.bytes);
}

static void check_identity(const fact *function) {
    lc_julia_identity identity = lc_julia_identify(julia.reader, function->address);
    assert_string_equal(or_unknown(identity.module), function->parts[0]);
    assert_string_equal(or_unknown(identity.signature), function->parts[1]);
}

static void check_image_function(const fact *function) {
    lc_jit_object object;
    assert_false(lc_julia_find_object(julia.reader, function->address, &object));
    check_identity(function);
}

static void check_inlined(const fact *frame) {
    lc_julia_place place = {frame->parts[1], frame->parts[2], (uint32_t)strtoul(frame->parts[3], NULL, 10)};
    assert_string_equal(or_unknown(lc_julia_inlined_module(julia.reader, frame->address, place)), frame->parts[0]);
}

/* Whether some instruction of the function at `entry` has a frame of that name and module. */
static bool has_frame(uint64_t entry, const char *name, const char *module, const char *signature) {
    lc_jit_object object;
    assert_true(lc_julia_find_object(julia.reader, entry, &object));
    lc_profile *profile = lc_profile_new();
    lc_symbolizer *symbolizer = lc_symbolizer_new(profile);
    lc_binary *binary = lc_symbolizer_add_image(symbolizer, NULL, object.bytes, object.length);
    lc_process_runtimes process = lc_symbolizer_open_process(symbolizer, julia.pid, "julia");
    lc_runtimes_note_file(&process, "libjulia-internal.so");
    for (uint64_t at = entry; at < object.end; at++)
        lc_symbolize(symbolizer, (lc_loaded_binary){&process, binary, 0}, at);
    lc_process_runtimes_close(&process);
    bool found = false;
    for (size_t i = 0; i < profile->functions.count; i++) {
        lc_function function = profile->functions.items[i];
        found |= !strcmp(lc_profile_text(profile, function.name), name) &&
                 !strcmp(lc_profile_text(profile, function.module), module) &&
                 !strcmp(lc_profile_text(profile, function.signature), signature);
    }
    lc_symbolizer_free(symbolizer);
    lc_profile_free(profile);
    return found;
}

static void check_frames(const fact *function) {
    assert_true(has_frame(function->address, "drive", "Main", "(::Vector{Float64})"));
    assert_true(has_frame(function->address, "bump!", "Main.Solver", ""));
    assert_true(has_frame(function->address, "shared", "Main.Right", ""));
    assert_true(has_frame(function->address, "+", "Base", ""));
}

static void check_type(const fact *type) {
    assert_string_equal(or_unknown(lc_julia_type_name(julia.reader, type->address)), type->parts[0]);
}

static void check_huge_type(const fact *type) {
    const char *name = or_unknown(lc_julia_type_name(julia.reader, type->address));
    assert_non_null(strstr(name, "…}"));
    assert_in_range(strlen(name), 20, 300);
}

TEST(the_object_that_holds_jit_code_is_found) {
    check_each("jit", check_object);
}

TEST(jit_functions_have_modules_and_signatures) {
    check_each("jit", check_identity);
}

TEST(functions_in_images_have_modules_and_signatures) {
    check_each("image", check_image_function);
}

TEST(inlined_methods_have_their_own_modules) {
    check_each("inlined", check_inlined);
}

TEST(modules_that_are_defined_later_are_found) {
    check_each("later", check_inlined);
}

TEST(a_profiles_functions_get_modules_and_signatures) {
    check_each("drive", check_frames);
}

TEST(types_read_as_julia_prints_them) {
    check_each("type", check_type);
}

TEST(huge_types_are_cut_short) {
    check_each("huge", check_huge_type);
}

TEST(any_address_may_be_asked_about) {
    lc_maps maps = {0};
    lc_error error;
    assert_true(lc_maps_read(julia.pid, &maps, &error));
    uint64_t seed = 1;
    for (int i = 0; i < 5000; i++) {
        lc_mapping mapping = maps.mappings.items[random_below(&seed, maps.mappings.count)];
        uint64_t address = mapping.start + random_word(&seed) % (mapping.end - mapping.start) / 8 * 8;
        assert_true(strlen(or_unknown(lc_julia_type_name(julia.reader, address))) < 8192);
        if (!mapping.executable) assert_null(lc_julia_identify(julia.reader, address).module);
    }
    lc_maps_free(&maps);
}

TEST(a_julia_that_keeps_compiling_is_read_and_its_death_only_loses_detail) {
    fact functions[100];
    ask("busy");
    for (size_t i = 0; i < LC_COUNT_OF(functions); i++) {
        assert_true(next_fact(&functions[i]));
        check_identity(&functions[i]);
        for (size_t k = 0; k <= i; k++) check_object(&functions[k]);
    }
    fact unread;
    assert_true(next_fact(&unread));
    pid_t pid = julia.pid;
    kill_julia();

    lc_jit_object object;
    assert_false(lc_julia_find_object(julia.reader, unread.address, &object));
    assert_null(lc_julia_identify(julia.reader, unread.address).module);
    check_identity(&functions[0]);
    assert_non_null(strstr(or_unknown(lc_julia_shortfall(julia.reader)), "ended"));

    lc_julia_process *late = lc_julia_process_open(pid);
    assert_false(lc_julia_find_object(late, unread.address, &object));
    assert_non_null(lc_julia_shortfall(late));
    lc_julia_process_close(late);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_object_that_holds_jit_code_is_found),
        cmocka_unit_test(jit_functions_have_modules_and_signatures),
        cmocka_unit_test(functions_in_images_have_modules_and_signatures),
        cmocka_unit_test(inlined_methods_have_their_own_modules),
        cmocka_unit_test(modules_that_are_defined_later_are_found),
        cmocka_unit_test(a_profiles_functions_get_modules_and_signatures),
        cmocka_unit_test(types_read_as_julia_prints_them),
        cmocka_unit_test(huge_types_are_cut_short),
        cmocka_unit_test(any_address_may_be_asked_about),
        cmocka_unit_test(a_julia_that_keeps_compiling_is_read_and_its_death_only_loses_detail),
    };
    const struct CMUnitTest without_dwarf[] = {
        cmocka_unit_test(the_object_that_holds_jit_code_is_found),
        cmocka_unit_test(jit_functions_have_modules_and_signatures),
        cmocka_unit_test(types_read_as_julia_prints_them),
    };
    char *programs = getenv("LINECOST_TEST_JULIAS");
    if (!programs || !*programs) {
        puts("Skipped: LINECOST_TEST_JULIAS names no Julia.");
        return 0;
    }
    int failures = 0;
    while ((julia.program = strsep(&programs, ":"))) {
        print_message("With %s\n", julia.program);
        failures += cmocka_run_group_tests(tests, start_julia, stop_julia);
        failures += cmocka_run_group_tests(without_dwarf, start_stripped_julia, stop_stripped_julia);
    }
    return failures != 0;
}
