/* loaders WAY LIBRARY [OTHER [SECONDS]]: gets at the library's function `work` in one of many ways, and calls it.
   OTHER is a file that may take the library's place. With SECONDS it prints `ready`, and goes on calling for that long.
 */
#include <dlfcn.h>
#include <elf.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/sendfile.h>
#include <time.h>
#include <unistd.h>

static void *need(void *result) {
    if (!result || result == MAP_FAILED) exit(9);
    return result;
}

static void *from_memory(const char *path, int closes) {
    int copy = memfd_create("plugin", 0);
    sendfile(copy, open(path, O_RDONLY), NULL, 1 << 30);
    char name[32];
    snprintf(name, sizeof name, "/proc/self/fd/%d", copy);
    void *library = need(dlopen(name, RTLD_NOW));
    if (closes) close(copy);
    return library;
}

/* Maps the instructions alone. The library's entry point is `work`. */
static void *by_hand(const char *path) {
    int fd = open(path, O_RDONLY);
    Elf64_Ehdr *header = need(mmap(NULL, 4096, PROT_READ, MAP_PRIVATE, fd, 0));
    const Elf64_Phdr *code = (void *)((char *)header + header->e_phoff);
    while (code->p_type != PT_LOAD || !(code->p_flags & PF_X)) code++;
    size_t slack = code->p_offset % 4096;
    char *start = need(
        mmap(NULL, slack + code->p_filesz, PROT_READ | PROT_EXEC, MAP_PRIVATE, fd, (off_t)(code->p_offset - slack)));
    char *entry = start + slack + (header->e_entry - code->p_vaddr);
    munmap(header, 4096);
    close(fd);
    return entry;
}

static void *find_work(const char *way, char **words) {
    const char *path = words[2];
    if (!strcmp(way, "by-hand")) return by_hand(path);
    if (!strncmp(way, "memfd", 5)) return dlsym(from_memory(path, !strcmp(way, "memfd-closed")), "work");
    if (!strcmp(way, "dlmopen")) return dlsym(need(dlmopen(LM_ID_NEWLM, path, RTLD_NOW)), "work");
    if (!strcmp(way, "reloaded")) dlclose(need(dlopen(path, RTLD_NOW)));
    void *library = need(dlopen(path, RTLD_NOW));
    int failed = 0;
    if (!strcmp(way, "deleted") || !strcmp(way, "reloaded")) failed = unlink(path);
    if (!strcmp(way, "renamed")) failed = rename(path, "elsewhere.so") || rename(words[3], path);
    if (!strcmp(way, "replaced")) failed = rename(words[3], path);
    if (!strcmp(way, "chdir")) failed = chdir("/");
    if (!strcmp(way, "program-deleted")) failed = unlink(words[0]);
    return failed ? NULL : dlsym(library, "work");
}

int main(int count, char **words) {
    prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
    void (*work)(long) = need(find_work(words[1], words));
    time_t end = count > 4 ? time(NULL) + strtol(words[4], NULL, 10) : 0;
    if (end) puts("ready");
    fflush(stdout);
    do {
        work(500000000); /* the call */
    } while (time(NULL) < end);
    return 0;
}
