#include "agent/support/proc_maps.h"

#include <fcntl.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/* By system call, because libc's wrappers are cancellation points. The buffer has to fit on a signal stack. */
typedef struct {
    int fd;
    long count, next;
    char bytes[512];
} reader;

/* A NUL at the end. */
static char next_character(reader *from) {
    if (from->next >= from->count) {
        from->next = 0;
        from->count = syscall(SYS_read, from->fd, from->bytes, sizeof from->bytes);
        if (from->count <= 0) return '\0';
    }
    return from->bytes[from->next++];
}

/* Also takes the character after it. */
static uint64_t read_number(reader *from, unsigned base) {
    for (uint64_t number = 0;;) {
        char digit = next_character(from);
        if (digit >= '0' && digit <= '9')
            number = number * base + (unsigned)(digit - '0');
        else if (digit >= 'a' && digit <= 'f')
            number = number * base + 10 + (unsigned)(digit - 'a');
        else
            return number;
    }
}

/* A line is `START-END PERMISSIONS OFFSET MAJOR:MINOR INODE   PATH`. */
static bool read_line(reader *from, lc_own_mapping *mapping, char path[PATH_MAX]) {
    mapping->start = read_number(from, 16);
    mapping->end = read_number(from, 16);
    char permissions[sizeof "rwxp"];
    for (size_t i = 0; i < sizeof permissions; i++) permissions[i] = next_character(from);
    mapping->executable = permissions[2] == 'x';
    mapping->offset = read_number(from, 16);
    read_number(from, 16);
    read_number(from, 16);
    mapping->inode = read_number(from, 10);
    size_t length = 0;
    for (char each; (each = next_character(from)) && each != '\n';)
        if ((length || each != ' ') && length < PATH_MAX - 1) path[length++] = each;
    path[length] = '\0';
    return mapping->end;
}

bool lc_strip_deleted_mark(char *path) {
    static const char mark[] = " (deleted)";
    size_t length = strlen(path);
    if (length < strlen(mark) || strcmp(path + length - strlen(mark), mark) != 0) return false;
    path[length - strlen(mark)] = '\0';
    return true;
}

bool lc_own_mapping_at(uint64_t address, lc_own_mapping *mapping, char path[PATH_MAX]) {
    /* /proc/self has no mappings once the main thread has ended. */
    reader from = {.fd = (int)syscall(SYS_openat, AT_FDCWD, "/proc/thread-self/maps", O_RDONLY | O_CLOEXEC)};
    if (from.fd < 0) return false;
    lc_own_mapping first_page = {0};
    while (read_line(&from, mapping, path)) {
        if (mapping->inode && !mapping->offset) first_page = *mapping;
        if (address < mapping->end) break;
    }
    syscall(SYS_close, from.fd);
    mapping->file_start = first_page.inode == mapping->inode ? first_page.start : 0;
    mapping->deleted = lc_strip_deleted_mark(path);
    return address >= mapping->start && address < mapping->end;
}
