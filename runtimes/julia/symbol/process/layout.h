/* Where a running Julia keeps things: offsets from its own DWARF, and addresses from its symbol tables.
   Julia's official builds ship both. */
#ifndef LC_RUNTIMES_JULIA_SYMBOL_PROCESS_LAYOUT_H
#define LC_RUNTIMES_JULIA_SYMBOL_PROCESS_LAYOUT_H

#include <stdint.h>
#include <sys/types.h>

#include "base/error.h"

/* Our name, then a type and a path of members, with `|` between the spellings of different versions. A type with no
   member stands for its size. */
#define LC_JULIA_FIELDS(X)                                                                                             \
    X(OBJECTS, "JITDebugInfoRegistry.objectmap")                                                                       \
    X(FUNCTIONS, "JITDebugInfoRegistry.cimap|linfomap")                                                                \
    X(SECTION_OBJECT, "JITDebugInfoRegistry.SectionInfo|ObjectInfo.object")                                            \
    X(SECTION_SIZE, "JITDebugInfoRegistry.SectionInfo|ObjectInfo.SectionSize")                                         \
    X(SECTION_INDEX, "JITDebugInfoRegistry.SectionInfo.SectionIndex")                                                  \
    X(OBJECT_DATA, "JITDebugInfoRegistry.LazyObjectInfo.data")                                                         \
    X(OBJECT_PLAIN_LENGTH, "JITDebugInfoRegistry.LazyObjectInfo.uncompressedsize")                                     \
    X(IMAGES, "JITDebugInfoRegistry.image_info.resource.Buckets")                                                      \
    X(IMAGE_SLOTS, "JITDebugInfoRegistry.image_info.resource.NumBuckets")                                              \
    X(IMAGE_SIZE, "JITDebugInfoRegistry.image_info_t")                                                                 \
    X(IMAGE_INSTANCES, "JITDebugInfoRegistry.image_info_t.fvars_cinst|fvars_linfo")                                    \
    X(IMAGE_COUNT, "JITDebugInfoRegistry.image_info_t.fvars_n")                                                        \
    X(IMAGE_CODE_BASE, "JITDebugInfoRegistry.image_info_t.fptrs.base")                                                 \
    X(IMAGE_ENTRIES, "JITDebugInfoRegistry.image_info_t.fptrs.ptrs|offsets")                                           \
    X(IMAGE_CLONE_COUNT, "JITDebugInfoRegistry.image_info_t.fptrs.nclones")                                            \
    X(IMAGE_CLONE_ENTRIES, "JITDebugInfoRegistry.image_info_t.fptrs.clone_ptrs|clone_offsets")                         \
    X(IMAGE_CLONE_INDICES, "JITDebugInfoRegistry.image_info_t.fptrs.clone_idxs")                                       \
    X(SYMBOL_TEXT, "jl_sym_t")                                                                                         \
    X(SVEC_ITEMS, "jl_svec_t")                                                                                         \
    X(MODULE_NAME, "jl_module_t.name")                                                                                 \
    X(MODULE_PARENT, "jl_module_t.parent")                                                                             \
    X(MODULE_BINDINGS, "jl_module_t.bindings")                                                                         \
    X(BINDING_VALUE, "jl_binding_t.value")                                                                             \
    X(BINDING_OWNER, "jl_binding_t.owner")                                                                             \
    X(TYPE_NAME, "jl_datatype_t.name")                                                                                 \
    X(TYPE_PARAMETERS, "jl_datatype_t.parameters")                                                                     \
    X(TYPE_INSTANCE, "jl_datatype_t.instance")                                                                         \
    X(TYPENAME_NAME, "jl_typename_t.name")                                                                             \
    X(TYPENAME_MODULE, "jl_typename_t.module")                                                                         \
    X(TYPENAME_TABLE, "jl_typename_t.mt")                                                                              \
    X(UNION_A, "jl_uniontype_t.a")                                                                                     \
    X(UNION_B, "jl_uniontype_t.b")                                                                                     \
    X(UNIONALL_VARIABLE, "jl_unionall_t.var")                                                                          \
    X(UNIONALL_BODY, "jl_unionall_t.body")                                                                             \
    X(VARIABLE_NAME, "jl_tvar_t.name")                                                                                 \
    X(VARIABLE_UPPER, "jl_tvar_t.ub")                                                                                  \
    X(VARARG_TYPE, "jl_vararg_t.T")                                                                                    \
    X(VARARG_COUNT, "jl_vararg_t.N")                                                                                   \
    X(CODE_INSTANCE, "jl_code_instance_t.def")                                                                         \
    X(CODE_DEBUGINFO, "jl_code_instance_t.debuginfo")                                                                  \
    X(CODE_ENTRY, "jl_code_instance_t.specptr")                                                                        \
    X(CODE_NEXT, "jl_code_instance_t.next")                                                                            \
    X(DEBUGINFO_OWNER, "jl_debuginfo_t.def")                                                                           \
    X(DEBUGINFO_EDGES, "jl_debuginfo_t.edges")                                                                         \
    X(DEBUGINFO_LINES, "jl_debuginfo_t.linetable")                                                                     \
    X(DEBUGINFO_POSITIONS, "jl_debuginfo_t.codelocs")                                                                  \
    X(SOURCE_DEBUGINFO, "jl_code_info_t.debuginfo")                                                                    \
    X(SOURCE_ROW_NUMBERS, "jl_code_info_t.codelocs")                                                                   \
    X(SOURCE_ROWS, "jl_code_info_t.linetable")                                                                         \
    X(ROW_FILE, "jl_line_info_node_t.file")                                                                            \
    X(ROW_LINE, "jl_line_info_node_t.line")                                                                            \
    X(ROW_CALLER, "jl_line_info_node_t.inlined_at")                                                                    \
    X(STATE_SIZE, "interpreter_state")                                                                                 \
    X(STATE_SOURCE, "interpreter_state.src")                                                                           \
    X(STATE_INSTANCE, "interpreter_state.mi")                                                                          \
    X(STATE_MODULE, "interpreter_state.module")                                                                        \
    X(STATE_STATEMENT, "interpreter_state.ip")                                                                         \
    X(INSTANCE_METHOD, "jl_method_instance_t.def")                                                                     \
    X(INSTANCE_TYPES, "jl_method_instance_t.specTypes")                                                                \
    X(INSTANCE_CODE, "jl_method_instance_t.cache")                                                                     \
    X(METHOD_NAME, "jl_method_t.name")                                                                                 \
    X(METHOD_MODULE, "jl_method_t.module")                                                                             \
    X(METHOD_FILE, "jl_method_t.file")                                                                                 \
    X(METHOD_LINE, "jl_method_t.line")                                                                                 \
    X(METHOD_DEBUGINFO, "jl_method_t.debuginfo")                                                                       \
    X(METHOD_ROOTS, "jl_method_t.roots")                                                                               \
    X(METHOD_SLOTS, "jl_method_t.slot_syms")                                                                           \
    X(METHOD_KEYWORDS, "jl_method_t.nkw")                                                                              \
    X(GLOBAL_TABLE, "jl_internal_global.method_table")                                                                 \
    X(TABLE_NAME, "jl_methtable_t.name")                                                                               \
    X(TABLE_METHODS, "jl_methtable_t.defs")                                                                            \
    X(ENTRY_NEXT, "jl_typemap_entry_t.next")                                                                           \
    X(ENTRY_METHOD, "jl_typemap_entry_t.func")                                                                         \
    X(LEVEL_SIZE, "jl_typemap_level_t")                                                                                \
    X(ARRAY_ITEMS, "jl_array_t.data|ref")                                                                              \
    X(ARRAY_LENGTH, "jl_array_t.length|dimsize")                                                                       \
    X(MEMORY_ITEMS, "jl_genericmemory_t.ptr")                                                                          \
    X(MEMORY_LENGTH, "jl_genericmemory_t.length")

#define LC_JULIA_FIELD_NAME(name, path) LC_JL_##name,
typedef enum { LC_JULIA_FIELDS(LC_JULIA_FIELD_NAME) LC_JL_FIELD_COUNT } lc_julia_field;

/* From 1.12 on, jl_toplevel_eval keeps the position of the statement that it is on in two variables on the stack. */
typedef struct {
    uint64_t start, end; /* the running addresses of its code, which may be inlined */
    int32_t file, line;  /* from its caller's stack pointer */
} lc_julia_eval_code;

enum { LC_JULIA_MOST_EVAL_CODES = 8 };

typedef struct {
    lc_julia_eval_code evals[LC_JULIA_MOST_EVAL_CODES];
    size_t eval_count;
    int32_t offsets[LC_JL_FIELD_COUNT]; /* negative for a field that this Julia does not have */
    /* The running addresses of variables, or 0. */
    uint64_t registry, small_types, world, main_module, base_module, core_module, method_table;
    bool is_stripped;
    uint64_t describers[LC_JL_FIELD_COUNT]; /* if so, the variables that hold the DataType with each field */
} lc_julia_layout;

typedef enum { LC_JULIA_NOT_LOADED, LC_JULIA_UNREADABLE, LC_JULIA_READ } lc_julia_state;

/* LC_JULIA_UNREADABLE comes with its cause. */
lc_julia_state lc_julia_read_layout(pid_t pid, lc_julia_layout *layout, lc_error *error);

/* The last step of a field's path. */
const char *lc_julia_member_name(lc_julia_field field);
/* Whether `name` is one of the spellings in the first step of `path`. */
bool lc_julia_is_spelled(const char *path, const char *name);

#endif
