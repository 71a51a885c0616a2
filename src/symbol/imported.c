#include "symbol/imported.h"

#include <fcntl.h>
#include <stdio.h>

#include "base/map.h"
#include "format/firefox/firefox.h"
#include "format/firefox/sidecar.h"
#include "format/format.h"
#include "os/out_of_memory.h"
#include "query/filter/dependencies.h"
#include "symbol/elf/elf_file.h"
#include "symbol/symbolizer.h"

typedef struct {
    lc_binary_identity identity;
    bool was_sought;
    lc_binary *file; /* NULL if this machine lacks that very build */
    uint64_t base;   /* the address of its first segment, from which the offsets count */
    size_t unnamed;  /* addresses */
} binary;

typedef struct {
    lc_profile *profile;
    lc_sidecar *sidecar;
    lc_symbolizer *symbolizer;
    lc_process_runtimes process; /* which is no longer running */
    LC_ARRAY(binary) binaries;
    lc_map by_path; /* an index */
} namer;

static int open_plain_file(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
}

/* The profile may have only the first 16 bytes of the id, or a shorter one with zeros after it. */
static bool has_build_id(const lc_elf *file, const char *digits) {
    lc_text id = lc_elf_build_id(file);
    size_t count = strlen(digits) / 2;
    for (size_t i = 0; i < count; i++) {
        char pair[3];
        (void)snprintf(pair, sizeof pair, "%02x", i < id.length ? (unsigned char)id.text[i] : 0);
        if (memcmp(pair, digits + 2 * i, 2) != 0) return false;
    }
    return id.length && count >= LC_MIN(id.length, (size_t)16);
}

static bool find_base(const lc_elf *file, uint64_t *base) {
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(file->elf, i, &segment); i++) {
        *base = segment.p_vaddr;
        if (segment.p_type == PT_LOAD) return true;
    }
    return false;
}

static void seek_file(namer *names, binary *wanted) {
    wanted->was_sought = true;
    const char *path = lc_profile_text(names->profile, wanted->identity.path);
    int fd = open_plain_file(path);
    if (fd < 0) return;
    lc_elf file = {0};
    lc_error ignored;
    lc_elf_map(&file, path, fd);
    if (file.bytes && lc_elf_open(&file, &ignored) && find_base(&file, &wanted->base) &&
        has_build_id(&file, lc_profile_text(names->profile, wanted->identity.build_id))) {
        lc_text id = lc_elf_build_id(&file);
        lc_binary_file same = {path, open_plain_file(path), (const uint8_t *)id.text, id.length};
        wanted->file = lc_symbolizer_add_file(names->symbolizer, same);
    }
    lc_elf_free(&file);
}

/* Adds what stands for the frame: its inlined calls and itself with names, or else only itself as it is. */
static void add_frames_for(namer *names, lc_frame_id frame, lc_frame_list *frames) {
    lc_function function = *lc_frame_function(names->profile, frame);
    uint32_t number = function.flags & LC_FUNCTION_NO_SYMBOL ? lc_map_get(&names->by_path, function.binary) : 0;
    const char *plus = strrchr(lc_profile_text(names->profile, function.name), '+');
    if (number && plus) {
        binary *in = &names->binaries.items[number];
        uint64_t offset = strtoull(plus + 1, NULL, 16);
        if (names->sidecar && lc_sidecar_frames(names->sidecar, in->identity, offset, frames)) return;
        if (!in->was_sought) seek_file(names, in);
        lc_inline_stack found =
            in->file
                ? lc_symbolize(names->symbolizer, (lc_loaded_binary){&names->process, in->file, 0}, in->base + offset)
                : (lc_inline_stack){0};
        for (uint32_t i = 0; i < found.count; i++) LC_PUSH(*frames, found.frames[i]);
        if (found.count) return;
        in->unnamed += !in->file;
    }
    LC_PUSH(*frames, frame);
}

static void move_samples(lc_samples *samples, const lc_stack_id *new_stacks) {
    lc_samples moved = {.totals_only = samples->totals_only};
    for (size_t row = 0; row < samples->count; row++) {
        lc_sample sample = lc_samples_get(samples, row);
        lc_weight weights[LC_MAX_METRICS];
        sample.stack = new_stacks[sample.stack];
        lc_samples_add(&moved, sample, weights, lc_samples_weights(samples, row, weights));
    }
    for (size_t i = 0; i < samples->spans.count; i++) lc_samples_add_span(&moved, samples->spans.items[i]);
    lc_samples_free(samples);
    *samples = moved;
}

/* The tables only grow, so the stacks of addresses stay behind, with no samples. */
static void rebuild_stacks(namer *names) {
    lc_profile *profile = names->profile;
    size_t frame_count = profile->frames.count, stack_count = profile->stacks.count;
    lc_frame_list frames = {0};
    LC_RESERVE(frames, frame_count);
    size_t *starts = lc_alloc(frame_count + 1, sizeof *starts); /* by frame, in `frames` */
    for (lc_frame_id id = 0; id < frame_count; id++) {
        add_frames_for(names, id, &frames);
        starts[id + 1] = frames.count;
    }
    lc_stack_id *new_stacks = lc_alloc(stack_count, sizeof *new_stacks);
    for (size_t id = 1; id < stack_count; id++) {
        lc_stack old = profile->stacks.items[id];
        new_stacks[id] = new_stacks[old.parent];
        for (size_t i = starts[old.frame]; i < starts[old.frame + 1]; i++)
            new_stacks[id] = lc_profile_add_stack(profile, new_stacks[id], frames.items[i]);
    }
    move_samples(&profile->samples, new_stacks);
    for (size_t id = frame_count; id < profile->frames.count; id++) lc_note_project(profile, (lc_frame_id)id);
    free(new_stacks);
    free(starts);
    LC_ARRAY_FREE(frames);
}

static void note_unnamed(const namer *names) {
    const binary *worst = names->binaries.items;
    size_t count = 0;
    for (const binary *each = worst; each < names->binaries.items + names->binaries.count; each++) {
        count += each->unnamed != 0;
        if (each->unnamed > worst->unnamed) worst = each;
    }
    if (count)
        lc_profile_add_note(names->profile,
                            "The file has addresses and no names for %s%s, and this machine lacks that build. Open it "
                            "where it was recorded, or save it from the Firefox Profiler, which adds the names.",
                            lc_profile_text(names->profile, worst->identity.path),
                            count > 1 ? " and other binaries" : "");
}

void lc_name_imported_addresses(lc_profile *profile, const char *path) {
    if (strcmp(lc_profile_text(profile, profile->info.origin), LC_FIREFOX) != 0 || profile->binaries.count < 2) return;
    namer names = {profile, path ? lc_sidecar_beside(profile, path) : NULL, .symbolizer = lc_symbolizer_new(profile)};
    names.process = lc_symbolizer_open_process(names.symbolizer, 0, "");
    LC_EXTEND(names.binaries, profile->binaries.count);
    for (uint32_t id = 1; id < profile->binaries.count; id++) {
        names.binaries.items[id].identity = profile->binaries.items[id];
        *lc_map_at(&names.by_path, profile->binaries.items[id].path) = id;
    }
    rebuild_stacks(&names);
    note_unnamed(&names);
    lc_process_runtimes_close(&names.process);
    lc_symbolizer_free(names.symbolizer);
    lc_sidecar_free(names.sidecar);
    lc_map_free(&names.by_path);
    LC_ARRAY_FREE(names.binaries);
}

typedef struct {
    lc_profile *profile;
    const char *path;
} opening;

static bool name_addresses(void *context, lc_error *error) {
    (void)error;
    const opening *file = context;
    lc_name_imported_addresses(file->profile, strcmp(file->path, "-") == 0 ? NULL : file->path);
    return true;
}

lc_profile *lc_open_profile(const char *path, bool totals_only, lc_error *error) {
    opening file = {lc_load_profile(path, totals_only, error), path};
    if (!file.profile || lc_attempt(name_addresses, &file, path, error)) return file.profile;
    lc_profile_free(file.profile);
    return NULL;
}
