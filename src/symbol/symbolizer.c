#include "symbol/symbolizer.h"

#include <string.h>
#include <unistd.h>

#include "os/file.h"
#include "runtimes/symbol.h"
#include "symbol/dwarf/optimisation.h"
#include "symbol/elf/sigbus_guard.h"

/* An open JIT object takes several times its own size, and a program can have many thousands. */
enum { OPEN_JIT_OBJECTS = 256 };
enum { MOST_COPIED_BYTES = 16 << 20 };

struct lc_symbolizer {
    lc_resolver resolver;
    LC_ARRAY(lc_binary *) files, images;
    LC_ARRAY(lc_inline_stack) locations; /* from row 1 */
    lc_shared_runtimes runtimes;
    lc_binary *open_jit_objects[OPEN_JIT_OBJECTS];
    size_t jit_objects_opened, copied_bytes;
    lc_inline_stack unknown;
    lc_arena arena;
};

lc_symbolizer *lc_symbolizer_new(lc_profile *profile) {
    lc_symbolizer *symbolizer = lc_alloc(1, sizeof *symbolizer);
    symbolizer->resolver.profile = profile;
    symbolizer->runtimes = lc_shared_runtimes_open(profile);
    LC_PUSH(symbolizer->locations, (lc_inline_stack){0});
    return symbolizer;
}

static void free_binaries(lc_binary **binaries, size_t count) {
    for (size_t i = 0; i < count; i++) {
        lc_binary_close(binaries[i]);
        lc_elf_free(&binaries[i]->file);
        lc_map_free(&binaries[i]->locations);
        lc_decoded_functions_free(&binaries[i]->decoded);
    }
    free(binaries);
}

void lc_symbolizer_free(lc_symbolizer *symbolizer) {
    if (!symbolizer) return;
    lc_sigbus_guard_begin();
    free_binaries(symbolizer->files.items, symbolizer->files.count);
    lc_sigbus_guard_end();
    free_binaries(symbolizer->images.items, symbolizer->images.count);
    lc_shared_runtimes_close(&symbolizer->runtimes);
    LC_ARRAY_FREE(symbolizer->locations);
    lc_resolver_free(&symbolizer->resolver);
    lc_arena_free(&symbolizer->arena);
    free(symbolizer);
}

lc_process_runtimes lc_symbolizer_open_process(lc_symbolizer *symbolizer, pid_t pid, const char *name) {
    return lc_process_runtimes_open(&symbolizer->runtimes, pid, name);
}

/* `status` is zeroed for a file that is gone. */
static bool is_same_file(const lc_binary *binary, const char *path, const struct stat *status, lc_text build_id) {
    if (lc_file_has_changed(&binary->file.status, status)) return false;
    if (binary->is_gone && strcmp(binary->file.path, path) != 0) return false;
    return lc_same_build_id(binary->build_id, build_id);
}

static void add_library_root(lc_profile *profile, char *folder) {
    lc_profile_add_library_root(profile, folder);
    free(folder);
}

/* A conda environment may lie anywhere, even around a project, so only the folders that packages fill count. */
static void add_conda_roots(lc_profile *profile, const char *path) {
    static const char *const folders[] = {"bin", "sbin", "lib", "libexec", "include", "share"};
    for (const char *slash = path; *slash && (slash = strchr(slash + 1, '/'));) {
        int length = (int)(slash - path);
        char *mark = lc_format("%.*s/conda-meta", length, path);
        bool is_prefix = access(mark, F_OK) == 0;
        free(mark);
        for (size_t i = 0; is_prefix && i < LC_COUNT_OF(folders); i++)
            add_library_root(profile, lc_format("%.*s/%s", length, path, folders[i]));
    }
}

/* A file that is gone may have been added while it could still be opened. */
static lc_binary *find_earlier_copy(const lc_symbolizer *symbolizer, const char *path, lc_text build_id) {
    for (size_t i = symbolizer->files.count; i-- > 0;) {
        lc_binary *binary = symbolizer->files.items[i];
        if (!binary->is_gone && lc_same_build_id(binary->build_id, build_id) &&
            (build_id.length || strcmp(binary->file.path, path) == 0))
            return binary;
    }
    return NULL;
}

/* As `cp new.so lib.so` does between two runs of a script, while the first one's samples are still to be named. Package
   managers rename instead. */
static bool may_be_overwritten(const char *path, const struct stat *status) {
    return (status->st_mode & S_IWUSR) && !lc_starts_with(path, "/usr/") && !lc_starts_with(path, "/lib") &&
           !lc_starts_with(path, "/bin/") && !lc_is_runtimes_library(path);
}

static void load_file(lc_symbolizer *symbolizer, lc_binary *binary, lc_binary_file file, const struct stat *status) {
    size_t with_this = symbolizer->copied_bytes + (size_t)status->st_size;
    if (with_this > MOST_COPIED_BYTES || !may_be_overwritten(file.path, status)) {
        lc_elf_map(&binary->file, file.path, file.fd);
        return;
    }
    symbolizer->copied_bytes = with_this;
    lc_elf_copy(&binary->file, file.path, file.fd);
}

lc_binary *lc_symbolizer_add_file(lc_symbolizer *symbolizer, lc_binary_file file) {
    lc_text build_id = {file.build_id_length ? (const char *)file.build_id : "", file.build_id_length};
    lc_binary *earlier = file.fd < 0 ? find_earlier_copy(symbolizer, file.path, build_id) : NULL;
    if (earlier) return earlier;
    struct stat status = {0};
    if (file.fd >= 0) fstat(file.fd, &status);
    for (size_t i = 0; i < symbolizer->files.count; i++) {
        if (!is_same_file(symbolizer->files.items[i], file.path, &status, build_id)) continue;
        if (file.fd >= 0) close(file.fd);
        return symbolizer->files.items[i];
    }
    lc_binary *binary = lc_arena_alloc(&symbolizer->arena, 1, sizeof *binary);
    binary->is_gone = file.fd < 0;
    binary->build_id = (lc_text){lc_arena_text(&symbolizer->arena, build_id.text, build_id.length), build_id.length};
    lc_sigbus_guard_install();
    load_file(symbolizer, binary, file, &status);
    LC_PUSH(symbolizer->files, binary);
    add_conda_roots(symbolizer->resolver.profile, file.path);
    return binary;
}

lc_binary *lc_symbolizer_add_image(lc_symbolizer *symbolizer, const char *name, void *bytes, size_t length) {
    lc_binary *binary = lc_arena_alloc(&symbolizer->arena, 1, sizeof *binary);
    if (name) lc_sigbus_guard_install(); /* it may have a debug file */
    binary->is_jit = !name;
    binary->file = (lc_elf){.path = lc_format("%s", name ? name : "[jit]"), .bytes = bytes, .length = length};
    LC_PUSH(symbolizer->images, binary);
    return binary;
}

static void open_binary(lc_symbolizer *symbolizer, lc_binary *binary) {
    if (binary->contents) return;
    if (binary->is_jit) {
        lc_binary **oldest = &symbolizer->open_jit_objects[symbolizer->jit_objects_opened++ % OPEN_JIT_OBJECTS];
        if (*oldest) lc_binary_close(*oldest);
        *oldest = binary;
    }
    lc_binary_open(binary, symbolizer->resolver.profile);
}

/* Opens the binary, under a guard that the caller must end. */
static void begin_reading(lc_symbolizer *symbolizer, lc_binary *binary) {
    lc_sigbus_guard_begin();
    const char *overwritten = lc_binary_overwritten_file(binary);
    if (overwritten) lc_binary_abandon(binary, symbolizer->resolver.profile, overwritten);
    open_binary(symbolizer, binary);
}

/* False if a file was cut short meanwhile. */
static bool try_to_resolve(lc_symbolizer *symbolizer, lc_binary *binary, uint64_t address) {
    begin_reading(symbolizer, binary);
    lc_resolve(&symbolizer->resolver, binary, address);
    lc_binary_note_faults(binary, symbolizer->resolver.profile);
    return lc_sigbus_guard_end();
}

static lc_inline_stack keep_frames(lc_symbolizer *symbolizer, const lc_frame_id *frames, size_t count) {
    lc_frame_id *kept = lc_arena_alloc(&symbolizer->arena, count, sizeof *kept);
    if (count) memcpy(kept, frames, count * sizeof *kept);
    return (lc_inline_stack){kept, .count = (uint32_t)count};
}

lc_inline_stack lc_symbolize(lc_symbolizer *symbolizer, lc_loaded_binary in, uint64_t address) {
    lc_binary *binary = in.binary;
    uint32_t row = lc_map_get(&binary->locations, address);
    if (row) return symbolizer->locations.items[row];
    lc_resolver *resolver = &symbolizer->resolver;
    resolver->process = in.process;
    resolver->load_bias = in.bias;
    if (!try_to_resolve(symbolizer, binary, address)) {
        lc_binary_abandon(binary, resolver->profile, binary->file.path);
        try_to_resolve(symbolizer, binary, address);
    }
    lc_inline_stack location = keep_frames(symbolizer, resolver->frames.items, resolver->frames.count);
    location.needs_callee = resolver->needs_callee;
    location.is_guessed = resolver->is_guessed;
    *lc_map_at(&binary->locations, address) = (uint32_t)symbolizer->locations.count;
    LC_PUSH(symbolizer->locations, location);
    return location;
}

void lc_symbolize_call(lc_symbolizer *symbolizer, lc_loaded_binary in, uint64_t address, const char *callee) {
    lc_map_remove(&in.binary->locations, address);
    symbolizer->resolver.callee = callee;
    lc_symbolize(symbolizer, in, address);
    symbolizer->resolver.callee = NULL;
}

lc_inline_stack lc_symbolize_place(lc_symbolizer *symbolizer, const lc_process_runtimes *process,
                                   const lc_wire_place *place, lc_inline_stack outer) {
    lc_resolver *resolver = &symbolizer->resolver;
    resolver->frames.count = 0;
    for (uint32_t i = 0; i < outer.count; i++) LC_PUSH(resolver->frames, outer.frames[i]);
    LC_FOR_RUNTIMES_WITH (id, lc_symbols_of, resolve_place)
        if (id == place->runtime) lc_symbols_of[id]->resolve_place(process->states[id], resolver, place);
    return keep_frames(symbolizer, resolver->frames.items, resolver->frames.count);
}

/* All such addresses share one row, since a bare address means nothing after its process has ended. */
lc_inline_stack lc_symbolize_unknown(lc_symbolizer *symbolizer) {
    if (!symbolizer->unknown.count) {
        lc_profile *profile = symbolizer->resolver.profile;
        lc_function function = {.name = lc_profile_intern(profile, "[unknown]"), .flags = LC_FUNCTION_NO_SYMBOL};
        lc_frame_id frame =
            lc_profile_add_frame(profile, (lc_frame){.function = lc_profile_add_function(profile, function)});
        symbolizer->unknown = keep_frames(symbolizer, &frame, 1);
    }
    return symbolizer->unknown;
}

lc_function_code lc_code_at(lc_symbolizer *symbolizer, lc_binary *binary, uint64_t address) {
    const lc_function_code *known = lc_known_function_code(binary, address);
    if (known) return *known;
    begin_reading(symbolizer, binary);
    lc_function_code code = lc_decode_function(binary, address);
    if (!lc_sigbus_guard_end()) lc_binary_abandon(binary, symbolizer->resolver.profile, binary->file.path);
    return code;
}

uint64_t lc_address_of_symbol(lc_symbolizer *symbolizer, lc_binary *binary, const char *name) {
    begin_reading(symbolizer, binary);
    uint64_t address = lc_symbol_address(lc_binary_symbols(binary), name);
    if (!lc_sigbus_guard_end()) lc_binary_abandon(binary, symbolizer->resolver.profile, binary->file.path);
    return address;
}

bool lc_is_unoptimised(lc_symbolizer *symbolizer, lc_binary *binary, uint64_t address) {
    if (binary->is_jit) return false;
    begin_reading(symbolizer, binary);
    bool is = binary->contents->units.dwarf && lc_dwarf_shows_unoptimised(&binary->contents->units, address);
    if (!lc_sigbus_guard_end()) lc_binary_abandon(binary, symbolizer->resolver.profile, binary->file.path);
    return is;
}

lc_location_id lc_add_location(lc_symbolizer *symbolizer, lc_binary *binary, uint64_t address, lc_inline_stack frames) {
    lc_profile *profile = symbolizer->resolver.profile;
    if (!binary->id) {
        begin_reading(symbolizer, binary);
        binary->id = lc_identify_binary(profile, binary);
        if (!lc_sigbus_guard_end()) lc_binary_abandon(binary, profile, binary->file.path);
    }
    lc_stack_id stack = 0;
    for (uint32_t i = 0; i < frames.count; i++) stack = lc_profile_add_stack(profile, stack, frames.frames[i]);
    return lc_profile_add_location(profile, (lc_location){address, binary->id, stack});
}

const char *lc_binary_path(const lc_binary *binary) {
    return binary->file.path;
}

bool lc_binary_is_jit(const lc_binary *binary) {
    return binary->is_jit;
}
