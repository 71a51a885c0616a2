sources_in(agent_sources agent src/wire src/unwind ${arch}/agent ${arch}/unwind)
runtime_sources(runtime_agents agent)
add_library(agent SHARED ${agent_sources} ${runtime_table} ${runtime_walks} ${runtime_agents})
set_target_properties(agent PROPERTIES
  OUTPUT_NAME linecost-agent
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
  C_VISIBILITY_PRESET hidden)
target_compile_definitions(agent PRIVATE _GNU_SOURCE LC_ARCH=${CMAKE_SYSTEM_PROCESSOR})
# The handler may touch a thread's variables and call libc only if neither needs the loader: initial-exec, and `now`.
# `initfirst` covers other libraries' constructors; `nodelete` keeps the handler and the hooks in place.
# The agent runs inside programs that were built without a sanitizer, so it has none either.
target_compile_options(agent PRIVATE -ftls-model=initial-exec -fasynchronous-unwind-tables -fno-sanitize=all)
target_link_options(agent PRIVATE -fno-sanitize=all "LINKER:-z,now,-z,initfirst,-z,nodelete,-z,defs")
# Without a PLT, a hook's call of its original may reach the stub of a program that is not PIE, and so the hook again.
target_compile_options(agent PRIVATE -fplt)
target_link_libraries(agent PRIVATE Threads::Threads ${CMAKE_DL_LIBS})

add_executable(relax_libc_versions ${PROJECT_SOURCE_DIR}/scripts/relax_libc_versions.c)
add_custom_command(TARGET agent POST_BUILD COMMAND relax_libc_versions $<TARGET_FILE:agent>)
add_dependencies(agent relax_libc_versions)

add_library(marks_shim MODULE ${PROJECT_SOURCE_DIR}/${arch}/marks/shim.c)
set_target_properties(marks_shim PROPERTIES OUTPUT_NAME linecost-marks LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
  BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "$ORIGIN")
target_compile_options(marks_shim PRIVATE -fno-sanitize=all)
target_link_options(marks_shim PRIVATE -fno-sanitize=all "LINKER:-z,now,-z,nodelete,-z,defs")
target_link_libraries(marks_shim PRIVATE agent)

# What LD_PRELOAD's ${PLATFORM} leads to (src/wire/loader.h). The link beside the folders serves a script or a makefile
# that takes it for a variable of its own, and so expands it to nothing.
set(platforms ${PROJECT_BINARY_DIR}/platform)
file(MAKE_DIRECTORY ${platforms})
file(CREATE_LINK ../liblinecost-agent.so ${platforms}/liblinecost-agent.so SYMBOLIC)
include(${PROJECT_SOURCE_DIR}/${arch}/platforms.cmake)
add_dependencies(linecost agent marks_shim)

# A sample, a zone and an allocation each run through many of these files, so they are optimised as one.
target_compile_options(agent PRIVATE $<$<C_COMPILER_ID:GNU>:-flto>)
# In one partition, the hooks that are written in assembly find their static variables.
target_link_options(agent PRIVATE "$<$<C_COMPILER_ID:GNU>:-flto;-flto-partition=one>")
