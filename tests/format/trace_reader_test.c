#include "format/timeline.h"

#define X(name, ts, dur) "{'ph':'X','name':'" name "','ts':" #ts ",'dur':" #dur "}"
#define B(name, ts) "{'ph':'B','name':'" name "','ts':" #ts "}"
#define E(name, ts) "{'ph':'E','name':'" name "','ts':" #ts "}"
#define THREADS                                                                                                        \
    "{'samples':[],'other':{'nodes':[{'callFrame':{}}]},'traceEvents':["                                               \
    "{'ph':'X','pid':1,'tid':7,'name':'f (/a b.py:3)','ts':1700000000000000.001,'dur':0.002},"                         \
    "{'ph':'B','pid':2,'tid':7,'name':'g','ts':'1700000000000000','args':{'name':{},'file':'g.c','line':4}},"          \
    "{'ph':'E','pid':2,'tid':7,'ts':1700000000000002},{'ph':'b','name':'async','ts':0},"                               \
    "{'ph':'X','pid':2,'tid':'stream 1','name':'k','ts':1700000000000001,'tdur':3},"                                   \
    "{'args':{'name':'main'},'ph':'M','pid':1,'tid':7,'name':'thread_name'}]}"

static void assert_reads(const char *json, const char *expected, const char *note) {
    assert_timeline("trace", json_file(json), expected, note);
}

TEST(threads_keep_their_names_lines_and_exact_times) {
    assert_reads(THREADS, "1 main#7 f (/a b.py:3)@/a b.py:3=0.002us|0 #7 g@g.c:4=2us|1000 stream 1#0 k=3us|",
                 "Asynchronous");
}

TEST(an_array_need_not_be_closed) {
    assert_reads("[" X("a", 0, 2), "0 a=2us|", NULL);
    assert_reads("[" X("a", 0, 2) ",\r\n", "0 a=2us|", NULL);
    assert_reads("[" X("a", 0, 2) ",\n{'ph':'X','ts':3,'dur':1", "0 a=2us|",
                 "Trace Event file was read only up to line 2");
    assert_file_refused(json_file("[{'ph':'X','ts':'soon'}]"), "line 1, byte 22: a number was expected");
    assert_file_refused(json_file("{'traceEvents':[]}"), "no B/E or X event");
}

TEST(equal_times_nest_as_the_writer_meant) {
    assert_reads("[" X("a", 0, 4) "," X("b", 0, 4) "]", "0 a;b=4us|", NULL);
    assert_reads("[" X("c", 1, 1) "," X("b", 0, 4) "," X("a", 0, 4) "]", "0 a;b=1us|1000 a;b;c=1us|2000 a;b=2us|",
                 NULL);
    assert_reads("[" B("a", 0) "," B("b", 5) "," E("a", 5) "," E("b", 9) "]", "0 a=5us|5000 b=4us|", NULL);
}

TEST(rounding_and_overlap_lose_no_time) {
    assert_reads("[" X("a", 0, 11) "," X("b", 10, 10) "]", "0 a=10us|10000 b=10us|", NULL);
    assert_reads("[" X("a", 0, 10) "," X("b", 5, 6) "]", "0 a=5us|5000 a;b=6us|", NULL);
    assert_reads("[" X("a", 0, 10) "," X("b", 5, 20) "]", "0 a=5us|5000 b=20us|", "without nesting: 1");
}

TEST(events_without_a_partner_are_noted) {
    assert_reads("[" E("a", 0) "," X("b", 1, 2) "]", "1000 b=2us|", "never began, and are left out: 1");
    assert_reads("[" B("a", 0) "," X("b", 1, 2) "]", "0 a=1us|1000 a;b=2us|", "never ended");
}

typedef struct {
    uint64_t seed;
    LC_ARRAY(char *) events;
    lc_buffer expected;
    int now;
} random_run;

static void random_call(random_run *run, const char *callers, int depth) {
    char name = (char)('a' + random_below(&run->seed, 3)),
         *stack = lc_format("%s%s%c", callers, depth ? ";" : "", name);
    int start = run->now;
    for (uint32_t calls = depth < 4 ? random_below(&run->seed, 4) : 0;; calls--) {
        int self = 1 + (int)random_below(&run->seed, 9);
        lc_buffer_format(&run->expected, "%d %s=%dus|", run->now * 1000, stack, self);
        run->now += self;
        if (!calls) break;
        random_call(run, stack, depth + 1);
    }
    bool whole = random_below(&run->seed, 2);
    LC_PUSH(run->events, lc_format("{\"ph\":\"%c\",\"name\":\"%c\",\"ts\":%d,\"dur\":%d},", whole ? 'X' : 'B', name,
                                   start, run->now - start));
    if (!whole) LC_PUSH(run->events, lc_format("{\"ph\":\"E\",\"ts\":%d},", run->now));
    free(stack);
}

TEST(random_calls_come_back_from_shuffled_events) {
    for (uint64_t seed = 0; seed < 200; seed++) {
        random_run run = {.seed = seed};
        random_call(&run, "", 0);
        lc_buffer file = json_file("[");
        while (run.events.count) {
            char **event = &run.events.items[random_below(&run.seed, run.events.count)];
            lc_buffer_add_text(&file, *event);
            free(*event);
            *event = run.events.items[--run.events.count];
        }
        assert_timeline("trace", file, lc_buffer_text(&run.expected), NULL);
        LC_ARRAY_FREE(run.events);
        LC_ARRAY_FREE(run.expected);
    }
}

#define SAMPLED                                                                                                        \
    "{'traceEvents':[" X("a", 1,                                                                                       \
                         2) "],'samples':[{'tid':'7','ts':'2','sf':20,'weight':'3'},{'tid':7,'ts':4,'sf':'1'}],"       \
                            "'stackFrames':{'20':{'parent':1,'name':'leaf'},'1':{'name':'main'}}}"

TEST(samples_are_a_second_metric) {
    assert_reads(SAMPLED, "0 a=2us|1000 #7 main;leaf=3samples|3000 #7 main=1samples|", NULL);
    assert_reads("{'traceEvents':[" X("a", 0, 2) "],'samples':[{'sf':5}]}", "0 a=2us|", "lacks their frame: 1");
}

#define CHUNKS                                                                                                         \
    "{'traceEvents':[{'args':{'data':{'cpuProfile':{'nodes':[{'id':1,'callFrame':{'functionName':'(root)'}},"          \
    "{'id':2,'parent':1,'callFrame':{'functionName':'f','url':'a.js','lineNumber':0}}],'samples':[2]},'lines':[4],'"   \
    "timeDeltas':[5]}},"                                                                                               \
    "'id':'0x1','name':'ProfileChunk','ph':'P','pid':1,'tid':9,'ts':90},"                                              \
    "{'name':'ProfileChunk','ph':'P','id':'0x1','pid':1,'tid':9,'ts':99,'args':{'data':{'timeDeltas':[2],"             \
    "'cpuProfile':{'samples':[3],'nodes':[{'id':3,'parent':2,'callFrame':{'functionName':'g'}}]}}}},"                  \
    "{'name':'Profile','ph':'P','id':'0x1','pid':1,'tid':2,'ts':10}," X("a", 10, 1) "]}"

TEST(chunks_of_javascript_samples_belong_to_the_thread_that_began_them) {
    assert_reads(CHUNKS, "0 a=1us|5000 #2 f@a.js:4=2us=1samples|7000 #2 f@a.js;g=2us=1samples|", NULL);
}

TEST(our_export_keeps_its_unit) {
    assert_reads("{'traceEvents':[" X("a", 0, 64) "],'otherData':{'metric':'size','unit':'bytes'}}", "0 a=64bytes|",
                 NULL);
}

TEST(a_stack_past_the_limit_is_refused) {
    lc_buffer file = json_file("[" X("a", 0, 1));
    for (int depth = 0; depth < LC_DEEPEST_IMPORT; depth++) lc_buffer_add_text(&file, ",{\"ph\":\"B\",\"ts\":0}");
    assert_file_refused(file, "more than 1048576 frames");
}

TEST(damage_is_survived) {
    assert_survives_damage(json_file(THREADS));
    assert_survives_damage(json_file(SAMPLED));
    assert_survives_damage(json_file(CHUNKS));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_keep_their_names_lines_and_exact_times),
        cmocka_unit_test(an_array_need_not_be_closed),
        cmocka_unit_test(equal_times_nest_as_the_writer_meant),
        cmocka_unit_test(rounding_and_overlap_lose_no_time),
        cmocka_unit_test(events_without_a_partner_are_noted),
        cmocka_unit_test(random_calls_come_back_from_shuffled_events),
        cmocka_unit_test(samples_are_a_second_metric),
        cmocka_unit_test(chunks_of_javascript_samples_belong_to_the_thread_that_began_them),
        cmocka_unit_test(our_export_keeps_its_unit),
        cmocka_unit_test(a_stack_past_the_limit_is_refused),
        cmocka_unit_test(damage_is_survived),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
