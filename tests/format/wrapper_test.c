#include <zstd.h>
#define ZLIB_CONST
#include <zlib.h>

#include "format/wrapper.h"
#include "support/formats.h"

static const char plain[] = "main;gr\xc3\xb6\xc3\x9f 3\n";
static const char little[] = "\xff\xfem\0a\0i\0n\0;\0g\0r\0\xf6\0\xdf\0 \0\x33\0\r\0\n\0";
static const char big[] = "\xfe\xff\0m\0a\0i\0n\0;\0g\0r\0\xf6\0\xdf\0 \0\x33\0\n";

static lc_text gzipped(lc_arena *arena, lc_text text) {
    z_stream stream = {.next_in = (const Bytef *)text.text, .avail_in = (uInt)text.length};
    assert_int_equal(deflateInit2(&stream, 1, Z_DEFLATED, MAX_WBITS + 16, 8, Z_DEFAULT_STRATEGY), Z_OK);
    stream.avail_out = (uInt)deflateBound(&stream, text.length);
    char *bytes = lc_arena_alloc(arena, stream.avail_out, 1);
    stream.next_out = (Bytef *)bytes;
    assert_int_equal(deflate(&stream, Z_FINISH), Z_STREAM_END);
    deflateEnd(&stream);
    keep_as_seed("wrappers", (lc_text){bytes, stream.total_out});
    return (lc_text){bytes, stream.total_out};
}

static lc_text zstd_packed(lc_arena *arena, lc_text text) {
    size_t room = ZSTD_compressBound(text.length);
    char *bytes = lc_arena_alloc(arena, room, 1);
    lc_text packed = {bytes, ZSTD_compress(bytes, room, text.text, text.length, 1)};
    keep_as_seed("wrappers", packed);
    return packed;
}

static lc_text (*const packers[])(lc_arena *, lc_text) = {gzipped, zstd_packed};

TEST(wrappers_come_off_alone_or_nested) {
    lc_arena arena = {0};
    const lc_text texts[] = {lc_text_of(plain), {little, sizeof little - 1}, {big, sizeof big - 1}};
    for (size_t i = 0; i < LC_COUNT_OF(texts); i++) {
        check_binary_format("folded", texts[i], plain, false);
        check_binary_format("folded", gzipped(&arena, texts[i]), plain, true);
        check_binary_format("folded", zstd_packed(&arena, texts[i]), plain, true);
        check_binary_format("folded", gzipped(&arena, zstd_packed(&arena, texts[i])), plain, true);
    }
    lc_arena_free(&arena);
}

TEST(compressed_files_may_be_joined) {
    lc_arena arena = {0};
    for (size_t i = 0; i < LC_COUNT_OF(packers); i++) {
        lc_text one = packers[i](&arena, lc_text_of("a;b 2\n"));
        lc_buffer two = {0};
        lc_buffer_add(&two, one.text, one.length);
        lc_buffer_add(&two, one.text, one.length);
        assert_reads_as("folded", (lc_text){two.items, two.count}, "a;b 4\n");
        LC_ARRAY_FREE(two);
    }
    lc_arena_free(&arena);
}

TEST(a_cut_names_the_wrapper_and_the_place) {
    lc_arena arena = {0};
    lc_text packed = gzipped(&arena, lc_text_of(plain));
    assert_refused((lc_text){packed.text, 5}, "gzip, at byte 5: it ends too soon");
    lc_profile *profile = read_as_format("folded", (lc_text){packed.text, packed.length - 1});
    assert_outline(profile, 0, plain);
    assert_noted(profile, "cut or damaged (gzip, at byte");
    lc_profile_free(profile);
    lc_arena_free(&arena);
}

TEST(limits_hold_to_the_byte) {
    lc_arena arena = {0};
    const size_t size = 300000;
    lc_text zeros = {lc_arena_alloc(&arena, size, 1), size};
    lc_unwrapped inner;
    lc_error error;
    for (size_t i = 0; i < LC_COUNT_OF(packers); i++) {
        lc_text packed = packers[i](&arena, zeros);
        assert_true(lc_unwrap(packed, (lc_unwrap_limits){1, size, 1}, &inner, &error));
        assert_true(inner.contents.length == size && !inner.damaged);
        LC_ARRAY_FREE(inner.storage);
        assert_false(lc_unwrap(packed, (lc_unwrap_limits){1, size - 1, 1}, &inner, &error));
        assert_contains(error.message, "more than the limit of 299999 bytes");
    }
    lc_text nested = lc_text_of(plain);
    for (int i = 0; i < 4; i++) nested = gzipped(&arena, nested);
    assert_reads_as("folded", nested, plain);
    assert_refused(gzipped(&arena, nested), "limit of 4 wrappers");
    lc_arena_free(&arena);
}

TEST(what_is_no_profile_is_refused) {
    assert_refused(lc_text_of("\xef\xbb\xbf"), "is empty");
    assert_refused(lc_text_of("Starting up\nstep 1\nstep 2\nAll done.\n"), "not a profile in a known format");
}

TEST(other_formats_are_refused_by_name_in_any_wrapper) {
#define BYTES(text)                                                                                                    \
    { text, sizeof(text) - 1 }
    static const struct {
        lc_text start;
        const char *name;
    } files[] = {
        {BYTES("\177ELF\2\1\1\0"), "a program"},
        {BYTES("\xfd"
               "7zXZ\0\0"),
         "xz -dc"},
        {BYTES("\x0a\x09\x18\x01\x40\x80\x80\x01\x50\x01\x00"), "known format"},
        {BYTES("\x0a\x0a\x18\x01\x40\x80\x80\x80\x80\x01\x50\x01\x0a\x02\x50\x01"), "Perfetto"},
        {BYTES("\x0a\x03"
               "abc"
               "\x12\x02\x08\x01"),
         "known format"},
        {BYTES("heap profile: 1: 64 [1: 64] @ heap/2\n# Alloc = 5\n"), "go tool pprof -proto"},
        {BYTES("--- mutex:\ncycles/second=2000\n"), "Go profile"},
        {BYTES("desc: (none)\ncmd: ./a\ntime_unit: i\n"), "Massif"},
        {BYTES("{\"snapshot\":{\"meta\":{}},\"nodes\":[1]}"), "heap snapshot"},
        {BYTES("# HELP up Whether it is up\n# TYPE up gauge\nup 1\n"), "Prometheus"},
        {BYTES("# tracer: nop\n bash 12 [000] 5.000001: sched_switch: a\n"), "ftrace"},
    };
    lc_arena arena = {0};
    for (size_t i = 0; i < LC_COUNT_OF(files); i++) {
        assert_refused(files[i].start, files[i].name);
        assert_refused(gzipped(&arena, files[i].start), files[i].name);
    }
    lc_arena_free(&arena);
}

TEST(a_file_is_refused_before_it_is_unpacked) {
    lc_arena arena = {0};
    const size_t size = 1 << 24;
    lc_text frame = zstd_packed(&arena, (lc_text){lc_arena_alloc(&arena, size, 1), size});
    lc_buffer past_the_limit = {0};
    for (int i = 0; i < 200; i++) lc_buffer_add(&past_the_limit, frame.text, frame.length);
    assert_refused((lc_text){past_the_limit.items, past_the_limit.count}, "not a profile in a known format");
    LC_ARRAY_FREE(past_the_limit);
    lc_arena_free(&arena);
}

TEST(a_trace_may_start_with_metadata_of_any_size) {
    lc_buffer file = {0};
    lc_buffer_format(&file, "{\"metadata\":{\"sourceMaps\":\"%*s\"},", 20 << 20, "");
    lc_buffer_add_text(&file, "\"traceEvents\":[{\"ph\":\"X\",\"name\":\"a\",\"ts\":0,\"dur\":1}]}");
    assert_reads_as("trace", (lc_text){file.items, file.count}, "</0>a 1\n");
    LC_ARRAY_FREE(file);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(wrappers_come_off_alone_or_nested),
        cmocka_unit_test(compressed_files_may_be_joined),
        cmocka_unit_test(a_cut_names_the_wrapper_and_the_place),
        cmocka_unit_test(limits_hold_to_the_byte),
        cmocka_unit_test(what_is_no_profile_is_refused),
        cmocka_unit_test(other_formats_are_refused_by_name_in_any_wrapper),
        cmocka_unit_test(a_file_is_refused_before_it_is_unpacked),
        cmocka_unit_test(a_trace_may_start_with_metadata_of_any_size),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
