# Programs for the tests and benchmarks to profile. The first comment of each states what is true of it.
# They are built as users build theirs, whatever flags linecost itself has.
enable_language(CXX)
set(CMAKE_C_FLAGS "")
set(CMAKE_CXX_FLAGS "")
string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
set(CMAKE_C_FLAGS_${build_type} "")
set(CMAKE_CXX_FLAGS_${build_type} "")
set(CMAKE_CXX_STANDARD 17)
set_directory_properties(PROPERTIES COMPILE_OPTIONS "-O2;-g;-fomit-frame-pointer;-Wall;-Wextra;-Werror")
add_compile_definitions(_GNU_SOURCE)
link_libraries(Threads::Threads ${CMAKE_DL_LIBS})

function(add_program name source)
  add_executable(workload_${name} ${source})
  set_target_properties(workload_${name} PROPERTIES OUTPUT_NAME ${name})
endfunction()

function(add_plugin name source)
  add_library(workload_${name} MODULE ${source})
  set_target_properties(workload_${name} PROPERTIES OUTPUT_NAME ${name} PREFIX "")
  target_compile_definitions(workload_${name} PRIVATE NAME=${name})
endfunction()

file(GLOB programs CONFIGURE_DEPENDS *.c *.cpp)
list(FILTER programs EXCLUDE REGEX "/(floor\\.c|(threaded_)?plugin\\.c|compile_me\\.cpp)$")
foreach(source ${programs})
  get_filename_component(name ${source} NAME_WE)
  add_program(${name} ${source})
endforeach()

add_program(static_launcher launcher.c)
target_link_options(workload_static_launcher PRIVATE -static)

add_plugin(floor floor.c)
add_plugin(plugin_a plugin.c)
add_plugin(plugin_b plugin.c)
add_plugin(threaded_plugin threaded_plugin.c)
set_target_properties(workload_dlopen_loop workload_loader_races PROPERTIES BUILD_RPATH "$ORIGIN")
