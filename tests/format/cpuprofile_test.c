#include "format/common/json.h"
#include "format/timeline.h"

#define NODES                                                                                                          \
    "'nodes':[{'id':9,'hitCount':3,'callFrame':{'functionName':'f','url':'file:///my%20app.js','lineNumber':4},"       \
    "'positionTicks':[{'line':6,'ticks':2},{'line':8,'ticks':1}]},"                                                    \
    "{'id':1,'callFrame':{'functionName':'(root)','url':'','lineNumber':-1},'children':[2]},"                          \
    "{'children':[9],'id':2,'hitCount':1,'callFrame':{'functionName':''}}]"
#define SAMPLED "{'samples':[9,2,9,9],'startTime':5," NODES ",'timeDeltas':[100,-10,20,20]}"
#define NESTED                                                                                                         \
    "{'head':{'children':[{'functionName':'a','url':'a.js','lineNumber':2,'id':2,'children':[{'functionName':'b',"     \
    "'id':3}]}],'functionName':'(root)','id':1},'samples':[3,2],'timestamps':[7000,7001.5]}"

static void assert_reads(const char *json, const char *expected, const char *note) {
    assert_timeline("cpuprofile", json_file(json), expected, note);
}

TEST(samples_have_times_and_lines_in_proportion_to_the_ticks) {
    assert_reads(SAMPLED,
                 "10000 (anonymous);f@/my app.js:6=10us=1samples|0 (anonymous)=10us=1samples|"
                 "20000 (anonymous);f@/my app.js:6=20us=1samples|40000 (anonymous);f@/my app.js:8=13.333us=1samples|",
                 NULL);
}

TEST(without_samples_the_hits_count) {
    assert_reads("{" NODES "}",
                 "0 (anonymous);f@/my app.js:6=2samples|0 (anonymous);f@/my app.js:8=1samples|0 (anonymous)=1samples|",
                 NULL);
}

TEST(the_older_tree_is_read) {
    assert_reads(NESTED, "0 a@a.js;b=1.5us=1samples|1500 a@a.js=1.5us=1samples|", NULL);
}

TEST(cycles_and_stray_samples_are_noted) {
    assert_reads("{'nodes':[{'id':1,'parent':2,'callFrame':{'functionName':'a'}},"
                 "{'id':2,'parent':1,'callFrame':{'functionName':'b'}}],'samples':[1]}",
                 "0 b;a=1samples|", "their own callers");
    assert_reads("{" NODES ",'samples':[2,77]}", "0 (anonymous)=1samples|0 =1samples|", "lacks: 1");
    assert_reads("{" NODES ",\n'samples':[2,{}]}", "0 (anonymous)=1samples|", "only up to line 2");
}

TEST(nesting_past_the_limit_is_refused) {
    lc_buffer file = json_file("{'head':{'hitCount':0,'children':[");
    for (int depth = 1; depth < LC_JSON_DEEPEST / 2; depth++) lc_buffer_add_text(&file, "{\"children\":[");
    assert_file_refused(file, "nests more than 20000 levels");
}

TEST(random_samples_come_back_from_nodes_in_reverse) {
    for (uint64_t seed = 0; seed < 100; seed++) {
        random_tree tree = make_random_tree(seed);
        lc_buffer file = json_file("{'nodes':["), deltas = {0}, expected = {0};
        for (uint32_t node = RANDOM_NODES - 1; node > 0; node--)
            lc_buffer_format(&file,
                             "{\"id\":%u,\"parent\":%u,\"positionTicks\":[{\"line\":%u,\"ticks\":1}],"
                             "\"callFrame\":{\"functionName\":\"f%u\",\"url\":\"/m.jl\"}},",
                             node, tree.callers[node], node, node);
        lc_buffer_add_text(&file, "{\"id\":0,\"callFrame\":{\"functionName\":\"(root)\"}}],\"samples\":[");
        uint32_t end = 1;
        for (uint32_t i = 0, time = 0; i < RANDOM_SAMPLES; i++) {
            lc_buffer_format(&file, "%s%u", i ? "," : "", tree.samples[i].node);
            lc_buffer_format(&deltas, "%s%u", i ? "," : "", tree.samples[i].weight);
            time += i ? tree.samples[i].weight * 1000 : 0;
            lc_buffer_format(&expected, "%u ", time);
            spell_path(&expected, &tree, tree.samples[i].node, false);
            uint32_t lasts = i + 1 < RANDOM_SAMPLES ? tree.samples[i + 1].weight : 1;
            lc_buffer_format(&expected, "=%uus=1samples|", lasts);
            end += tree.samples[i].weight;
        }
        lc_buffer_format(&file, "],\"timeDeltas\":[%s],\"endTime\":%u}", lc_buffer_text(&deltas), end);
        assert_timeline("cpuprofile", file, lc_buffer_text(&expected), NULL);
        LC_ARRAY_FREE(deltas);
        LC_ARRAY_FREE(expected);
    }
}

TEST(damage_is_survived) {
    assert_survives_damage(json_file(SAMPLED));
    assert_survives_damage(json_file(NESTED));
}

TEST(the_last_sample_lasts_to_the_end_but_no_longer_than_the_longest) {
    assert_reads("{" NODES ",'samples':[2,2],'timeDeltas':[5,30],'startTime':100,'endTime':142}",
                 "0 (anonymous)=30us=1samples|30000 (anonymous)=7us=1samples|", NULL);
    assert_reads("{" NODES ",'samples':[2,2],'timeDeltas':[5,30],'startTime':100,'endTime':9000}",
                 "0 (anonymous)=30us=1samples|30000 (anonymous)=30us=1samples|", NULL);
}

TEST(hits_share_the_time_evenly) {
    assert_reads("{'head':{'functionName':'a','hitCount':3,'children':[{'functionName':'b','hitCount':1}]},"
                 "'startTime':10,'endTime':10.5}",
                 "0 a=375000us=3samples|0 a;b=125000us=1samples|", NULL);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(samples_have_times_and_lines_in_proportion_to_the_ticks),
        cmocka_unit_test(without_samples_the_hits_count),
        cmocka_unit_test(the_older_tree_is_read),
        cmocka_unit_test(cycles_and_stray_samples_are_noted),
        cmocka_unit_test(nesting_past_the_limit_is_refused),
        cmocka_unit_test(random_samples_come_back_from_nodes_in_reverse),
        cmocka_unit_test(damage_is_survived),
        cmocka_unit_test(the_last_sample_lasts_to_the_end_but_no_longer_than_the_longest),
        cmocka_unit_test(hits_share_the_time_evenly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
