/* Looking symbols up without the loader, against the loader. Debian's libc has both kinds of hash table. */
#include "support/unit.h"

#include <dlfcn.h>
#include <link.h>

#include "agent/hook/dynamic.h"

TEST(either_hash_table_gives_the_address_that_dlsym_does) {
    static const char *const names[] = {"posix_spawn", "pthread_create", "_exit", "__libc_start_main", "no_such_name"};
    void *libc = dlopen("libc.so.6", RTLD_NOW);
    struct link_map *map;
    assert_int_equal(dlinfo(libc, RTLD_DI_LINKMAP, &map), 0);
    lc_dynamic both = lc_dynamic_read(map->l_addr, map->l_ld), older = both;
    older.gnu_hash = NULL;
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        assert_int_equal(lc_dynamic_address_of(&both, names[i]), (uintptr_t)dlsym(libc, names[i]));
        if (older.older_hash)
            assert_int_equal(lc_dynamic_address_of(&older, names[i]), (uintptr_t)dlsym(libc, names[i]));
    }
    if (!older.older_hash) skip();
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(either_hash_table_gives_the_address_that_dlsym_does)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
