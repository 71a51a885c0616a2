#include "format/timeline.h"

#define FRAMES "'shared':{'frames':[{'name':'a','file':'m.py','line':3,'col':null},{'name':'\\u00e9','line':null}]}"
#define EVENTED                                                                                                        \
    "{'events':[{'type':'O','frame':0,'at':10},{'at':12,'type':'O','frame':1},{'type':'C','frame':1,'at':12.5},"       \
    "{'type':'C','frame':0,'at':13},{'type':'O','frame':1,'at':20},{'type':'C','frame':1,'at':21}],"                   \
    "'type':'evented','name':'e','startValue':9,'unit':'microseconds'}"
#define SAMPLED                                                                                                        \
    "{'type':'sampled','name':'s','unit':'milliseconds','startValue':1,'weights':[2,5e-1],'samples':[[0,1],[]]}"

static void assert_reads(const char *json, const char *expected, const char *note) {
    assert_timeline("speedscope", json_file(json), expected, note);
}

TEST(events_count_while_a_frame_is_open) {
    assert_reads("{'profiles':[" EVENTED "]," FRAMES "}",
                 "0 e#1 a@m.py:3=2us|2000 e#1 a@m.py:3;é=0.5us|2500 e#1 a@m.py:3=0.5us|10000 e#1 é=1us|", NULL);
}

TEST(profiles_are_threads_in_the_unit_of_the_first) {
    assert_reads("{" FRAMES ",'profiles':[" SAMPLED ",{'unit':'seconds','samples':[[1]],'weights':[2]},"
                 "{'unit':'bytes','startValue':7,'samples':[[1]],'weights':[64]}]}",
                 "1000000 s#1 a@m.py:3;é=2ms|3000000 s#1 =0.5ms|0 #2 é=2000ms|0 #3 é=64bytes|", NULL);
}

TEST(faults_are_named_and_the_rest_is_kept) {
    assert_reads("{" FRAMES ",'profiles':[{'samples':[[1],[7]],'weights':[1,2]}]}",
                 "0 #1 é=1count|0 #1 [unknown]=2count|", "uses frame 7, and lists only 2");
    assert_reads("{" FRAMES ",'profiles':[{'samples':[[1],[1]],'weights':[1]}]}", "0 #1 é=1count|",
                 "2 samples and 1 weights");
    assert_reads("{" FRAMES ",'profiles':[{'events':[{'type':'O','frame':1,'at':0},{'type':'O','frame':1,'at':4},"
                 "{'type':'C','frame':0,'at':5}]}]}",
                 "0 #1 é=4count|", "up to event 3");
    assert_reads("{" FRAMES ",\n'profiles':[{'samples':[[1],[1]],'weights':[1,23", "0 #1 é=1count|",
                 "speedscope file was read only up to line 2");
    assert_file_refused(json_file("{'profiles':[" SAMPLED "]}"), "no frames");
    assert_file_refused(json_file("{'$schema':'https://www.speedscope.app/file-format-schema.json',\n'x':NaN}"),
                        "as speedscope: line 2");
}

/* Odd seeds write events, and even ones samples. */
TEST(random_samples_come_back) {
    for (uint64_t seed = 0; seed < 200; seed++) {
        random_tree tree = make_random_tree(seed);
        lc_buffer file = json_file("{'shared':{'frames':[{}"), samples = {0}, weights = {0}, events = {0},
                  expected = {0};
        for (uint32_t node = 1; node < RANDOM_NODES; node++)
            lc_buffer_format(&file, ",{\"name\":\"f%u\",\"file\":\"/m.jl\",\"line\":%u}", node, node);
        for (uint32_t i = 0, time = 0, path[RANDOM_NODES]; i < RANDOM_SAMPLES; i++) {
            size_t depth = path_to(&tree, tree.samples[i].node, path);
            lc_buffer_format(&expected, "%u #1 ", time);
            spell_path(&expected, &tree, tree.samples[i].node, true);
            lc_buffer_format(&expected, "=%uns|", tree.samples[i].weight);
            lc_buffer_format(&weights, ",%u", tree.samples[i].weight);
            for (size_t at = 0; at < depth; at++) {
                lc_buffer_format(&samples, ",%s%u%s", at ? "" : "[", path[at], at + 1 < depth ? "" : "]");
                lc_buffer_format(&events, ",{\"type\":\"O\",\"frame\":%u,\"at\":%u}", path[at], time);
            }
            time += tree.samples[i].weight;
            while (depth) lc_buffer_format(&events, ",{\"type\":\"C\",\"frame\":%u,\"at\":%u}", path[--depth], time);
        }
        lc_buffer_add_text(&file, "]},\"profiles\":[{\"unit\":\"nanoseconds\",");
        if (seed % 2)
            lc_buffer_format(&file, "\"events\":[%s]}]}", lc_buffer_text(&events) + 1);
        else
            lc_buffer_format(&file, "\"samples\":[%s],\"weights\":[%s]}]}", lc_buffer_text(&samples) + 1,
                             lc_buffer_text(&weights) + 1);
        assert_timeline("speedscope", file, lc_buffer_text(&expected), NULL);
        LC_ARRAY_FREE(samples);
        LC_ARRAY_FREE(weights);
        LC_ARRAY_FREE(events);
        LC_ARRAY_FREE(expected);
    }
}

TEST(damage_is_survived) {
    assert_survives_damage(json_file("{" FRAMES ",'profiles':[" EVENTED "," SAMPLED "]}"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(events_count_while_a_frame_is_open),
        cmocka_unit_test(profiles_are_threads_in_the_unit_of_the_first),
        cmocka_unit_test(faults_are_named_and_the_rest_is_kept),
        cmocka_unit_test(random_samples_come_back),
        cmocka_unit_test(damage_is_survived),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
