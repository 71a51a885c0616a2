cmake_minimum_required(VERSION 3.20)
project(linecost VERSION 0.1.0 LANGUAGES C)

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo)
endif()
add_compile_options(-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla)
# A newer compiler's new warning must not stop a user's build.
option(BUILD_TESTING "Build the tests" OFF)
if(BUILD_TESTING OR DEFINED ENV{CI})
  add_compile_options(-Werror)
endif()
include_directories(src .)

# Every C file under the given folders.
function(sources_in variable)
  list(TRANSFORM ARGN PREPEND "${PROJECT_SOURCE_DIR}/" OUTPUT_VARIABLE patterns)
  list(TRANSFORM patterns APPEND "/*.c")
  file(GLOB_RECURSE found CONFIGURE_DEPENDS ${patterns})
  set(${variable} ${found} PARENT_SCOPE)
endfunction()

# The C files of runtimes/ that make up one part (runtimes/runtime.h): PART.c, NAME/PART.c and all under NAME/PART/.
function(runtime_sources variable part)
  sources_in(found runtimes)
  list(FILTER found INCLUDE REGEX "/runtimes/([^/]+/)?${part}(\\.c$|/)")
  set(${variable} ${found} PARENT_SCOPE)
endfunction()
runtime_sources(runtime_table runtime)
runtime_sources(runtime_walks walk)
runtime_sources(runtime_symbols symbol)
runtime_sources(runtime_recorders record)
runtime_sources(runtime_rules rules)

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(LIBRARIES REQUIRED IMPORTED_TARGET libdw libelf libdeflate libzstd zlib libxxhash libmicrohttpd ncursesw yajl
  libprotobuf-c liblz4)
find_library(IBERTY iberty REQUIRED)
find_library(ZYDIS Zydis REQUIRED)

# The portable folders see plain C11: no feature macro opens the system's other names to them.
sources_in(portable_sources src/base src/model src/chunk src/query src/view)
list(APPEND portable_sources ${runtime_table} ${runtime_rules})
add_library(portable STATIC ${portable_sources})
target_link_libraries(portable PUBLIC m)

sources_in(core_sources src/os src/wire src/unwind src/machine src/store src/format src/symbol src/record src/ui)
add_library(core STATIC ${core_sources} ${runtime_walks} ${runtime_symbols} ${runtime_recorders})
target_compile_definitions(core PUBLIC _GNU_SOURCE LINECOST_VERSION="${PROJECT_VERSION}")
target_link_libraries(core PUBLIC portable PkgConfig::LIBRARIES ${IBERTY} ${ZYDIS} Threads::Threads rt util)

find_program(PROTOC protoc-c REQUIRED)
set(generated ${PROJECT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated})
add_custom_command(OUTPUT ${generated}/pprof.pb-c.c ${generated}/pprof.pb-c.h DEPENDS src/format/pprof.proto
  COMMAND ${PROTOC} --c_out=${generated} -I${PROJECT_SOURCE_DIR}/src/format pprof.proto)
target_sources(core PRIVATE ${generated}/pprof.pb-c.c)
target_include_directories(core SYSTEM PRIVATE ${generated})

add_subdirectory(web)
target_link_libraries(core PUBLIC page)

sources_in(cli_sources src/cli)
add_executable(linecost ${cli_sources})
target_link_libraries(linecost PRIVATE core)

add_subdirectory(agent)
add_subdirectory(packaging)

if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
