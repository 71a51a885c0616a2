#include "symbol/workshop.h"

static uint64_t build_program(workshop *shop, const char *options) {
    build(shop, lc_arena_format(&shop->arena, "gcc -O2 -g %s", options), "program.c");
    return address_from(shop, "cat marks");
}

static void assert_one_note(workshop *shop, const char *file, const char *cause) {
    assert_int_equal(shop->profile->notes.count, 1);
    const char *note = text_of(shop, shop->profile->notes.items[0]);
    if (!strstr(note, file) || !strstr(note, cause)) fail_msg("the note is: %s", note);
}

static void assert_nameless(workshop *shop, lc_binary *binary, uint64_t address, const char *cause) {
    assert_true(lc_starts_with(name_at(shop, binary, address), "program+0x"));
    assert_int_equal(function_at(shop, binary, address + 1).flags, LC_FUNCTION_NO_SYMBOL);
    assert_one_note(shop, "/program", cause);
}

static void save(const char *path, const lc_buffer *bytes) {
    lc_error error;
    int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0600);
    assert_true(lc_write_all(fd, path, bytes->items, bytes->count, &error));
    close(fd);
}

TEST(says_why_a_binary_cannot_be_read) {
    workshop *shop = *state;
    uint64_t address = build_program(shop, "");
    static const char *const cases[][2] = {{"truncate -s 5000 program", "cut short"},
                                           {"echo text >program", "not an ELF file"},
                                           {": >program", "not an ELF file"},
                                           {"rm program", "deleted"}};
    for (size_t i = 0; i < LC_COUNT_OF(cases); i++) {
        start_afresh(shop);
        RUN(shop, "%s", cases[i][0]);
        assert_nameless(shop, add_file(shop, "program"), address, cases[i][1]);
    }
}

TEST(refuses_a_binary_from_another_build) {
    workshop *shop = *state;
    uint64_t address = build_program(shop, "-Wl,--build-id=0x01020304");
    lc_binary_file file = {"./program", open("program", O_RDONLY), (const uint8_t[]){1, 2, 3, 5}, 4};
    assert_nameless(shop, lc_symbolizer_add_file(shop->symbolizer, file), address, "replaced");
    file = (lc_binary_file){"./program", open("program", O_RDONLY), (const uint8_t[]){1, 2, 3, 4}, 4};
    assert_string_equal(name_at(shop, lc_symbolizer_add_file(shop->symbolizer, file), address), "innermost");
}

TEST(reads_a_binary_deleted_after_it_was_added_and_holds_no_descriptor) {
    workshop *shop = *state;
    uint64_t address = build_program(shop, "");
    int first_free = dup(0);
    close(first_free);
    lc_binary *binary = add_file(shop, "program");
    RUN(shop, "rm program");
    assert_string_equal(name_at(shop, binary, address), "innermost");
    assert_int_equal(fcntl(first_free, F_GETFD), -1);
    assert_int_equal(shop->profile->notes.count, 0);
}

TEST(keeps_the_names_of_a_small_binary_that_is_overwritten) {
    workshop *shop = *state;
    uint64_t address = build_program(shop, "");
    lc_binary *binary = add_file(shop, "program");
    RUN(shop, "cp /bin/sh program");
    assert_string_equal(name_at(shop, binary, address), "innermost");
    assert_int_equal(shop->profile->notes.count, 0);
}

TEST(stops_reading_a_large_binary_that_is_overwritten) {
    workshop *shop = *state;
    /* Under a new name, only the missing pages show the change. */
    static const char *const commands[] = {"cp /bin/sh program", "mv program moved && : >moved"};
    for (size_t i = 0; i < LC_COUNT_OF(commands); i++) {
        start_afresh(shop);
        uint64_t address = build_program(shop, "");
        RUN(shop, "truncate -s 100M program");
        lc_binary *binary = add_file(shop, "program");
        assert_string_equal(name_at(shop, binary, address), "innermost");
        RUN(shop, "%s", commands[i]);
        assert_nameless(shop, binary, address_from(shop, "tail -1 marks"), "overwritten");
        assert_string_equal(name_at(shop, binary, address), "innermost");
    }
}

TEST(falls_back_to_symbols_when_the_debug_file_is_wrong) {
    workshop *shop = *state;
    static const char *const cases[][3] = {
        {"-Wl,--build-id", "cp /bin/sh p.debug", "another build"},
        {"-Wl,--build-id=none", "echo >>p.debug", "another build"},
        {"-Wl,--build-id", "truncate -s 900 p.debug", "cut short"},
        {"-Wl,--build-id", "objcopy --update-section .debug_info=src/program.c p.debug", "corrupt"},
        {"-Wl,--build-id", "objcopy --update-section .debug_abbrev=marks p.debug", "corrupt"},
        {"-Wl,--build-id", "objcopy --update-section .debug_line=src/program.c p.debug", "corrupt"},
    };
    for (size_t i = 0; i < LC_COUNT_OF(cases); i++) {
        start_afresh(shop);
        uint64_t address = build_program(shop, cases[i][0]);
        RUN(shop, "objcopy --only-keep-debug program p.debug && objcopy -g --add-gnu-debuglink=p.debug program && %s",
            cases[i][1]);
        lc_binary *binary = add_file(shop, "program");
        assert_string_equal(name_at(shop, binary, address), "innermost");
        assert_int_equal(innermost_frame(shop, binary, address - 1).line, 0);
        assert_one_note(shop, "/p.debug", cases[i][2]);
    }
}

TEST(keeps_lines_when_a_split_file_is_missing) {
    workshop *shop = *state;
    uint64_t address = build_program(shop, "-gsplit-dwarf");
    RUN(shop, "rm *.dwo");
    assert_string_equal(places_at(shop, add_file(shop, "program"), address), "program.c:7 ");
    assert_one_note(shop, ".dwo", "missing");
}

static void damage_and_read(workshop *shop, uint64_t seed) {
    uint64_t start = address_from(shop, "sort marks");
    lc_buffer bytes = contents_of("program");
    for (int round = 0; round < 400; round++) {
        lc_buffer damaged = {0};
        lc_buffer_add(&damaged, bytes.items, bytes.count);
        /* The file's header, and the end, which has the debug sections, the symbols and the section headers. */
        for (uint32_t i = 0, count = 1 + random_below(&seed, 24); i < count; i++) {
            size_t at = round % 16 ? bytes.count - 1 - random_below(&seed, bytes.count / 2) : random_below(&seed, 1024);
            damaged.items[at] = (char)random_word(&seed);
        }
        start_afresh(shop);
        save("damaged", &damaged);
        LC_ARRAY_FREE(damaged);
        lc_binary *binary = add_file(shop, "damaged");
        for (uint64_t address = start - 128; address < start + 512; address += 7)
            assert_int_not_equal(frames_at(shop, binary, address).count, 0);
        assert_in_range(shop->profile->notes.count, 0, 1);
    }
    LC_ARRAY_FREE(bytes);
}

TEST(gives_every_address_a_frame_whatever_is_damaged) {
    workshop *shop = *state;
    build_program(shop, "-gz");
    damage_and_read(shop, 1);
    build_program(shop, "-gdwarf-4");
    damage_and_read(shop, 2);
    need(shop, "g++");
    build(shop, "g++ -O2 -g -fopenmp", "program.cpp");
    damage_and_read(shop, 3);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        WORKSHOP_TEST(says_why_a_binary_cannot_be_read),
        WORKSHOP_TEST(refuses_a_binary_from_another_build),
        WORKSHOP_TEST(reads_a_binary_deleted_after_it_was_added_and_holds_no_descriptor),
        WORKSHOP_TEST(keeps_the_names_of_a_small_binary_that_is_overwritten),
        WORKSHOP_TEST(stops_reading_a_large_binary_that_is_overwritten),
        WORKSHOP_TEST(falls_back_to_symbols_when_the_debug_file_is_wrong),
        WORKSHOP_TEST(keeps_lines_when_a_split_file_is_missing),
        WORKSHOP_TEST(gives_every_address_a_frame_whatever_is_damaged),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
