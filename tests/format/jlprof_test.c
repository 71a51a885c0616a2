#include "format/timeline.h"

static void put(lc_buffer *file, uint64_t number, size_t size) {
    for (size_t i = 0; i < size; i++) LC_PUSH(*file, (char)(number >> 8 * i));
}

static void put_frame(lc_buffer *file, const char *name, const char *source, int line, bool from_c, bool inlined) {
    const char *texts[] = {name, source};
    for (size_t i = 0; i < 2; i++) {
        put(file, strlen(texts[i]), 4);
        lc_buffer_add_text(file, texts[i]);
    }
    put(file, (uint64_t)line, 8);
    put(file, from_c, 1);
    put(file, inlined, 1);
}

static lc_buffer header(int layout) {
    lc_buffer file = {0};
    lc_buffer_add(&file, "JLPROF\1\0\4\3\2\1", 12);
    put(&file, (uint64_t)layout, 1);
    return file;
}

/* Address 100 is g inlined in f, and 200 is C code without debug information. */
static lc_buffer raw_file(const uint64_t *words, size_t count) {
    lc_buffer file = header(1);
    put(&file, count, 8);
    for (size_t i = 0; i < count; i++) put(&file, words[i], 8);
    put(&file, 2, 8);
    put(&file, 100, 8);
    put(&file, 2, 4);
    put_frame(&file, "g", "/m.jl", 2, false, true);
    put_frame(&file, "f", "/m.jl", 7, false, false);
    put(&file, 200, 8);
    put(&file, 1, 4);
    put_frame(&file, "sin", "/lib/libm.so", -1, true, false);
    return file;
}

static void put_node(lc_buffer *file, const char *name, uint64_t start, uint64_t stop) {
    put(file, 0xff, 1);
    put_frame(file, name, "/m.jl", 1, false, false);
    put(file, 0, 1);
    put(file, start, 8);
    put(file, stop, 8);
}

static lc_buffer graph_file(void) {
    lc_buffer file = header(2);
    put_node(&file, "", 1, 10);
    put_node(&file, "f", 1, 9);
    put_node(&file, "g", 1, 4);
    put(&file, 0, 3);
    return file;
}

static const uint64_t with_threads[] = {200, 100, 1, 9000, 55, 1, 0, 0, 100, 0, 2, 9008, 56, 2, 0, 0};

TEST(older_samples_end_in_zeros) {
    static const uint64_t words[] = {200, 100, 0, 0, 0, 300, 100, 0};
    assert_timeline("jlprof", raw_file(words, LC_COUNT_OF(words)),
                    "0 f@/m.jl:7;g@/m.jl:2[inlined];sin=1samples|0 f@/m.jl:7;g@/m.jl:2[inlined];[unknown]=1samples|",
                    NULL);
}

TEST(newer_samples_name_their_thread_and_whether_it_slept) {
    assert_timeline(
        "jlprof", raw_file(with_threads, LC_COUNT_OF(with_threads)),
        "0 #1 f@/m.jl:7;g@/m.jl:2[inlined];sin=1samples=1samples|0 #2 f@/m.jl:7;g@/m.jl:2[inlined]=1samples|", NULL);
}

TEST(a_graph_gives_each_node_the_width_that_its_children_leave) {
    assert_timeline("jlprof", graph_file(), "0 f@/m.jl:1;g@/m.jl:1=4samples|0 f@/m.jl:1=5samples|0 =1samples|", NULL);
}

TEST(faults_name_their_place) {
    lc_buffer file = raw_file(with_threads, 8);
    file.count--;
    assert_timeline("jlprof", file, "0 #1 f@/m.jl:7;g@/m.jl:2[inlined];[unknown]=1samples=1samples|",
                    "only up to byte");
    file = raw_file(with_threads, 8);
    file.count = 40;
    assert_file_refused(file, "as jlprof: byte 21: it is cut short");
    assert_file_refused(header(3), "unknown byte order or layout");
}

/* Odd seeds write the samples of today's Julia, and even ones those from before 1.8. */
TEST(random_samples_come_back) {
    for (uint64_t seed = 0; seed < 200; seed++) {
        random_tree tree = make_random_tree(seed);
        lc_buffer file = header(1), words = {0}, expected = {0};
        for (size_t i = 0; i < RANDOM_SAMPLES; i++) {
            uint32_t leaf = tree.samples[i].node, thread = tree.samples[i].weight;
            for (uint32_t node = leaf; node; node = tree.callers[node]) put(&words, 4096 + node, 8);
            const uint64_t trailer[] = {thread, 9000, 55, 1, 0, 0};
            for (size_t at = seed % 2 ? 0 : 5; at < LC_COUNT_OF(trailer); at++) put(&words, trailer[at], 8);
            lc_buffer_add_text(&expected, "0 ");
            if (seed % 2) lc_buffer_format(&expected, "#%u ", thread);
            spell_path(&expected, &tree, leaf, true);
            lc_buffer_add_text(&expected, seed % 2 ? "=1samples=1samples|" : "=1samples|");
        }
        put(&file, words.count / 8, 8);
        lc_buffer_add(&file, words.items, words.count);
        put(&file, RANDOM_NODES, 8);
        for (int node = 0; node < RANDOM_NODES; node++) {
            put(&file, 4096 + (uint64_t)node, 8);
            put(&file, 1, 4);
            char *name = lc_format("f%d", node);
            put_frame(&file, name, "/m.jl", node, false, false);
            free(name);
        }
        assert_timeline("jlprof", file, lc_buffer_text(&expected), NULL);
        LC_ARRAY_FREE(words);
        LC_ARRAY_FREE(expected);
    }
}

TEST(damage_is_survived) {
    assert_survives_damage(raw_file(with_threads, LC_COUNT_OF(with_threads)));
    assert_survives_damage(graph_file());
}

TEST(a_wall_time_profile_has_tasks_that_are_on_no_thread) {
    static const uint64_t words[] = {100, 0, 9000, 55, 3, 0, 0, 200, 100, 2, 9008, 56, 3, 0, 0, 200, 0, 0, 57, 3, 0, 0};
    assert_timeline("jlprof", raw_file(words, LC_COUNT_OF(words)),
                    "0 f@/m.jl:7;g@/m.jl:2[inlined]=1samples=1samples|"
                    "0 #2 f@/m.jl:7;g@/m.jl:2[inlined];sin=1samples=1samples|0 sin=1samples=1samples|",
                    NULL);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(older_samples_end_in_zeros),
        cmocka_unit_test(newer_samples_name_their_thread_and_whether_it_slept),
        cmocka_unit_test(a_graph_gives_each_node_the_width_that_its_children_leave),
        cmocka_unit_test(faults_name_their_place),
        cmocka_unit_test(random_samples_come_back),
        cmocka_unit_test(damage_is_survived),
        cmocka_unit_test(a_wall_time_profile_has_tasks_that_are_on_no_thread),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
