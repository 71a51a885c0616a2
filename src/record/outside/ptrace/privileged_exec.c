#include "record/outside/ptrace/privileged_exec.h"

#include <elf.h>
#include <limits.h>
#include <stdio.h>
#include <sys/xattr.h>

#include "arch/rerun.h"
#include "os/file.h"
#include "os/process_memory.h"
#include "os/tasks.h"

/* The address of the path that exec was given, or 0. */
static uint64_t path_given_to_exec(pid_t tid) {
    Elf64_auxv_t vector[64] = {{0}};
    lc_read_task_file(tid, tid, "auxv", (char *)vector, sizeof vector);
    for (size_t i = 0; i < LC_COUNT_OF(vector); i++)
        if (vector[i].a_type == AT_EXECFN) return vector[i].a_un.a_val;
    return 0;
}

/* Not for a script, nor for a descriptor that the exec has closed. */
static bool still_names(pid_t tid, uint64_t address, const struct stat *program) {
    char name[PATH_MAX] = "", path[PATH_MAX + 64];
    lc_read_some_memory(tid, address, name, sizeof name - 1);
    (void)snprintf(path, sizeof path, "/proc/%d/%s/%s", tid, name[0] == '/' ? "root" : "cwd", name);
    struct stat named;
    return stat(path, &named) == 0 && lc_is_same_file(&named, program);
}

void lc_repeat_privileged_exec(pid_t tid) {
    char link[64];
    (void)snprintf(link, sizeof link, "/proc/%d/exe", tid);
    struct stat program;
    if (stat(link, &program) != 0 ||
        (!(program.st_mode & (S_ISUID | S_ISGID)) && getxattr(link, "security.capability", NULL, 0) <= 0))
        return;
    /* A new program's stack has the count of its arguments, the arguments, NULL, and the environment. */
    lc_saved_call exec;
    uint64_t path = path_given_to_exec(tid), count, word = sizeof count;
    if (still_names(tid, path, &program) && lc_save_call(tid, &exec) &&
        lc_read_memory(tid, exec.stack_pointer, &count, sizeof count))
        lc_exec_instead(tid, path, exec.stack_pointer + word, exec.stack_pointer + (count + 2) * word);
}
