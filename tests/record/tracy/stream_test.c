#include "support/seeds.h"
#include "support/tracy.h"
#include "support/unit.h"

enum { THREADS = 3, DEEPEST = 8 };

typedef struct {
    uint64_t seed, now, sum;
    lc_buffer items;
    LC_ARRAY(size_t) cuts;
    LC_ARRAY(lc_span) truth; /* `context` holds the tid */
} script;

static void put(script *into, uint64_t number, size_t size) {
    lc_buffer_add(&into->items, &number, size);
}

static void put_time(script *into) {
    into->now += 1 + random_below(&into->seed, 1000);
    put(into, into->now - into->sum, 8);
    into->sum = into->now;
}

static void put_begin(script *into, lc_span *span, uint32_t tid) {
    static const char place[] = "\x10\x20\x30\0\7\0\0\0step\0a.c";
    put(into, LC_TRACY_SENT_PLACE, 1);
    put(into, 1, 8);
    put(into, sizeof place, 2);
    lc_buffer_add(&into->items, place, sizeof place);
    put(into, LC_TRACY_BEGIN_AT_SENT_PLACE, 1);
    put_time(into);
    *span = (lc_span){.start = (int64_t)into->now, .size = random_below(&into->seed, 1 << 30), .context = tid};
    put(into, LC_TRACY_ZONE_VALUE, 1);
    put(into, (uint64_t)span->size, 8);
}

/* Zones on a few threads, among items that are of no use to us and yet move the time on. */
static script write_script(uint64_t seed, int turns) {
    script made = {.seed = seed};
    lc_span open[THREADS][DEEPEST];
    size_t depths[THREADS] = {0};
    for (int turn = 0; turn < turns + THREADS; turn++) {
        uint32_t thread = turn < turns ? random_below(&made.seed, THREADS) : (uint32_t)(turn - turns);
        put(&made, LC_TRACY_THREAD, 1);
        put(&made, thread + 1, 4);
        made.sum = 0;
        put(&made, 39, 1); /* the end of a GPU zone */
        put_time(&made);
        put(&made, 0, 7);
        size_t wanted = turn < turns ? random_below(&made.seed, DEEPEST) : 0, *depth = &depths[thread];
        while (*depth < wanted) put_begin(&made, &open[thread][(*depth)++], thread + 1);
        while (*depth > wanted) {
            put(&made, LC_TRACY_END, 1);
            put_time(&made);
            LC_PUSH(made.truth, open[thread][--*depth]);
            LC_LAST(made.truth).duration = (int64_t)made.now - LC_LAST(made.truth).start;
        }
        if (!random_below(&made.seed, 100)) LC_PUSH(made.cuts, made.items.count);
    }
    put(&made, LC_TRACY_TERMINATE, 1);
    LC_PUSH(made.cuts, made.items.count);
    return made;
}

static void free_script(script *made) {
    LC_ARRAY_FREE(made->items);
    LC_ARRAY_FREE(made->cuts);
    LC_ARRAY_FREE(made->truth);
}

TEST(zones_come_out_as_they_went_in_wherever_the_bytes_are_cut) {
    for (uint64_t seed = 1; seed <= 6; seed++) {
        script made = write_script(seed, 30000);
        lc_buffer wire = {0};
        LZ4_stream_t packer;
        LZ4_initStream(&packer, sizeof packer);
        for (size_t i = 0, from = 0; i < made.cuts.count; from = made.cuts.items[i++])
            add_tracy_block(&wire, &packer, made.items.items + from, made.cuts.items[i] - from);
        lc_profile *profile = capture_tracy(76, wire.items, wire.count, 1 + random_below(&made.seed, 1 << 3 * seed));
        assert_int_equal(profile->samples.spans.count, made.truth.count);
        for (size_t i = 0; i < made.truth.count; i++) {
            const lc_span *found = &profile->samples.spans.items[i], *truth = &made.truth.items[i];
            assert_int_equal(found->start, truth->start);
            assert_int_equal(found->duration, truth->duration);
            assert_int_equal(found->size, truth->size);
            assert_int_equal(found->flags, LC_SPAN_HAS_SIZE | LC_SPAN_HAS_COLOR | 0x302010);
            assert_int_equal(profile->threads.items[profile->contexts.items[found->context].thread].tid,
                             truth->context);
        }
        lc_profile_free(profile);
        LC_ARRAY_FREE(wire);
        free_script(&made);
    }
}

TEST(damage_leaves_spans_that_a_file_can_hold) {
    for (uint64_t seed = 1; seed <= 300; seed++) {
        script made = write_script(seed, 40);
        lc_buffer bytes = {0};
        lc_buffer_add(&bytes, "\1", 1); /* protocol 76 */
        lc_buffer_add(&bytes, made.items.items, made.items.count);
        for (int i = 0; i < 5; i++) bytes.items[random_below(&made.seed, bytes.count)] = (char)random_word(&made.seed);
        keep_as_seed("tracy", (lc_text){bytes.items, bytes.count});
        lc_profile *profile = capture_any_tracy(bytes.items, bytes.count);
        for (size_t i = 0; i < profile->samples.spans.count; i++) {
            const lc_span *span = &profile->samples.spans.items[i];
            assert_in_range(span->start, 0, LC_LATEST_SPAN);
            assert_in_range(span->duration, 0, LC_LATEST_SPAN - span->start);
        }
        lc_profile_free(profile);
        LC_ARRAY_FREE(bytes);
        free_script(&made);
    }
}

TEST(texts_messages_plots_and_frames_are_kept) {
    static const char items[] = "\1"
                                "\x0f\5\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0"           /* a zone begins at 5 */
                                "\x63\2\0hi\0"                                   /* its text */
                                "\x11\2\0\0\0\0\0\0\0"                           /* it ends 2 later */
                                "\x63\4\0done\3\x08\0\0\0\0\0\0\0\1\2\3"         /* a coloured message at 8 */
                                "\x2e\0\0\0\0\0\0\0\0\2\0\0\0\0\0\0\0\0\0\0\x3f" /* 0.5 is plotted at 9 */
                                "\x47\x0a\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0"         /* a frame from 10 */
                                "\x48\x0e\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0";        /* to 14 */
    keep_as_seed("tracy", (lc_text){items, sizeof items - 1});
    lc_profile *profile = capture_any_tracy(items, sizeof items - 1);
    assert_int_equal(profile->samples.spans.count, 4);
    const lc_span *spans = profile->samples.spans.items;
    assert_string_equal(lc_profile_text(profile, spans[0].text), "hi");
    assert_string_equal(lc_profile_text(profile, spans[1].text), "done");
    assert_int_equal(spans[1].flags, LC_SPAN_HAS_COLOR | 0x030201);
    assert_true(spans[2].start == 9 && spans[2].size == 0.5);
    assert_true(lc_frame_function(profile, lc_context_zone(profile, spans[2].context))->flags & LC_FUNCTION_PLOT);
    assert_true(spans[3].start == 10 && spans[3].duration == 4);
    lc_profile_free(profile);
}

/* The numbers of the types are those of Tracy 0.14's own header. */
TEST(protocol_82_has_narrow_numbers_sections_and_messages_of_tracys_own) {
    static const char items[] = "\0"
                                "\x15\5\0\0\0\0\0\0\0\0\0"                         /* a zone begins at 5 */
                                "\x72\2hi\0"                                       /* its text */
                                "\x1a\2\0\0\0"                                     /* it ends 65,536 + 2 later */
                                "\x0e\1\0\0\0\7\0"                                 /* a sample of Tracy's */
                                "\x47\x0a\0\0\0\0\0\0\0\1\0\0\0"                   /* section 1 is left 10 later */
                                "\x72\4load"                                       /* and is then told to be this */
                                "\x46\xfd\xff\xff\xff\xff\xff\xff\xff\1\0\0\0\0\0" /* and to begin 3 before that */
                                "\x72\5noise\2\x08\0\0\0\0\0\0\0\x11"              /* Tracy's own message */
                                "\x72\4done\2\x09\0\0\0\0\0\0\0\x20"               /* the program's, at 9 */
                                "\x13\1\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0" /* a zone begins 2^32 + 65,536 + 1 later */
                                "\x1b\4\0";                            /* and takes 4 */
    keep_as_seed("tracy", (lc_text){items, sizeof items - 1});
    lc_profile *profile = capture_any_tracy(items, sizeof items - 1);
    assert_int_equal(profile->samples.spans.count, 4);
    const lc_span *spans = profile->samples.spans.items;
    assert_true(spans[0].start == 5 && spans[0].duration == 65538);
    assert_true(spans[1].start == 65550 && spans[1].duration == 3);
    assert_int_equal(spans[2].start, 9);
    assert_true(spans[3].start == 65550 + (INT64_C(1) << 32) + 65537 && spans[3].duration == 4);
    const char *texts[] = {"hi", "load", "done"};
    for (size_t i = 0; i < LC_COUNT_OF(texts); i++)
        assert_string_equal(lc_profile_text(profile, spans[i].text), texts[i]);
    lc_profile_free(profile);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(zones_come_out_as_they_went_in_wherever_the_bytes_are_cut),
        cmocka_unit_test(protocol_82_has_narrow_numbers_sections_and_messages_of_tracys_own),
        cmocka_unit_test(damage_leaves_spans_that_a_file_can_hold),
        cmocka_unit_test(texts_messages_plots_and_frames_are_kept)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
