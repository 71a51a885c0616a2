#include "agent/process/library_loads.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "agent/code/code.h"
#include "agent/sample/threads.h"
#include "agent/support/channel.h"
#include "base/hash.h"
#include "base/memory.h"
#include "runtimes/runtime.h"

/* The loader's lock guards these. The recorder keeps every file, so one that is loaded again and again is sent once. */
static uint64_t announced_files[1024];
static unsigned long long loads_seen;

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

bool lc_is_installed_library(const char *name) {
    return starts_with(name, "/lib") || starts_with(name, "/usr/lib") || starts_with(name, "linux-vdso") ||
           lc_is_runtimes_library(name);
}

/* Nearly every process loads some of the system's libraries, and none deletes them. Nor a runtime's, which the recorder
   starts to read as soon as it hears of them. */
static bool will_stay(const char *name) {
    return !*name || lc_is_installed_library(name);
}

static bool is_new_file(const char *name) {
    struct stat status = {0};
    stat(name, &status);
    uint64_t parts[] = {status.st_dev, status.st_ino, (uint64_t)status.st_mtim.tv_sec,
                        (uint64_t)status.st_mtim.tv_nsec};
    uint64_t identity = lc_hash_bytes(parts, sizeof parts);
    uint64_t *slot = &announced_files[identity % LC_COUNT_OF(announced_files)];
    bool is_new = *slot != identity;
    *slot = identity;
    return is_new;
}

static void wait_for_recorder(void) {
    if (!lc_code_has_unopened_files()) return;
    int saved = errno;
    lc_agent_thread *thread = lc_thread_enter(NULL);
    if (thread) {
        lc_code_wait_until_opened();
        lc_thread_leave(thread);
    }
    errno = saved;
}

typedef struct {
    lc_agent_thread *thread;
    size_t listed;
    unsigned long long added; /* since the last search */
    bool is_urgent;
} search;

static int count_object(struct dl_phdr_info *object, size_t size, void *data) {
    (void)size;
    search *state = data;
    state->listed++;
    state->added = object->dlpi_adds - loads_seen;
    return 0;
}

/* New objects are at the end of the list. */
static int announce_if_new(struct dl_phdr_info *object, size_t size, void *data) {
    (void)size;
    search *state = data;
    lc_loaded_elf elf = {.bias = object->dlpi_addr, .segments = object->dlpi_phdr, .segment_count = object->dlpi_phnum};
    if (state->listed-- > state->added || will_stay(object->dlpi_name) || !is_new_file(object->dlpi_name)) return 0;
    lc_code_thread thread = lc_code_thread_of(state->thread);
    lc_libraries_announce_file(&thread, &elf, object->dlpi_name);
    /* Such a file, as from memfd_create, is gone once the program closes the descriptor. */
    state->is_urgent |= lc_names_descriptor(object->dlpi_name);
    return 0;
}

static void announce_new(void) {
    search state = {.thread = lc_thread_enter(NULL)};
    if (!state.thread) return;
    dl_iterate_phdr(count_object, &state);
    loads_seen += state.added;
    dl_iterate_phdr(announce_if_new, &state);
    lc_thread_leave(state.thread);
    if (state.is_urgent) wait_for_recorder();
}

/* A callback, only so that it runs under the loader's lock. */
static int announce_all(struct dl_phdr_info *first, size_t size, void *unused) {
    (void)first, (void)size, (void)unused;
    if (loads_seen) memset(announced_files, 0, sizeof announced_files);
    loads_seen = 0;
    announce_new();
    return 1;
}

void lc_loads_begin(void) {
    dl_iterate_phdr(announce_all, NULL);
    lc_hooks_after_each_load(announce_new);
}

static int hooked_unlink(const char *path) {
    wait_for_recorder();
    return unlink(path);
}

static int hooked_unlinkat(int folder, const char *path, int flags) {
    wait_for_recorder();
    return unlinkat(folder, path, flags);
}

static int hooked_remove(const char *path) {
    wait_for_recorder();
    return remove(path);
}

static int hooked_rename(const char *old, const char *path) {
    wait_for_recorder();
    return rename(old, path);
}

static int hooked_renameat(int old_folder, const char *old, int folder, const char *path) {
    wait_for_recorder();
    return renameat(old_folder, old, folder, path);
}

static int hooked_renameat2(int old_folder, const char *old, int folder, const char *path, unsigned flags) {
    wait_for_recorder();
    return renameat2(old_folder, old, folder, path, flags);
}

static int hooked_dlclose(void *library) {
    lc_libraries_begin_unload(lc_threads_wait_for_handlers);
    int result = dlclose(library), saved = errno;
    lc_libraries_end_unload(lc_threads_wait_for_handlers);
    errno = saved;
    return result;
}

const lc_hook lc_unload_hooks[] = {LC_HOOK(dlclose), {0}};

const lc_hook lc_deletion_hooks[] = {
    LC_HOOK(unlink), LC_HOOK(unlinkat), LC_HOOK(remove), LC_HOOK(rename), LC_HOOK(renameat), LC_HOOK(renameat2), {0},
};
