#include "runtimes/julia/symbol/process/process.h"

#include <errno.h>

#include "os/process.h"
#include "runtimes/julia/symbol/process/inlined.h"
#include "runtimes/julia/symbol/process/interpreter.h"
#include "runtimes/julia/symbol/process/reflection.h"
#include "runtimes/julia/symbol/process/registry.h"
#include "runtimes/julia/symbol/process/show.h"
#include "runtimes/julia/symbol/process/statements.h"

enum { RECENT_STATEMENTS = 16 };

typedef struct {
    uint64_t code, method;
    lc_julia_identity identity;
} compiled;

struct lc_julia_process {
    lc_julia_state state;
    bool unfamiliar, reflected;
    lc_error shortfall;
    lc_julia_heap heap;
    lc_julia_registry registry;
    lc_julia_methods methods;
    lc_map function_rows; /* by entry, to one more than the index */
    LC_ARRAY(compiled) functions;
    uint64_t statements[RECENT_STATEMENTS]; /* the instances of top-level code that were last asked about */
    size_t statement_count;
    lc_julia_process *sender; /* NULL until it is needed */
};

lc_julia_process *lc_julia_process_open(pid_t pid) {
    lc_julia_process *julia = lc_alloc(1, sizeof *julia);
    julia->heap.pid = pid;
    return julia;
}

static void free_process(lc_julia_process *julia) {
    lc_julia_heap_free(&julia->heap);
    lc_julia_registry_free(&julia->registry);
    lc_julia_methods_free(&julia->methods);
    lc_map_free(&julia->function_rows);
    LC_ARRAY_FREE(julia->functions);
    free(julia);
}

void lc_julia_process_close(lc_julia_process *julia) {
    if (!julia) return;
    if (julia->sender) free_process(julia->sender);
    free_process(julia);
}

#define MAY_LACK "Some Julia frames may lack a name, a module or a signature, because "

const char *lc_julia_shortfall(const lc_julia_process *julia) {
    if (julia->heap.failure == ESRCH) return MAY_LACK "the process ended before they could be read.";
    if (julia->heap.failure)
        return MAY_LACK "the process's memory may not be read: see /proc/sys/kernel/yama/ptrace_scope.";
    if (julia->state == LC_JULIA_UNREADABLE) return julia->shortfall.message;
    if (julia->heap.layout.is_stripped)
        return MAY_LACK "this Julia's libraries have no debug information. The builds from julialang.org keep it.";
    return julia->unfamiliar || julia->registry.damaged ? MAY_LACK
               "this version of Julia is not one that linecost knows."
                                                        : NULL;
}

static bool is_familiar(const lc_julia_heap *heap) {
    static const lc_julia_field needed[] = {
        LC_JL_OBJECTS,         LC_JL_FUNCTIONS,       LC_JL_SECTION_OBJECT, LC_JL_SECTION_SIZE,  LC_JL_IMAGES,
        LC_JL_IMAGE_INSTANCES, LC_JL_IMAGE_ENTRIES,   LC_JL_SYMBOL_TEXT,    LC_JL_MODULE_NAME,   LC_JL_TYPE_NAME,
        LC_JL_TYPE_PARAMETERS, LC_JL_INSTANCE_METHOD, LC_JL_INSTANCE_TYPES, LC_JL_METHOD_MODULE,
    };
    for (size_t i = 0; i < LC_COUNT_OF(needed); i++)
        if (!lc_julia_has(heap, needed[i])) return false;
    return heap->layout.registry && heap->layout.small_types &&
           (lc_julia_has(heap, LC_JL_DEBUGINFO_EDGES) || lc_julia_has(heap, LC_JL_TYPENAME_TABLE));
}

static bool begin_question(lc_julia_process *julia) {
    if (julia->state == LC_JULIA_NOT_LOADED) {
        lc_error cause;
        julia->state = lc_julia_read_layout(julia->heap.pid, &julia->heap.layout, &cause);
        julia->unfamiliar = julia->state == LC_JULIA_READ && !is_familiar(&julia->heap);
        if (julia->state == LC_JULIA_UNREADABLE)
            lc_error_set(&julia->shortfall, MAY_LACK "Julia's runtime could not be read: %s.", cause.message);
    }
    lc_julia_refresh(&julia->heap);
    if (julia->heap.layout.is_stripped && !julia->reflected) {
        julia->reflected = lc_julia_reflect(&julia->heap);
        return julia->reflected;
    }
    return julia->state == LC_JULIA_READ;
}

bool lc_julia_find_object(lc_julia_process *julia, uint64_t address, lc_jit_object *object) {
    return begin_question(julia) && lc_julia_registry_object(&julia->registry, &julia->heap, address, object);
}

/* A method instance has code for each range of worlds in which it was compiled. */
static uint64_t code_at(lc_julia_heap *heap, uint64_t instance, uint64_t entry) {
    enum { MAX_CODES = 4096 };
    uint64_t code = lc_julia_get(heap, instance, LC_JL_INSTANCE_CODE);
    for (int i = 0; code && i < MAX_CODES; i++, code = lc_julia_get(heap, code, LC_JL_CODE_NEXT))
        if (lc_julia_get(heap, code, LC_JL_CODE_ENTRY) == entry) return code;
    return 0;
}

static uint64_t method_of(lc_julia_heap *heap, uint64_t instance) {
    return lc_julia_as(heap, lc_julia_get(heap, instance, LC_JL_INSTANCE_METHOD), LC_JL_METHOD);
}

static lc_julia_identity identify_instance(lc_julia_heap *heap, uint64_t instance) {
    uint64_t method = method_of(heap, instance);
    /* Top-level code has a module in place of a method. */
    if (!method)
        return (lc_julia_identity){.module =
                                       lc_julia_show_module(heap, lc_julia_get(heap, instance, LC_JL_INSTANCE_METHOD))};
    return (lc_julia_identity){lc_julia_show_module(heap, lc_julia_get(heap, method, LC_JL_METHOD_MODULE)),
                               lc_julia_show_signature(heap, instance), lc_julia_name(heap, method, LC_JL_METHOD_NAME)};
}

/* The registry leaves top-level code out. It takes long enough to compile that a sample has usually told of it. */
static uint64_t find_statement(lc_julia_process *julia, uint64_t entry) {
    for (size_t i = 0; i < RECENT_STATEMENTS; i++)
        if (code_at(&julia->heap, lc_julia_as(&julia->heap, julia->statements[i], LC_JL_INSTANCE), entry))
            return julia->statements[i];
    return 0;
}

static compiled find_function(lc_julia_process *julia, uint64_t entry) {
    lc_julia_heap *heap = &julia->heap;
    uint32_t row = lc_map_get(&julia->function_rows, entry);
    if (row) return julia->functions.items[row - 1];
    uint64_t found = lc_julia_registry_function(&julia->registry, heap, entry);
    if (!found) found = find_statement(julia, entry);
    if (!found) return (compiled){0};

    uint64_t code = lc_julia_as(heap, found, LC_JL_CODE);
    uint64_t instance = lc_julia_as(heap, code ? lc_julia_get(heap, code, LC_JL_CODE_INSTANCE) : found, LC_JL_INSTANCE);
    compiled function = {code ? code : code_at(heap, instance, entry), method_of(heap, instance),
                         identify_instance(heap, instance)};
    LC_PUSH(julia->functions, function);
    *lc_map_at(&julia->function_rows, entry) = (uint32_t)julia->functions.count;
    return function;
}

lc_julia_identity lc_julia_identify(lc_julia_process *julia, uint64_t entry) {
    return begin_question(julia) ? find_function(julia, entry).identity : (lc_julia_identity){0};
}

lc_julia_identity lc_julia_identify_object(lc_julia_process *julia, uint64_t object) {
    if (!begin_question(julia)) return (lc_julia_identity){0};
    lc_julia_heap *heap = &julia->heap;
    if (!lc_julia_as(heap, object, LC_JL_INSTANCE))
        return (lc_julia_identity){.module = lc_julia_show_module(heap, object)};
    if (!method_of(heap, object)) julia->statements[julia->statement_count++ % RECENT_STATEMENTS] = object;
    return identify_instance(heap, object);
}

const char *lc_julia_inlined_module(lc_julia_process *julia, uint64_t entry, lc_julia_place place) {
    if (!begin_question(julia)) return NULL;
    compiled outer = find_function(julia, entry);
    return lc_julia_show_module(&julia->heap,
                                lc_julia_find_inlined(&julia->methods, &julia->heap, outer.code, outer.method, place));
}

/* Distributed starts its local workers from the process that sends them their closures. A script may lie between. */
static lc_julia_process *open_sender(pid_t worker) {
    enum { MOST_GENERATIONS = 4 };
    pid_t pid = worker;
    for (int generation = 1;; generation++) {
        pid = lc_parent_process(pid);
        lc_julia_process *ancestor = lc_julia_process_open(pid);
        if (begin_question(ancestor)) return ancestor;
        if (pid <= 1 || generation == MOST_GENERATIONS) {
            /* One that is no Julia by now did not send anything. */
            if (ancestor->state == LC_JULIA_NOT_LOADED) ancestor->state = LC_JULIA_UNREADABLE;
            return ancestor;
        }
        free_process(ancestor);
    }
}

static lc_julia_debug_info find_original_lines(void *context, uint64_t method) {
    lc_julia_process *julia = context;
    lc_julia_heap *heap = &julia->heap;
    if (!julia->sender) julia->sender = open_sender(heap->pid);
    lc_julia_process *sender = julia->sender;
    const char *module = lc_julia_show_module(heap, lc_julia_get(heap, method, LC_JL_METHOD_MODULE));
    if (!module || !begin_question(sender)) return (lc_julia_debug_info){0};
    lc_julia_place place = {lc_julia_name(heap, method, LC_JL_METHOD_NAME),
                            lc_julia_name(heap, method, LC_JL_METHOD_FILE),
                            lc_julia_get32(heap, method, LC_JL_METHOD_LINE)};
    uint64_t original = lc_julia_find_method(&sender->methods, &sender->heap, module, place);
    return (lc_julia_debug_info){&sender->heap, lc_julia_get(&sender->heap, original, LC_JL_METHOD_DEBUGINFO)};
}

void lc_julia_read_statements(lc_julia_process *julia, uint64_t entry, lc_julia_statements *statements) {
    statements->list.count = statements->frames.count = 0;
    if (!begin_question(julia)) return;
    uint64_t code = find_function(julia, entry).code;
    lc_julia_debug_info table = {&julia->heap, lc_julia_get(&julia->heap, code, LC_JL_CODE_DEBUGINFO)};
    lc_julia_decode_statements(table, find_original_lines, julia, statements);
}

bool lc_julia_find_interpreted(lc_julia_process *julia, lc_julia_stack_frame frame, lc_julia_interpreted *found) {
    return begin_question(julia) && lc_julia_read_interpreter(&julia->heap, frame, found);
}

const lc_julia_eval_code *lc_julia_find_eval(lc_julia_process *julia, uint64_t call) {
    if (julia->state == LC_JULIA_NOT_LOADED) begin_question(julia);
    const lc_julia_layout *layout = &julia->heap.layout;
    for (const lc_julia_eval_code *code = layout->evals; code < layout->evals + layout->eval_count; code++)
        if (code->start <= call && call < code->end) return code;
    return NULL;
}

const char *lc_julia_read_text(lc_julia_process *julia, uint64_t address) {
    if (!begin_question(julia)) return "";
    lc_string text = lc_julia_text_at(&julia->heap, address);
    return lc_strings_get(&julia->heap.texts, text).text;
}

const char *lc_julia_type_name(lc_julia_process *julia, uint64_t type) {
    return begin_question(julia) ? lc_julia_show_type(&julia->heap, lc_julia_type_of_tag(&julia->heap, type)) : NULL;
}
