#include "support/unit.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "record/launch/credentials.h"

#define ASSERT_COMMAND(expected, ...) assert_and_free(lc_mask_command((char *[]){__VA_ARGS__, NULL}), expected)

static void assert_and_free(char *masked, const char *expected) {
    assert_string_equal(masked, expected);
    free(masked);
}

TEST(values_of_secret_options_and_variables_are_masked) {
    ASSERT_COMMAND("./a --token=*** --password *** -n 4", "./a", "--token=x y", "--password", "-p w", "-n", "4");
    ASSERT_COMMAND("env KEY=*** PGPASSWORD=*** N=3 ./a", "env", "KEY=a b", "PGPASSWORD=c&d", "N=3", "./a");
    ASSERT_COMMAND("a --apiKey *** -Ddb.password=***", "a", "--apiKey", "x", "-Ddb.password=y");
    ASSERT_COMMAND("a --env=AWS_SECRET_ACCESS_KEY=***", "a", "--env=AWS_SECRET_ACCESS_KEY=x/y");
    ASSERT_COMMAND("curl -u me:*** -H Authorization: ***", "curl", "-u", "me:x", "-H", "Authorization: Bearer x");
    ASSERT_COMMAND("curl -ume:*** host", "curl", "-ume:x", "host");
    ASSERT_COMMAND("smbclient -U me%*** share", "smbclient", "-U", "me%x", "share");
    ASSERT_COMMAND("aws configure set aws_secret_access_key ***", "aws", "configure", "set", "aws_secret_access_key",
                   "x");
    ASSERT_COMMAND("mysql -p*** db", "mysql", "-px", "db");
    ASSERT_COMMAND("ssh-keygen -p -P *** -N *** -f id", "ssh-keygen", "-p", "-P", "x", "-N", "y", "-f", "id");
    ASSERT_COMMAND("openssl enc -k *** -kfile a", "openssl", "enc", "-k", "x", "-kfile", "a");
    ASSERT_COMMAND("keytool -storepass ***", "keytool", "-storepass", "x");
    ASSERT_COMMAND("sshpass -p *** ssh host", "sshpass", "-p", "x", "ssh", "host");
}

TEST(urls_lose_their_passwords_and_keys) {
    ASSERT_COMMAND("a https://me:***@host:80/x", "a", "https://me:p@ss/word@host:80/x");
    ASSERT_COMMAND("a --db=redis://:***@host", "a", "--db=redis://:x@host");
    ASSERT_COMMAND("a https://***@host/x?access_token=***&n=1", "a", "https://abc@host/x?access_token=y&n=1");
    ASSERT_COMMAND("a https://hooks.slack.com/*** b", "a", "https://hooks.slack.com/services/T1/B2/x", "b");
    ASSERT_COMMAND("a me:***@tcp(host)/db", "a", "me:x@tcp(host)/db");
}

/* In pieces, so that no scanner takes this file for a leak. */
TEST(tokens_are_known_by_their_shape) {
    char *tokens[] = {lc_format("%s_%s", "ghp", "abcdefghijklmnopqrst"), lc_format("%s%s", "AKIA", "ABCDEFGH12345678"),
                      lc_format("%s.%s", "eyJhbGciOiJIUzI1NiJ9", "e30.abc"), lc_format("%040d", 7),
                      lc_format("%s%s", "q7Zk2Lp9XwB4", "nR8tYc3VmD6sHf1G")};
    for (size_t i = 0; i < LC_COUNT_OF(tokens); i++) {
        ASSERT_COMMAND("a *** b", "a", tokens[i], "b");
        free(tokens[i]);
    }
}

TEST(a_script_keeps_all_but_its_secrets) {
    ASSERT_COMMAND("sh -c TOKEN=*** ./a --secret ***; ./b", "sh", "-c", "TOKEN='x y' ./a --secret \"z z\"; ./b");
    assert_and_free(lc_mask_script("curl -H 'X-Api-Key: x' -H \"Authorization: Basic y\" host"),
                    "curl -H 'X-Api-Key: ***' -H \"Authorization: ***\" host");
    assert_and_free(lc_mask_script("a -d '{\"password\": \"x y\", \"n\": 1}'"), "a -d '{\"password\": ***, \"n\": 1}'");
    assert_and_free(lc_mask_script("a -d \"{\\\"token\\\":\\\"x y\\\"}\" b"), "a -d \"{\\\"token\\\":***}\" b");
    assert_and_free(lc_mask_script("ENV[\"API_KEY\"] = \"x\"; f(token=\"y\")"), "ENV[\"API_KEY\"] = *** f(token=***");
}

TEST(ordinary_commands_stay_as_they_are) {
    static const char *const lines[] = {
        "julia --project=. -t 8 solve.jl --max-tokens 100 --tokenizer=bpe --key-size=256",
        "make -j8 -C build CFLAGS=-O2 --password-file secrets.txt --keyboard us --passes 3",
        "./ConjugateGradientSolverBenchmark2D http://host:8080/a@b me@host:path mkdir -p out",
        "./hash_password 1000; git config set color.ui auto; date -u +%s", "sh -c 'for i in 1 2; do ./a \"$i\"; done'"};
    for (size_t i = 0; i < LC_COUNT_OF(lines); i++) assert_and_free(lc_mask_script(lines[i]), lines[i]);
}

TEST(any_text_is_masked_in_bounded_room) {
    static const char *const pieces[] = {"token", "=", ":", "://", "@",     "\\", "\"",
                                         "'",     " ", "-", "-u",  "mysql", "-p", "a"};
    uint64_t seed = 1;
    for (int round = 0; round < 20000; round++) {
        char text[128] = "", *end = text;
        for (uint32_t left = random_below(&seed, 16); left--;)
            end = stpcpy(end, pieces[random_below(&seed, LC_COUNT_OF(pieces))]);
        char *masked = lc_mask_command((char *[]){text, text, NULL});
        assert_true(strlen(masked) <= 6 * strlen(text) + 1);
        free(masked);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_of_secret_options_and_variables_are_masked),
        cmocka_unit_test(urls_lose_their_passwords_and_keys),
        cmocka_unit_test(tokens_are_known_by_their_shape),
        cmocka_unit_test(a_script_keeps_all_but_its_secrets),
        cmocka_unit_test(ordinary_commands_stay_as_they_are),
        cmocka_unit_test(any_text_is_masked_in_bounded_room),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
