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
  file(GLOB_RECURSE found CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/runtimes/*.c)
  list(FILTER found INCLUDE REGEX "^runtimes/([^/]+/)?${part}(\\.c$|/)")
  list(TRANSFORM found PREPEND ${PROJECT_SOURCE_DIR}/)
  set(${variable} ${found} PARENT_SCOPE)
endfunction()
runtime_sources(runtime_table runtime)
runtime_sources(runtime_walks walk)
runtime_sources(runtime_symbols symbol)
runtime_sources(runtime_recorders record)
runtime_sources(runtime_rules rules)

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(LIBRARIES REQUIRED IMPORTED_TARGET libdeflate libzstd zlib libxxhash libmicrohttpd ncursesw yajl
  libprotobuf-c liblz4)

# The portable folders see plain C11: no feature macro opens the system's other names to them.
sources_in(portable_sources src/base src/model src/chunk src/query src/view src/answer)
list(APPEND portable_sources ${runtime_table} ${runtime_rules})
add_library(portable STATIC ${portable_sources})
target_link_libraries(portable PUBLIC m)

# All that reads profiles, on any processor. Of src/record, that is what finds recordings and masks passwords in them.
sources_in(reading_sources src/os src/wire src/store src/format src/ui src/record/output)
list(APPEND reading_sources ${PROJECT_SOURCE_DIR}/src/record/launch/credentials.c)
add_library(reading STATIC ${reading_sources})
target_compile_definitions(reading PUBLIC _GNU_SOURCE LINECOST_VERSION="${PROJECT_VERSION}")
target_link_libraries(reading PUBLIC portable PkgConfig::LIBRARIES Threads::Threads rt util)

find_program(PROTOC protoc-c REQUIRED)
set(generated ${PROJECT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated})
add_custom_command(OUTPUT ${generated}/pprof.pb-c.c ${generated}/pprof.pb-c.h DEPENDS src/format/pprof/pprof.proto
  COMMAND ${PROTOC} --c_out=${generated} -I${PROJECT_SOURCE_DIR}/src/format/pprof pprof.proto)
target_sources(reading PRIVATE ${generated}/pprof.pb-c.c)
target_include_directories(reading SYSTEM PRIVATE ${generated})

add_subdirectory(web)
target_link_libraries(reading PUBLIC page)

sources_in(cli_sources src/cli)
set(recording_commands commands/run commands/attach commands/record_parent commands/doctor recording)
list(TRANSFORM recording_commands REPLACE ".+" "${PROJECT_SOURCE_DIR}/src/cli/\\0.c")
set(not_ported ${PROJECT_SOURCE_DIR}/src/cli/not_ported.c)
list(REMOVE_ITEM cli_sources ${recording_commands} ${not_ported})
add_library(reading_commands OBJECT ${cli_sources})
target_link_libraries(reading_commands PUBLIC reading)

# Recording needs a folder in src/arch (src/arch/arch.h).
set(arch src/arch/${CMAKE_SYSTEM_PROCESSOR})
if(NOT IS_DIRECTORY ${PROJECT_SOURCE_DIR}/${arch} OR NOT CMAKE_SIZEOF_VOID_P EQUAL 8)
  message(WARNING "Recording is not ported to ${CMAKE_SYSTEM_PROCESSOR}. This build only reads profiles, and has no tests.")
  add_executable(linecost ${not_ported})
  target_link_libraries(linecost PRIVATE reading_commands)
  add_subdirectory(packaging)
  return()
endif()

pkg_check_modules(ELFUTILS REQUIRED IMPORTED_TARGET libdw libelf)
find_library(IBERTY iberty REQUIRED)
find_library(ZYDIS Zydis REQUIRED)
sources_in(core_sources src/unwind src/machine src/symbol src/record
  ${arch}/unwind ${arch}/machine ${arch}/symbol ${arch}/record)
list(REMOVE_ITEM core_sources ${reading_sources})
add_library(core STATIC ${core_sources} ${runtime_walks} ${runtime_symbols} ${runtime_recorders})
target_compile_definitions(core PUBLIC LC_ARCH=${CMAKE_SYSTEM_PROCESSOR})
target_link_libraries(core PUBLIC reading PkgConfig::ELFUTILS ${IBERTY} ${ZYDIS})

add_executable(linecost ${recording_commands})
target_link_libraries(linecost PRIVATE reading_commands core)

add_subdirectory(agent)
add_subdirectory(packaging)

if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
