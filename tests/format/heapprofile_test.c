#include "format/timeline.h"

#define HEAP                                                                                                           \
    "{'head':{'callFrame':{'functionName':'(root)','url':'','lineNumber':-1},'selfSize':0,'id':1,'children':["         \
    "{'callFrame':{'functionName':'grab','url':'file:///a.js','lineNumber':1},'selfSize':500,'id':2,'children':["      \
    "{'children':[],'callFrame':{'functionName':'push'},'id':3,'selfSize':6000000000}]}]},"                            \
    "'samples':[{'size':250,'nodeId':2,'ordinal':1},{'size':250,'nodeId':2,'ordinal':2}]}"

TEST(each_function_has_the_bytes_that_it_allocated) {
    assert_timeline("heapprofile", json_file(HEAP), "0 grab@/a.js=500bytes|0 grab@/a.js;push=6e+09bytes|", NULL);
}

TEST(damage_is_survived) {
    assert_survives_damage(json_file(HEAP));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_function_has_the_bytes_that_it_allocated),
        cmocka_unit_test(damage_is_survived),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
