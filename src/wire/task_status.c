#include "wire/task_status.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static const char *after(const char *line, const char *label) {
    return strncmp(line, label, strlen(label)) == 0 ? line + strlen(label) : NULL;
}

/* By hand, since strtoull needs a locale, and the agent may start before libc has one. */
static uint64_t number_at(const char *text, unsigned base) {
    static const char digits[] = "0123456789abcdef";
    uint64_t value = 0;
    for (const char *digit; (digit = memchr(digits, *text, base)); text++)
        value = value * base + (uint64_t)(digit - digits);
    return value;
}

static void read_line(const char *line, lc_status_fields *fields) {
    const char *value;
    if ((value = after(line, "State:\t"))) fields->is_runnable = *value == 'R';
    if ((value = after(line, "TracerPid:\t"))) fields->tracer = number_at(value, 10);
    if ((value = after(line, "Seccomp:\t"))) fields->filters = *value != '0';
    if ((value = after(line, "Seccomp_filters:\t"))) fields->filters = number_at(value, 10);
    if ((value = after(line, "SigPnd:\t"))) fields->pending = number_at(value, 16);
    if ((value = after(line, "ShdPnd:\t"))) fields->pending |= number_at(value, 16);
    if ((value = after(line, "SigBlk:\t"))) fields->blocked = number_at(value, 16);
    if (after(line, "SigQ:\t") && (value = strchr(line, '/'))) fields->pending_limit = number_at(value + 1, 10);
}

lc_status_fields lc_read_status_fields(const char *path) {
    lc_status_fields fields = {.pending_limit = UINT64_MAX};
    /* libc's own wrappers are points at which a thread can be cancelled. */
    long fd = syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) return fields;
    /* The list of groups can be of any length, so the file is read in pieces, and long lines are cut. */
    char piece[1024] = "", line[64] = "";
    size_t used = 0;
    for (long count; (count = syscall(SYS_read, fd, piece, sizeof piece)) > 0;) {
        for (long i = 0; i < count; i++) {
            if (piece[i] != '\n') {
                if (used < sizeof line - 1) line[used++] = piece[i];
                continue;
            }
            line[used] = '\0';
            if (line[0] == 'S' || line[0] == 'T') read_line(line, &fields);
            used = 0;
        }
    }
    syscall(SYS_close, fd);
    return fields;
}
