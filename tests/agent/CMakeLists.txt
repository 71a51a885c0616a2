# Each test is linked with the few files of the agent that it tries.
function(use_agent_sources test)
  list(TRANSFORM ARGN REPLACE ".+" "${PROJECT_SOURCE_DIR}/agent/\\0.c")
  target_sources(agent_${test}_test PRIVATE ${ARGN})
endfunction()

use_agent_sources(hook_dynamic hook/dynamic)
target_link_libraries(agent_hook_dynamic_test PRIVATE ${CMAKE_DL_LIBS})
use_agent_sources(sample_cpu_accounting sample/cpu_accounting sample/tick_audit)
use_agent_sources(process_seccomp_filter process/seccomp_filter)
use_agent_sources(heap_ledger support/own_memory heap/blocks heap/ledger heap/lock heap/pages heap/peak heap/poisson
  heap/site_table heap/stack_cache)
