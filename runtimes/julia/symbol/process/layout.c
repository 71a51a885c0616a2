#include "runtimes/julia/symbol/process/layout.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <string.h>
#include <unistd.h>

#include "base/strings.h"
#include "os/maps.h"
#include "os/process.h"

#define FIELD_PATH(name, path) path,
static const char *const field_paths[] = {LC_JULIA_FIELDS(FIELD_PATH)};

typedef struct {
    Elf *elf;
    uint64_t base;
} library;

const char *lc_julia_member_name(lc_julia_field field) {
    const char *dot = strrchr(field_paths[field], '.');
    return dot ? dot + 1 : "";
}

bool lc_julia_is_spelled(const char *path, const char *name) {
    for (size_t length = strlen(name);; path++) {
        size_t spelling = strcspn(path, "|.");
        if (spelling == length && !memcmp(path, name, length)) return true;
        path += spelling;
        if (*path != '|') return false;
    }
}

static bool find_child(Dwarf_Die *type, const char *path, Dwarf_Die *child) {
    for (int end = dwarf_child(type, child); !end; end = dwarf_siblingof(child, child)) {
        const char *name = dwarf_tag(child) == DW_TAG_subprogram ? NULL : dwarf_diename(child);
        if (name && lc_julia_is_spelled(path, name)) return true;
    }
    return false;
}

/* `die` is what the path's first step names. */
static int32_t follow_path(Dwarf_Die die, const char *path) {
    Dwarf_Word offset = 0;
    Dwarf_Attribute attribute;
    while ((path = strchr(path, '.'))) {
        Dwarf_Die type;
        if (dwarf_tag(&die) == DW_TAG_member && !dwarf_formref_die(dwarf_attr(&die, DW_AT_type, &attribute), &die))
            return -1;
        if (dwarf_peel_type(&die, &type) || !find_child(&type, ++path, &die)) return -1;
        Dwarf_Word step;
        if (!dwarf_formudata(dwarf_attr(&die, DW_AT_data_member_location, &attribute), &step)) offset += step;
    }
    if (dwarf_tag(&die) != DW_TAG_member && dwarf_aggregate_size(&die, &offset)) return -1;
    return offset <= INT16_MAX ? (int32_t)offset : -1;
}

static void read_unit(Dwarf_Die *unit, lc_julia_layout *layout) {
    Dwarf_Die die;
    for (int end = dwarf_child(unit, &die); !end; end = dwarf_siblingof(&die, &die)) {
        int tag = dwarf_tag(&die);
        bool is_type = tag == DW_TAG_typedef || tag == DW_TAG_class_type || tag == DW_TAG_structure_type;
        const char *name = is_type ? dwarf_diename(&die) : NULL;
        if (!name || (*name != 'j' && *name != 'J' && *name != 'i')) continue;
        for (size_t i = 0; i < LC_JL_FIELD_COUNT; i++)
            if (layout->offsets[i] < 0 && lc_julia_is_spelled(field_paths[i], name))
                layout->offsets[i] = follow_path(die, field_paths[i]);
    }
}

/* 0 unless the variable has one place on the stack throughout. */
static int32_t place_on_stack(Dwarf_Die *function, const char *name) {
    Dwarf_Die variable;
    Dwarf_Attribute attribute;
    Dwarf_Op *steps;
    size_t count;
    bool is_found = find_child(function, name, &variable) &&
                    !dwarf_getlocation(dwarf_attr(&variable, DW_AT_location, &attribute), &steps, &count);
    return is_found && count == 1 && steps->atom == DW_OP_fbreg ? (int32_t)steps->number : 0;
}

static void add_eval_code(Dwarf_Die *function, uint64_t base, lc_julia_layout *layout) {
    int32_t file = place_on_stack(function, "filename"), line = place_on_stack(function, "lineno");
    Dwarf_Addr unit_base, start, end;
    for (ptrdiff_t at = 0; file && line && (at = dwarf_ranges(function, at, &unit_base, &start, &end)) > 0;)
        if (layout->eval_count < LC_JULIA_MOST_EVAL_CODES)
            layout->evals[layout->eval_count++] = (lc_julia_eval_code){base + start, base + end, file, line};
}

/* Places on the stack count from the frame's base. GCC makes that the caller's stack pointer, and so must this. */
static bool is_based_on_caller(Dwarf_Die *function) {
    Dwarf_Attribute attribute;
    Dwarf_Op *steps;
    size_t count;
    return !dwarf_getlocation(dwarf_attr(function, DW_AT_frame_base, &attribute), &steps, &count) && count == 1 &&
           steps->atom == DW_OP_call_frame_cfa;
}

static void find_eval_code(Dwarf_Die *scope, uint64_t base, lc_julia_layout *layout) { // NOLINT(misc-no-recursion)
    Dwarf_Die die;
    for (int end = dwarf_child(scope, &die); !end; end = dwarf_siblingof(&die, &die)) {
        int tag = dwarf_tag(&die);
        if (tag == DW_TAG_subprogram ? !is_based_on_caller(&die)
                                     : tag != DW_TAG_inlined_subroutine && tag != DW_TAG_lexical_block)
            continue;
        const char *name = dwarf_diename(&die);
        if (name && !strcmp(name, "ijl_toplevel_eval"))
            add_eval_code(&die, base, layout);
        else
            find_eval_code(&die, base, layout);
    }
}

/* Only the units of a few source files are walked, out of tens of megabytes of DWARF. */
static bool read_types(library from, lc_julia_layout *layout) {
    static const char *const sources[] = {"jltypes.c",     "typemap.c",   "module.c",
                                          "interpreter.c", "stackwalk.c", "debuginfo.cpp"};
    Dwarf *dwarf = dwarf_begin_elf(from.elf, DWARF_C_READ, NULL);
    if (!dwarf) return false;
    Dwarf_Die die;
    for (Dwarf_CU *unit = NULL; !dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &die, NULL);) {
        const char *name = dwarf_diename(&die);
        for (size_t i = 0; name && i < LC_COUNT_OF(sources); i++)
            if (!strcmp(lc_base_name(name), sources[i])) read_unit(&die, layout);
        if (name && !strcmp(lc_base_name(name), "toplevel.c")) find_eval_code(&die, from.base, layout);
    }
    dwarf_end(dwarf);
    return true;
}

static uint64_t find_variable(library in, const char *names) {
    for (Elf_Scn *section = NULL; (section = elf_nextscn(in.elf, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header) || (header.sh_type != SHT_SYMTAB && header.sh_type != SHT_DYNSYM)) continue;
        Elf_Data *data = elf_getdata(section, NULL);
        GElf_Sym symbol;
        for (int i = 0; gelf_getsym(data, i, &symbol); i++) {
            if (GELF_ST_TYPE(symbol.st_info) != STT_OBJECT || symbol.st_shndx == SHN_UNDEF) continue;
            const char *name = elf_strptr(in.elf, header.sh_link, symbol.st_name);
            if (name && lc_julia_is_spelled(names, name)) return in.base + symbol.st_value;
        }
    }
    return 0;
}

/* The library's first page. A debug build's name has `-debug` before the dot. */
static const lc_mapping *find_library(const lc_maps *maps, const char *stem) {
    const lc_mapping *first = NULL;
    for (size_t i = 0; i < maps->mappings.count; i++) {
        const lc_mapping *mapping = &maps->mappings.items[i];
        const char *name = lc_base_name(mapping->path);
        if (!lc_starts_with(name, stem)) continue;
        if (!lc_starts_with(name + strlen(stem), ".so") && !lc_starts_with(name + strlen(stem), "-debug.so")) continue;
        if (!mapping->offset) first = mapping;
        /* Julia also maps whole libraries as data, to print a backtrace. */
        if (mapping->executable) return first;
    }
    return NULL;
}

static bool open_library(pid_t pid, const lc_mapping *mapping, library *opened, lc_error *error) {
    if (mapping->deleted) return lc_fail(error, "%s was replaced while Julia ran", mapping->path);
    char *path = lc_format("/proc/%d/root%s", (int)pid, mapping->path);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) lc_error_set(error, "cannot open %s: %s", mapping->path, strerror(errno));
    free(path);
    if (fd < 0) return false;
    *opened = (library){elf_begin(fd, ELF_C_READ_MMAP, NULL), mapping->start};
    bool mapped = opened->elf && !elf_cntl(opened->elf, ELF_C_FDREAD);
    close(fd);
    return mapped || lc_fail(error, "cannot read %s: %s", mapping->path, elf_errmsg(-1));
}

enum { LOADER, RUNTIME, CODEGEN, LIBRARY_COUNT };

static void read_libraries(const library *libraries, lc_julia_layout *layout) {
    layout->registry = find_variable(libraries[CODEGEN], "_ZL13DebugRegistry");
    layout->small_types = find_variable(libraries[LOADER], "jl_small_typeof|small_typeof");
    layout->main_module = find_variable(libraries[LOADER], "jl_main_module");
    layout->base_module = find_variable(libraries[LOADER], "jl_base_module");
    layout->core_module = find_variable(libraries[LOADER], "jl_core_module");
    layout->world = find_variable(libraries[RUNTIME], "jl_world_counter");
    layout->method_table = find_variable(libraries[RUNTIME], "jl_method_table");
    layout->is_stripped = !read_types(libraries[RUNTIME], layout) || !read_types(libraries[CODEGEN], layout);
    /* From 1.13 on, the runtime's own variables are fields of one. */
    uint64_t globals =
        layout->offsets[LC_JL_GLOBAL_TABLE] < 0 ? 0 : find_variable(libraries[RUNTIME], "internal_global");
    if (globals) layout->method_table = globals + (uint64_t)layout->offsets[LC_JL_GLOBAL_TABLE];
    for (size_t i = 0; layout->is_stripped && i < LC_JL_FIELD_COUNT; i++) {
        /* The structure jl_method_t is described by jl_method_type. */
        char *name = lc_format("%.*sype", (int)strcspn(field_paths[i], "."), field_paths[i]);
        layout->describers[i] = find_variable(libraries[LOADER], name);
        free(name);
    }
}

lc_julia_state lc_julia_read_layout(pid_t pid, lc_julia_layout *layout, lc_error *error) {
    static const char *const stems[] = {"libjulia", "libjulia-internal", "libjulia-codegen"};
    *layout = (lc_julia_layout){0};
    memset(layout->offsets, -1, sizeof layout->offsets);
    elf_version(EV_CURRENT);
    lc_maps maps = {0};
    library libraries[LIBRARY_COUNT] = {0};
    /* A process in the middle of exec has no mappings either. */
    bool is_alive = lc_maps_read(pid, &maps, error) &&
                    (maps.mappings.count || lc_process_lives(pid) || lc_fail(error, "the process had ended"));
    lc_julia_state state = is_alive ? LC_JULIA_READ : LC_JULIA_UNREADABLE;
    for (size_t i = 0; i < LIBRARY_COUNT && state == LC_JULIA_READ; i++) {
        const lc_mapping *mapping = find_library(&maps, stems[i]);
        if (!mapping)
            state = LC_JULIA_NOT_LOADED;
        else if (!open_library(pid, mapping, &libraries[i], error))
            state = LC_JULIA_UNREADABLE;
    }
    if (state == LC_JULIA_READ) read_libraries(libraries, layout);
    for (size_t i = 0; i < LIBRARY_COUNT; i++) elf_end(libraries[i].elf);
    lc_maps_free(&maps);
    return state;
}
