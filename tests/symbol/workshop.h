/* A temporary folder in which a test builds programs, and a symbolizer with which to look at them. */
#ifndef LC_TESTS_SYMBOL_WORKSHOP_H
#define LC_TESTS_SYMBOL_WORKSHOP_H

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "os/file.h"
#include "support/unit.h"
#include "symbol/symbolizer.h"

typedef struct {
    char folder[32]; /* the working directory */
    lc_profile *profile;
    lc_symbolizer *symbolizer;
    lc_process_runtimes process; /* one that is not running */
    lc_arena arena;
} workshop;

#define WORKSHOP_TEST(name) cmocka_unit_test_setup_teardown(name, open_workshop, close_workshop)

static inline bool succeeds(const char *command) {
    return system(command) == 0; /* NOLINT(cert-env33-c): the commands are the tests' own */
}

#define RUN(shop, ...) assert_true(succeeds(lc_arena_format(&(shop)->arena, __VA_ARGS__)))

static inline void need(workshop *shop, const char *program) {
    if (succeeds(lc_arena_format(&shop->arena, "%s --version >/dev/null 2>&1", program))) return;
    print_message("%s is not installed\n", program);
    skip();
}

static inline void start_afresh(workshop *shop) {
    if (shop->symbolizer) lc_process_runtimes_close(&shop->process);
    lc_symbolizer_free(shop->symbolizer);
    if (shop->profile) lc_profile_free(shop->profile);
    shop->profile = lc_profile_new();
    shop->symbolizer = lc_symbolizer_new(shop->profile);
    shop->process = lc_symbolizer_open_process(shop->symbolizer, 0, "");
}

static inline int open_workshop(void **state) {
    workshop *shop = *state = lc_alloc(1, sizeof *shop);
    *shop = (workshop){.folder = "/tmp/linecost-symbol-XXXXXX"};
    start_afresh(shop);
    return !mkdtemp(shop->folder) || chdir(shop->folder);
}

static inline int close_workshop(void **state) {
    workshop *shop = *state;
    bool removed = !chdir("/") && succeeds(lc_arena_format(&shop->arena, "rm -r %s", shop->folder));
    if (shop->symbolizer) lc_process_runtimes_close(&shop->process);
    lc_symbolizer_free(shop->symbolizer);
    lc_profile_free(shop->profile);
    lc_arena_free(&shop->arena);
    free(shop);
    return !removed;
}

static inline lc_buffer contents_of(const char *path) {
    lc_buffer contents = {0};
    lc_error error;
    if (!lc_read_file(path, SIZE_MAX / 2, &contents, &error)) fail_msg("%s", error.message);
    return contents;
}

static inline char *text_in(workshop *shop, const char *path) {
    lc_buffer contents = contents_of(path);
    char *text = lc_arena_text(&shop->arena, lc_buffer_text(&contents), contents.count);
    LC_ARRAY_FREE(contents);
    return text;
}

static inline lc_binary *add_file(workshop *shop, const char *name) {
    const char *path = *name == '/' ? name : lc_arena_format(&shop->arena, "%s/%s", shop->folder, name);
    return lc_symbolizer_add_file(shop->symbolizer, (lc_binary_file){.path = path, .fd = open(path, O_RDONLY)});
}

static inline const char *text_of(const workshop *shop, lc_string id) {
    return lc_profile_text(shop->profile, id);
}

static inline lc_inline_stack frames_at(workshop *shop, lc_binary *binary, uint64_t address) {
    return lc_symbolize(shop->symbolizer, (lc_loaded_binary){&shop->process, binary, 0}, address);
}

static inline lc_frame innermost_frame(workshop *shop, lc_binary *binary, uint64_t address) {
    lc_inline_stack location = frames_at(shop, binary, address);
    assert_int_not_equal(location.count, 0);
    return shop->profile->frames.items[location.frames[location.count - 1]];
}

static inline lc_function function_at(workshop *shop, lc_binary *binary, uint64_t address) {
    lc_function_id function = innermost_frame(shop, binary, address).function;
    return shop->profile->functions.items[function];
}

static inline const char *name_at(workshop *shop, lc_binary *binary, uint64_t address) {
    return text_of(shop, function_at(shop, binary, address).name);
}

/* As in "a.c:3 b.h:7 ", outermost first. */
static inline const char *places_at(workshop *shop, lc_binary *binary, uint64_t address) {
    lc_inline_stack location = frames_at(shop, binary, address);
    const char *places = "";
    for (uint32_t i = 0; i < location.count; i++) {
        lc_frame frame = shop->profile->frames.items[location.frames[i]];
        assert_int_equal(frame.flags, i ? LC_FRAME_INLINED : 0);
        places = lc_arena_format(&shop->arena, "%s%s:%u ", places, lc_base_name(text_of(shop, frame.file)), frame.line);
    }
    return places;
}

/* Builds a fixture as `program`, and runs it into `marks`. The source is named by a crooked, relative path. */
static inline void build(workshop *shop, const char *compiler, const char *source) {
    bool is_rust = lc_ends_with(source, ".rs");
    RUN(shop, "mkdir -p src && cp '" FIXTURES "/%s' src && cc -O1 -fPIE -c '" FIXTURES "/mark.c'", source);
    RUN(shop, "%s ./src/../src/%s %s -o program && ./program >marks", compiler, source,
        is_rust ? "-C link-arg=mark.o -C link-arg=-lc" : "-fPIE -pie mark.o");
}

/* The address that a command prints first. */
static inline uint64_t address_from(workshop *shop, const char *command) {
    RUN(shop, "%s >address", command);
    uint64_t address = strtoull(text_in(shop, "address"), NULL, 16);
    assert_int_not_equal(address, 0);
    return address;
}

#endif
