#include "record/launch/agent_path.h"

#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "base/hash.h"
#include "base/strings.h"
#include "os/own_file.h"

#define AGENT "liblinecost-agent.so"
#define TOOL_LIBRARY "liblinecost-marks.so"

/* LD_PRELOAD has no way to quote a space or a colon. The link, to the agent's folder, outlives us, because the
 * program's children may. */
static char *link_from_plain_path(const char *agent, lc_error *error) {
    char *folder = lc_format("/tmp/linecost-%u", geteuid());
    char *home = lc_format("%.*s", (int)(lc_base_name(agent) - agent), agent);
    char *link = lc_format("%s/%016" PRIx64, folder, lc_hash_bytes(home, strlen(home)));
    struct stat status;
    mkdir(folder, 0700);
    bool ours = lstat(folder, &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == geteuid() &&
                !(status.st_mode & (S_IWGRP | S_IWOTH));
    /* A child that has changed its user follows the link too, and its loader complains if it cannot. */
    bool linked = ours && chmod(folder, 0711) == 0 && (symlink(home, link) == 0 || errno == EEXIST);
    if (!linked)
        lc_error_set(error, "%s has a space or a colon in its path, and cannot be linked from %s; move linecost", agent,
                     folder);
    char *path = linked ? lc_format("%s/%s", link, lc_base_name(agent)) : NULL;
    free(folder);
    free(home);
    free(link);
    return path;
}

char *lc_find_agent(lc_error *error) {
    char *agent = lc_find_own_file(AGENT, "../lib/linecost/" AGENT, error);
    if (!agent || !strpbrk(agent, " :")) return agent;
    char *link = link_from_plain_path(agent, error);
    free(agent);
    return link;
}

bool lc_invite_marks(lc_error *error) {
    static const char *const variables[] = {"INTEL_LIBITTNOTIFY64", "INTEL_JIT_PROFILER64", "NVTX_INJECTION64_PATH"};
    char *tool_library = lc_find_own_file(TOOL_LIBRARY, "../lib/linecost/" TOOL_LIBRARY, error);
    if (!tool_library) return false;
    if (!getenv(variables[0])) setenv("INTEL_ITTNOTIFY_GROUPS", "all", false);
    for (size_t i = 0; i < LC_COUNT_OF(variables); i++) setenv(variables[i], tool_library, false);
    free(tool_library);
    return true;
}

typedef enum { OTHER_FILE, STATIC_PROGRAM, PROGRAM_OF_32_BITS } program_kind;

static program_kind kind_of_elf(Elf *elf) {
    size_t count;
    if (elf_kind(elf) != ELF_K_ELF || elf_getphdrnum(elf, &count) != 0) return OTHER_FILE;
    if (gelf_getclass(elf) != ELFCLASS64) return PROGRAM_OF_32_BITS;
    GElf_Phdr segment;
    for (size_t i = 0; i < count; i++)
        if (gelf_getphdr(elf, (int)i, &segment) && segment.p_type == PT_INTERP) return OTHER_FILE;
    return STATIC_PROGRAM;
}

static program_kind kind_of(const char *executable) {
    /* The loader has no interpreter of its own, and does preload. */
    if (lc_starts_with(lc_base_name(executable), "ld-")) return OTHER_FILE;
    int fd = open(executable, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0) return OTHER_FILE;
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(fd, ELF_C_READ, NULL);
    program_kind kind = kind_of_elf(elf);
    elf_end(elf);
    close(fd);
    return kind;
}

bool lc_is_statically_linked(const char *executable) {
    return kind_of(executable) == STATIC_PROGRAM;
}

const char *lc_why_not_sampled(const char *executable) {
    struct stat status;
    if (stat(executable, &status) != 0 || !S_ISREG(status.st_mode)) return NULL;
    if ((status.st_mode & S_ISUID) && status.st_uid != getuid()) return "is setuid";
    if ((status.st_mode & S_ISGID) && status.st_gid != getgid()) return "is setgid";
    if (getuid() != 0 && getxattr(executable, "security.capability", NULL, 0) > 0) return "has file capabilities";
    return kind_of(executable) == PROGRAM_OF_32_BITS ? "is a 32-bit program" : NULL;
}
