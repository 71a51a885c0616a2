target_sources(agent_meter_test PRIVATE ${PROJECT_SOURCE_DIR}/agent/meter.c ${PROJECT_SOURCE_DIR}/agent/tick_audit.c)
target_sources(agent_heap_test PRIVATE ${PROJECT_SOURCE_DIR}/agent/own_memory.c)
foreach(source blocks chance ledger lock memo pages peak table)
  target_sources(agent_heap_test PRIVATE ${PROJECT_SOURCE_DIR}/agent/heap/${source}.c)
endforeach()

target_sources(agent_dynamic_test PRIVATE ${PROJECT_SOURCE_DIR}/agent/dynamic.c)
target_link_libraries(agent_dynamic_test PRIVATE ${CMAKE_DL_LIBS})

target_sources(agent_seccomp_filter_test PRIVATE ${PROJECT_SOURCE_DIR}/agent/seccomp_filter.c)
