target_sources(agent_meter_test PRIVATE ${PROJECT_SOURCE_DIR}/agent/meter.c)
target_include_directories(agent_meter_test PRIVATE ${PROJECT_SOURCE_DIR})
