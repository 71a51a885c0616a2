#include "wire/loader.h"

#include <elf.h>
#include <fcntl.h>
#include <link.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "wire/environment.h"

#define PLATFORMS "/platform/"

/* The kernel reads this much of a script's first line, and follows this many interpreters. */
enum { HEAD_BYTES = 256, MOST_INTERPRETERS = 5 };
enum { LONGEST_COMMAND_PATH = 1024, LARGEST_LOADER = 4 << 20 };

extern const Elf64_Ehdr __ehdr_start __attribute__((visibility("hidden")));

static const char *base_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

void lc_preload_path(const char *agent, char path[PATH_MAX]) {
    const char *name = base_name(agent);
    if (name != agent && strlen(agent) + sizeof PLATFORMS "${PLATFORM}" < PATH_MAX) {
        char *end = stpcpy(mempcpy(path, agent, (size_t)(name - agent) - 1), PLATFORMS);
        if (access(path, X_OK) == 0) {
            stpcpy(stpcpy(end, "${PLATFORM}/"), name);
            return;
        }
    }
    *stpncpy(path, agent, PATH_MAX - 1) = '\0';
}

void lc_plain_agent_path(char *path) {
    const char *name = base_name(path);
    char *platform = name > path + 1 ? memrchr(path, '/', (size_t)(name - path) - 1) : NULL;
    size_t length = strlen(PLATFORMS) - 1;
    if (platform && (size_t)(platform - path) >= length && starts_with(platform - length, PLATFORMS))
        memmove(platform - length + 1, name, strlen(name) + 1);
}

/* These avoid libc's wrappers, at which a thread can be cancelled. Opening a device may do something, hence the test.
 */
static int open_plain_file(const char *path) {
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode)) return -1;
    return (int)syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
}

static size_t read_at(int fd, uint64_t offset, void *bytes, size_t size) {
    long count = syscall(SYS_pread64, fd, bytes, size, offset);
    return count > 0 ? (size_t)count : 0;
}

/* glibc's loader holds the text that `ld.so --version` prints. Loaders before 2.33 have none, and musl's has none. */
static bool is_new_enough_glibc(int fd) {
    static const char label[] = " release version 2.";
    char piece[1024];
    size_t overlap = sizeof label + 3, count;
    for (uint64_t at = 0; at < LARGEST_LOADER && (count = read_at(fd, at, piece, sizeof piece)) > overlap;
         at += count - overlap) {
        const char *found = memmem(piece, count - 3, label, sizeof label - 1);
        if (!found) continue;
        int minor = 0;
        for (const char *digit = found + sizeof label - 1; digit < piece + count && *digit >= '0' && *digit <= '9';)
            minor = minor * 10 + (*digit++ - '0');
        return minor >= __GLIBC_MINOR__;
    }
    return false;
}

/* 0 if there is no such file. */
static uint64_t identity_of(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 ? status.st_ino ^ (uint64_t)status.st_dev << 32 ^ (uint64_t)status.st_size << 16
                                    : 0;
}

static uint64_t own_loader;

void lc_note_own_loader(void) {
    for (const struct link_map *object = _r_debug.r_map; object; object = object->l_next)
        if (object->l_addr == _r_debug.r_ldbase) own_loader = identity_of(object->l_name);
}

static bool is_suitable_loader(const char *path) {
    if (own_loader && identity_of(path) == own_loader) return true;
    int fd = open_plain_file(path);
    if (fd < 0) return false;
    bool is_suitable = is_new_enough_glibc(fd);
    syscall(SYS_close, fd);
    return is_suitable;
}

/* These start a command as another user, under another root or behind a seccomp filter. Where one is static, no
   agent in it could check that the command may load ours. */
static bool confines_its_command(const char *path) {
    static const char *const names[] = {"bwrap", "chpst",   "chroot",    "gosu", "minijail0", "nsenter",    "nsjail",
                                        "proot", "setpriv", "setuidgid", "su",   "su-exec",   "switch_root"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (strcmp(base_name(path), names[i]) == 0) return true;
    return false;
}

static bool is_suitable_elf(int fd, const Elf64_Ehdr *header, const char *path) {
    if (header->e_ident[EI_CLASS] != ELFCLASS64 || header->e_machine != __ehdr_start.e_machine) return false;
    Elf64_Phdr segment;
    for (size_t i = 0; i < header->e_phnum; i++) {
        if (read_at(fd, header->e_phoff + i * sizeof segment, &segment, sizeof segment) != sizeof segment) break;
        if (segment.p_type != PT_INTERP) continue;
        char loader[HEAD_BYTES] = "";
        read_at(fd, segment.p_offset, loader, sizeof loader - 1);
        return is_suitable_loader(loader);
    }
    if (confines_its_command(path)) return false;
    /* A loader can be run as a command. */
    return !starts_with(base_name(path), "ld-") || is_suitable_loader(path);
}

bool lc_can_preload_into(const char *path) {
    union {
        Elf64_Ehdr elf;
        char text[HEAD_BYTES + 1];
    } head;
    char interpreter[HEAD_BYTES];
    for (int i = 0; i < MOST_INTERPRETERS; i++) {
        /* QEMU passes its environment to the loader of the program that it emulates. */
        if (starts_with(base_name(path), "qemu-")) return false;
        int fd = open_plain_file(path);
        if (fd < 0) return true;
        size_t count = read_at(fd, 0, head.text, HEAD_BYTES);
        head.text[count] = '\0';
        bool is_elf = count >= sizeof head.elf && starts_with(head.text, ELFMAG);
        bool is_suitable = !is_elf || is_suitable_elf(fd, &head.elf, path);
        syscall(SYS_close, fd);
        if (!starts_with(head.text, "#!")) return is_suitable;
        const char *start = head.text + 2 + strspn(head.text + 2, " \t");
        *(char *)mempcpy(interpreter, start, strcspn(start, " \t\n")) = '\0';
        path = interpreter;
    }
    return true;
}

bool lc_may_preload_for(char *const *arguments, char *const *environment) {
    if (lc_environment_get(environment, "LD_TRACE_LOADED_OBJECTS")) return false;
    if (!arguments || !arguments[0] || !arguments[1]) return true;
    const char *name = base_name(arguments[0]);
    if (starts_with(name, "ld-")) return strcmp(arguments[1], "--list") != 0;
    return !(starts_with(name, "busybox") || starts_with(name, "toybox")) || !confines_its_command(arguments[1]);
}

bool lc_can_preload_into_command(const char *command, const char *folders) {
    if (strchr(command, '/')) return lc_can_preload_into(command);
    for (const char *at = folders ? folders : "/bin:/usr/bin";; at++) {
        size_t length = strcspn(at, ":");
        char path[LONGEST_COMMAND_PATH];
        if (length + strlen(command) + 1 < sizeof path) {
            stpcpy(stpcpy(mempcpy(path, at, length), length ? "/" : ""), command);
            struct stat status;
            if (stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0)
                return lc_can_preload_into(path);
        }
        at += length;
        if (!*at) return true;
    }
}
