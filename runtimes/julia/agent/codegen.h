/* Julia compiles a method together with those that it calls. These hooks tell which of them it is making code for. */
#ifndef LC_RUNTIMES_JULIA_AGENT_CODEGEN_H
#define LC_RUNTIMES_JULIA_AGENT_CODEGEN_H

#include "agent/hook/hook.h"

/* A C++ name spells out its arguments, so those that the hooks read cannot be mistaken in another version. */
#define LC_JULIA_EMIT_CODE "_Z12jl_emit_codeRN4llvm3orc16ThreadSafeModuleEP21_jl_method_instance_t*"
#define LC_JULIA_ADD_MODULE "_ZN9JuliaOJIT9addModuleEN4llvm3orc16ThreadSafeModuleE"

/* The address of the marker for what LLVM is compiling on this thread, or 0. Signal-safe. */
uint64_t lc_julia_llvm_marker(void);

extern const lc_hook lc_julia_codegen_hooks[];

#endif
