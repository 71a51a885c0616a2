#include "symbol/process_runtimes.h"

#include "query/runtimes.h"
#include "runtimes/symbol.h"

lc_shared_runtimes lc_shared_runtimes_open(lc_profile *profile) {
    lc_shared_runtimes shared = {.profile = profile};
    LC_FOR_RUNTIMES_WITH (id, lc_symbols_of, open) shared.states[id] = lc_symbols_of[id]->open(profile);
    return shared;
}

void lc_shared_runtimes_close(lc_shared_runtimes *shared) {
    LC_FOR_RUNTIMES_WITH (id, lc_symbols_of, close) lc_symbols_of[id]->close(shared->states[id]);
}

lc_process_runtimes lc_process_runtimes_open(const lc_shared_runtimes *shared, pid_t pid, const char *name) {
    lc_process_runtimes process = {.profile = shared->profile, .pid = pid};
    LC_FOR_RUNTIMES_WITH (id, lc_symbols_of, open_process)
        process.states[id] = lc_symbols_of[id]->open_process(shared->states[id], pid, name);
    return process;
}

void lc_process_runtimes_close(lc_process_runtimes *process) {
    LC_FOR_RUNTIMES_WITH (id, lc_symbols_of, close_process) lc_symbols_of[id]->close_process(process->states[id]);
}

void lc_runtimes_note_file(lc_process_runtimes *process, const char *path) {
    const lc_runtime_rules *rules = lc_runtime_of_library(path);
    LC_FOR_RUNTIMES_WITH (id, lc_symbols_of, on_library) {
        if (lc_rules_of[id] != rules) continue;
        lc_symbols_of[id]->on_library(process->states[id], path);
        if (!process->pid) continue;
        process->has_runtime = true;
        process->has_collector |= rules->collector != NULL;
        process->names_jit_code |= lc_symbols_of[id]->find_jit_object != NULL;
    }
}

bool lc_runtimes_find_jit_object(const lc_process_runtimes *process, uint64_t address, lc_jit_object *object) {
    if (!process->names_jit_code) return false;
    LC_FOR_RUNTIMES_WITH (id, lc_symbols_of, find_jit_object)
        if (lc_symbols_of[id]->find_jit_object(process->states[id], address, object)) return true;
    return false;
}

lc_stack_id lc_runtimes_push_frame(const lc_process_runtimes *process, lc_stack_id caller, lc_frame_id frame,
                                   lc_frame_id next) {
    uint32_t language = lc_frame_function(process->profile, frame)->language;
    if (language >= LC_FIRST_RUNTIME_LANGUAGE) {
        LC_FOR_RUNTIMES_WITH (id, lc_symbols_of, push_frame)
            if (lc_rules_of[id]->language == language)
                return lc_symbols_of[id]->push_frame(process->states[id], caller, frame, next);
    }
    return lc_profile_add_stack(process->profile, caller, frame);
}

const char *lc_runtimes_name_type(const lc_process_runtimes *process, uint64_t type, lc_stack_id *stack) {
    LC_FOR_RUNTIMES_WITH (id, lc_symbols_of, name_type) {
        const char *name = lc_symbols_of[id]->name_type(process->states[id], type, stack);
        if (name) return name;
    }
    return NULL;
}
