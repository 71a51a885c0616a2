#include "format/timeline.h"

/* One program in each of the format's shapes: `main` calls `step`, into which `dot` was inlined. */
#define STRINGS "'stringArray':['main','step','dot','/src/a.c','app']"
#define LIBRARIES "'libs':[{'name':'app','path':'/bin/app','breakpadId':'0'}]"
#define FRAMES "'func':[0,1,2],'line':[3,9,null],'inlineDepth':[0,0,1],'address':[16,32,32]"
#define THREAD "'name':'worker','pid':'7','tid':8"
#define TIMES "'samples':{'stack':[2,null,1],'time':[5,6,7.5],'weight':[1,1,2],'weightType':'samples'}"
#define DELTAS "'samples':{'weight':[1,1,2],'timeDeltas':[5,1,1.5],'stack':[2,null,1]}"
#define PREFIXES "'stackTable':{'prefix':[null,0,1],'frame':[0,1,2],'length':3}"
#define FILE_NAMES "'funcTable':{'name':[0,1,2],'resource':[0,0,0],'fileName':[3,3,null],'isJS':[false,false,false]}"
#define SOURCES                                                                                                        \
    "'funcTable':{'name':[0,1,2],'resource':[0,0,0],'source':[0,0,null]},'sources':{'filename':[3],'id':[null]}"
#define RESOURCES "'resourceTable':{'lib':[0],'name':[4],'type':[1]}"
#define OWN_TABLES PREFIXES ",'frameTable':{" FRAMES "}," FILE_NAMES "," RESOURCES
#define META(version) "'meta':{'preprocessedProfileVersion':" #version "}"

#define VERSION_24 "{" META(24) ",'threads':[{" THREAD "," LIBRARIES "," TIMES "," OWN_TABLES "," STRINGS "}]}"
#define VERSION_49 "{" LIBRARIES ",'threads':[{" STRINGS "," THREAD "," OWN_TABLES "," TIMES "}]," META(49) "}"
#define VERSION_56                                                                                                     \
    "{" META(56) "," LIBRARIES ",'shared':{" STRINGS "},'threads':[{" THREAD "," DELTAS "," OWN_TABLES "}]}"
#define VERSION_60                                                                                                     \
    "{" META(60) "," LIBRARIES ",'threads':[{" THREAD "," DELTAS "}],'shared':{" STRINGS "," PREFIXES                  \
                 ",'frameTable':{" FRAMES "}," SOURCES "," RESOURCES "}}"
#define VERSION_70                                                                                                     \
    "{" META(70) "," LIBRARIES ",'shared':{" STRINGS ",'stackTable':{'prefixOffset':[0,1,1],'frame':[0,1,2]},"         \
                 "'frameTable':{" FRAMES ",'lib':[0,0,0]}," SOURCES ",'resourceTable':{'name':[4],'type':[1]}},"       \
                 "'threads':[{" THREAD "," DELTAS ",'markers':{'data':[null,{'type':'Text'}],'name':[0,0]}}]}"

/* Cells with no value hold 0, and the flags tell which. */
#define VERSION_75                                                                                                     \
    "{" META(                                                                                                          \
        75) "," LIBRARIES ",'shared':{" STRINGS ",'stackTable':{'prefixOffset':[0,1,1],'frame':[0,1,2]},"              \
            "'frameTable':{'func':[0,1,2],'line':[3,9,0],'lib':[0,0,0],'originalLocation':[0,0,0],'flags':[18,18,3]}," \
            "'funcTable':{'name':[0,1,2],'source':[0,0,0],'originalLocation':[0,0,0],'flags':[8,8,0]},"                \
            "'sources':{'filename':[3]},'sourceLocationTable':{'source':[0],'line':[77]}},'threads':[{" THREAD         \
            "," DELTAS "}]}"

/* The child's schema comes after its rows and in another order, and its clock starts 10 ms later. */
#define GECKO                                                                                                          \
    "{'libs':[{'start':8192,'end':9000,'offset':0,'name':'b.so','breakpadId':'0'},"                                    \
    "{'start':4096,'end':8192,'offset':256,'name':'a.so','path':'/lib/a.so','codeId':'AB12'}],"                        \
    "'meta':{'version':32,'startTime':1000,'sampleUnits':{'threadCPUDelta':'µs'}},"                                   \
    "'threads':[{'name':'GeckoMain','pid':7,'tid':7,"                                                                  \
    "'samples':{'schema':{'stack':0,'time':1,'eventDelay':2,'threadCPUDelta':3},'data':[[1,1,0,900],[2,2,0,250],[4,3]" \
    "]},"                                                                                                              \
    "'stackTable':{'schema':{'prefix':0,'frame':1},'data':[[null,0],[0,1],[1,2],[null,3],[3,4]]},"                     \
    "'frameTable':{'schema':{'location':0,'relevantForJS':1,'line':2},"                                                \
    "'data':[[0,false],[1,false],[2,false,12],[3],[4,true,null]]},"                                                    \
    "'stringTable':['(root)','0x1010','run (file:///my%20app.js:10:4)[2]','f(int) (in libc.so) + 8','0x99']}],"        \
    "'processes':[{'meta':{'startTime':1010},'threads':[{'name':'Child','pid':9,'tid':9,"                              \
    "'samples':{'data':[[1,0]],'schema':{'time':0,'stack':1}},"                                                        \
    "'stackTable':{'schema':{'frame':0,'prefix':1},'data':[[0,null]]},"                                                \
    "'frameTable':{'schema':{'location':0,'line':1},'data':[[0,5]]},'stringTable':['http://h:80/a.js:1']},"            \
    "{'name':'Unused','samples':{'schema':{'stack':0},'data':[]}}]}]}"

#define ONE_FRAME "'stackTable':{'prefix':[null],'frame':[0]},'frameTable':{'func':[0]},'funcTable':{'name':[0]}"
#define WITH_THREADS(threads) "{" META(60) ",'shared':{" STRINGS "," ONE_FRAME "},'threads':[" threads "]}"

static void assert_reads(const char *json, const char *expected, const char *note) {
    assert_timeline("firefox", json_file(json), expected, note);
}

TEST(every_version_of_a_processed_profile_reads_alike) {
    static const char *const files[] = {VERSION_24, VERSION_49, VERSION_56, VERSION_60, VERSION_70, VERSION_75};
    for (size_t i = 0; i < LC_COUNT_OF(files); i++) {
        assert_reads(files[i],
                     "0 worker#8 main@/src/a.c:3;step@/src/a.c:9;dot[inlined]=1samples|"
                     "2500000 worker#8 main@/src/a.c:3;step@/src/a.c:9=2samples|",
                     NULL);
        lc_buffer file = json_file(files[i]);
        lc_profile *profile = read_as_format("firefox", text_in(&file));
        assert_string_equal(lc_profile_text(profile, LC_LAST(profile->functions).binary), "/bin/app");
        lc_profile_free(profile);
        LC_ARRAY_FREE(file);
    }
}

TEST(a_gecko_profile_has_processes_scripts_and_return_addresses) {
    assert_reads(GECKO,
                 "0 GeckoMain#7 (root);a.so+0x110=1samples|"
                 "1000000 GeckoMain#7 (root);a.so+0x10f;run@/my app.js:12=1samples=250000ns|"
                 "2000000 GeckoMain#7 f(int);0x99=1samples|"
                 "10000000 Child#9 (root scope)@http://h:80/a.js:5=1samples|",
                 NULL);
}

TEST(weights_keep_their_units_and_signs) {
    assert_reads(WITH_THREADS("{'samples':{'stack':[0,0],'weight':[1.5,-2],'weightType':'tracing-ms'}},"
                              "{'samples':{'stack':[0],'weight':[64],'weightType':'bytes'}},"
                              "{'samples':{'stack':[0],'weight':null}}"),
                 "0 main=1.5ms|0 main=-2ms|0 main=64bytes|0 main=1samples|", NULL);
}

TEST(a_frame_with_no_category_is_idle_if_its_caller_is) {
    assert_reads("{'meta':{'stackwalk':1,'categories':[{'name':'Other'},{'name':'Idle'}]},'threads':[{" STRINGS
                 "," PREFIXES ",'frameTable':{'func':[0,1,2],'category':[1,null,0]},'funcTable':{'name':[0,1,2]},"
                 "'samples':{'stack':[1,2]}}]}",
                 "0 main;step;[idle]=1samples|0 main;step;dot=1samples|", NULL);
}

TEST(allocations_count_and_frees_do_not) {
    assert_reads(WITH_THREADS("{'samples':{'stack':[]},'nativeAllocations':{'stack':[0,0],'weight':[64,-64]}}"),
                 "0 main=64bytes|", NULL);
}

TEST(samplys_tracks_for_processors_are_not_counted_again) {
    assert_reads(WITH_THREADS("{'processName':'CPU','pid':'0','samples':{'stack':[0]}},"
                              "{'pid':'7.1','tid':'8.1','samples':{'stack':[0]}}"),
                 "0 #8 main=1samples|", NULL);
}

TEST(a_source_map_gives_the_line_as_it_was_written) {
    assert_reads(
        "{" META(64) ",'shared':{'stringArray':['f','min.js','a.ts'],'sources':{'filename':[1,2]},"
                     "'stackTable':{'prefix':[null],'frame':[0]},'funcTable':{'name':[0],'source':[0]},"
                     "'frameTable':{'func':[0],'line':[1],'originalLocation':[0]},"
                     "'sourceLocationTable':{'source':[1],'line':[40]}},'threads':[{'samples':{'stack':[0]}}]}",
        "0 f@a.ts:40=1samples|", NULL);
}

TEST(what_leads_nowhere_is_noted) {
    assert_reads(WITH_THREADS("{'samples':{'stack':[0,5]}}"), "0 main=1samples|", "left out: 1");
    assert_reads("{" META(49) ",'threads':[{" STRINGS ",'stackTable':{'prefix':[1,0],'frame':[0,0]},"
                              "'frameTable':{'func':[0]},'funcTable':{'name':[0]},'samples':{'stack':[1]}}]}",
                 "0 main;main=1samples|", "left out: 1");
    assert_file_refused(json_file(WITH_THREADS("")), "no sample with a stack");
}

TEST(damage_is_survived) {
    assert_survives_damage(json_file(VERSION_49));
    assert_survives_damage(json_file(VERSION_70));
    assert_survives_damage(json_file(GECKO));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_version_of_a_processed_profile_reads_alike),
        cmocka_unit_test(a_gecko_profile_has_processes_scripts_and_return_addresses),
        cmocka_unit_test(weights_keep_their_units_and_signs),
        cmocka_unit_test(a_frame_with_no_category_is_idle_if_its_caller_is),
        cmocka_unit_test(allocations_count_and_frees_do_not),
        cmocka_unit_test(samplys_tracks_for_processors_are_not_counted_again),
        cmocka_unit_test(a_source_map_gives_the_line_as_it_was_written),
        cmocka_unit_test(what_leads_nowhere_is_noted),
        cmocka_unit_test(damage_is_survived),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
