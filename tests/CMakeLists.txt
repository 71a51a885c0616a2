# Every tests/FOLDER/NAME_test.c is a cmocka program, named FOLDER_NAME_test.
# A folder that needs more, such as programs to look at, sets that up in its own CMakeLists.txt.
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

add_custom_target(unit_tests)
file(GLOB_RECURSE unit_tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_test.c)
# The tests of a processor are built only on it.
set(other_processors ${unit_tests})
list(FILTER other_processors INCLUDE REGEX "^arch/.*/")
list(FILTER other_processors EXCLUDE REGEX "^arch/${CMAKE_SYSTEM_PROCESSOR}/")
list(REMOVE_ITEM unit_tests ${other_processors})
foreach(source ${unit_tests})
  string(REGEX REPLACE "\\.c$" "" name ${source})
  string(REPLACE "/" "_" name ${name})
  add_executable(${name} ${source})
  target_include_directories(${name} PRIVATE .)
  target_compile_definitions(${name} PRIVATE TESTS_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")
  target_link_libraries(${name} PRIVATE core PkgConfig::CMOCKA)
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES TIMEOUT 120 LABELS unit)
  add_dependencies(unit_tests ${name})
endforeach()

# Every tests/FOLDER/NAME_test.py is a unittest program, named likewise.
find_package(Python3 REQUIRED COMPONENTS Interpreter)
file(GLOB_RECURSE python_tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_test.py)
foreach(source ${python_tests})
  string(REGEX REPLACE "\\.py$" "" name ${source})
  string(REPLACE "/" "_" name ${name})
  add_test(NAME ${name} COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/${source} -v)
  set_tests_properties(${name} PROPERTIES TIMEOUT 600
    ENVIRONMENT "LINECOST_TEST_BUILD=${PROJECT_BINARY_DIR};PYTHONPATH=${CMAKE_CURRENT_SOURCE_DIR}/cli"
    SKIP_REGULAR_EXPRESSION "Ran 0 tests.*OK \\(skipped")
endforeach()

# Its programs pace themselves by the clock, and get few samples if they are seldom on a processor.
set_tests_properties(cli_sampling_moments_test PROPERTIES RUN_SERIAL ON)

file(GLOB folders CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(folder ${folders})
  get_filename_component(folder ${folder} DIRECTORY)
  add_subdirectory(${folder})
endforeach()

add_executable(many_stacks ${PROJECT_SOURCE_DIR}/bench/many_stacks.c)
target_link_libraries(many_stacks PRIVATE core)
add_executable(many_threads ${PROJECT_SOURCE_DIR}/bench/many_threads.c)
target_include_directories(many_threads PRIVATE .)
target_link_libraries(many_threads PRIVATE core PkgConfig::CMOCKA)
add_executable(many_spans ${PROJECT_SOURCE_DIR}/bench/many_spans.c)
target_link_libraries(many_spans PRIVATE core)
