#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/strings.h"
#include "os/maps.h"
#include "os/process_memory.h"
#include "support/unit.h"

TEST(a_read_stops_at_the_first_page_that_is_not_mapped) {
    size_t page = (size_t)getpagesize();
    char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), bytes[16];
    memcpy(pages + page - 4, "end", 4);
    assert_int_equal(munmap(pages + page, page), 0);
    uint64_t address = (uintptr_t)pages + page - 4;
    assert_int_equal(lc_read_some_memory(getpid(), address, bytes, sizeof bytes), 4);
    assert_string_equal(bytes, "end");
    assert_false(lc_read_memory(getpid(), address, bytes, sizeof bytes));
    assert_int_equal(errno, EFAULT);
    assert_int_equal(munmap(pages, page), 0);
}

TEST(a_process_that_is_gone_says_so) {
    pid_t child = fork();
    if (!child) _exit(0);
    assert_int_equal(waitpid(child, NULL, 0), child);
    char byte = 0;
    assert_false(lc_read_memory(child, (uintptr_t)&byte, &byte, 1));
    assert_int_equal(errno, ESRCH);
    lc_maps maps = {0};
    lc_error error;
    assert_false(lc_maps_read(child, &maps, &error));
    lc_maps_free(&maps);
}

TEST(maps_name_code_and_deleted_files_with_spaces) {
    char path[] = "/tmp/two words XXXXXX";
    int fd = mkstemp(path);
    size_t page = (size_t)getpagesize();
    char *mapped = mmap(NULL, page, PROT_READ, MAP_PRIVATE, fd, (off_t)page);
    assert_int_equal(unlink(path), 0);
    lc_maps maps = {0};
    lc_error error;
    assert_true(lc_maps_read(getpid(), &maps, &error));

    const lc_mapping *file = lc_maps_find(&maps, (uintptr_t)mapped + page - 1);
    assert_true(lc_ends_with(file->path, lc_base_name(path)));
    assert_true(file->deleted && !file->executable && file->inode);
    assert_int_equal(file->start, (uintptr_t)mapped);
    assert_int_equal(file->offset, page);

    const lc_mapping *code = lc_maps_find(&maps, (uintptr_t)lc_maps_find);
    assert_string_equal(lc_base_name(code->path), "os_other_process_test");
    assert_true(code->executable && !code->deleted);
    assert_null(lc_maps_find(&maps, 0));
    lc_maps_free(&maps);
    close(fd);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_read_stops_at_the_first_page_that_is_not_mapped),
        cmocka_unit_test(a_process_that_is_gone_says_so),
        cmocka_unit_test(maps_name_code_and_deleted_files_with_spaces),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
