/* Reading Julia's objects from inside the process. Types and offsets come from the running Julia, and never from its
   version. Signal-safe: no address, however wrong, makes it fault. It changes errno. */
#ifndef LC_RUNTIMES_JULIA_AGENT_OBJECTS_H
#define LC_RUNTIMES_JULIA_AGENT_OBJECTS_H

#include "agent/hook/hook.h"

/* Our name, and the variable that holds the type. No Julia has them all. */
#define LC_JULIA_OBJECT_TYPES(X)                                                                                       \
    X(SYMBOL, "jl_symbol_type")                                                                                        \
    X(STRING, "jl_string_type")                                                                                        \
    X(SIMPLE_VECTOR, "jl_simplevector_type")                                                                           \
    X(VECTOR_OF_ANY, "jl_array_any_type")                                                                              \
    X(VECTOR_OF_INT32, "jl_array_int32_type")                                                                          \
    X(NOTHING, "jl_nothing_type")                                                                                      \
    X(TASK, "jl_task_type")                                                                                            \
    X(EXPR, "jl_expr_type")                                                                                            \
    X(LINE_NUMBER_NODE, "jl_linenumbernode_type")                                                                      \
    X(LINE_INFO_NODE, "jl_lineinfonode_type")                                                                          \
    X(CODE_INFO, "jl_code_info_type")                                                                                  \
    X(DEBUG_INFO, "jl_debuginfo_type")

/* A type of those, our name for one of its fields, and Julia's. */
#define LC_JULIA_OBJECT_FIELDS(X)                                                                                      \
    X(VECTOR_OF_ANY, SIZE, "size")                                                                                     \
    X(TASK, STATE, "_state")                                                                                           \
    X(TASK, QUEUE, "queue")                                                                                            \
    X(EXPR, ARGUMENTS, "args")                                                                                         \
    X(LINE_NUMBER_NODE, FILE, "file")                                                                                  \
    X(LINE_NUMBER_NODE, LINE, "line")                                                                                  \
    X(LINE_INFO_NODE, FILE, "file")                                                                                    \
    X(LINE_INFO_NODE, LINE, "line")                                                                                    \
    X(LINE_INFO_NODE, CALLER, "inlined_at")                                                                            \
    X(CODE_INFO, STATEMENTS, "code")                                                                                   \
    X(CODE_INFO, ROW_NUMBERS, "codelocs")                                                                              \
    X(CODE_INFO, ROWS, "linetable")                                                                                    \
    X(CODE_INFO, DEBUG_INFO, "debuginfo")                                                                              \
    X(DEBUG_INFO, FILE, "def")                                                                                         \
    X(DEBUG_INFO, LINE_TABLE, "linetable")                                                                             \
    X(DEBUG_INFO, MACROS, "edges")                                                                                     \
    X(DEBUG_INFO, POSITIONS, "codelocs")

#define LC_OBJECT_TYPE_NUMBER(name, variable) LC_IS_##name,
typedef enum { LC_JULIA_OBJECT_TYPES(LC_OBJECT_TYPE_NUMBER) LC_OBJECT_TYPE_COUNT } lc_object_type;

#define LC_OBJECT_FIELD_NUMBER(type, name, text) LC_##type##_##name,
typedef enum { LC_JULIA_OBJECT_FIELDS(LC_OBJECT_FIELD_NUMBER) LC_OBJECT_FIELD_COUNT } lc_object_field;

bool lc_object_is(uint64_t object, lc_object_type type);

/* In bytes, or negative if this Julia has no such field. */
int lc_field_offset(lc_object_field field);
/* The first word of a field. 0 unless the object is of the field's type. */
uint64_t lc_object_word(uint64_t object, lc_object_field field);
/* The same for a small integer. */
uint32_t lc_object_number(uint64_t object, lc_object_field field);

/* The address of its text, or 0 if it is no symbol. */
uint64_t lc_symbol_text(uint64_t symbol);
/* Its readable text, or NULL if it is no string. */
const uint8_t *lc_string_bytes(uint64_t string, uint64_t *length);

/* Of a Vector{Any}, a Vector{Int32} or a SimpleVector. Each gives 0 for anything else, and past the end. */
uint64_t lc_vector_length(uint64_t vector);
uint64_t lc_vector_item(uint64_t vector, uint64_t index);

extern const lc_hook lc_julia_object_hooks[];

#endif
