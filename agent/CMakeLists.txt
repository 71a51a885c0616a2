sources_in(agent_sources agent src/wire src/unwind)
list(FILTER agent_sources EXCLUDE REGEX "/door\\.c$")
add_library(agent SHARED ${agent_sources})
set_target_properties(agent PROPERTIES
  OUTPUT_NAME linecost-agent
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
  C_VISIBILITY_PRESET hidden)
target_compile_definitions(agent PRIVATE _GNU_SOURCE)
target_include_directories(agent PRIVATE ${PROJECT_SOURCE_DIR})
# The handler may touch a thread's variables and call libc only if neither needs the loader: initial-exec, and `now`.
# `initfirst` covers other libraries' constructors; `nodelete` keeps the handler and the hooks in place.
# The agent runs inside programs that were built without a sanitizer, so it has none either.
target_compile_options(agent PRIVATE -ftls-model=initial-exec -fasynchronous-unwind-tables -fno-sanitize=all)
target_link_options(agent PRIVATE -fno-sanitize=all "LINKER:-z,now,-z,initfirst,-z,nodelete,-z,defs")
# Without a PLT, a hook's call of its original may reach the stub of a program that is not PIE, and so the hook again.
target_compile_options(agent PRIVATE -fplt)
target_link_libraries(agent PRIVATE Threads::Threads ${CMAKE_DL_LIBS})

add_library(door MODULE marks/x86_64/door.c)
set_target_properties(door PROPERTIES OUTPUT_NAME linecost-marks LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
  BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "$ORIGIN")
target_compile_options(door PRIVATE -fno-sanitize=all)
target_link_options(door PRIVATE -fno-sanitize=all "LINKER:-z,now,-z,nodelete,-z,defs")
target_link_libraries(door PRIVATE agent)
add_dependencies(linecost agent door)

# A sample, a zone and an allocation each run through many of these files, so they are optimised as one.
target_compile_options(agent PRIVATE $<$<C_COMPILER_ID:GNU>:-flto>)
# In one partition, the hooks that are written in assembly find their static variables.
target_link_options(agent PRIVATE "$<$<C_COMPILER_ID:GNU>:-flto;-flto-partition=one>")
