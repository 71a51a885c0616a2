# scripts/fuzz configures a build of its own. The usual one only compiles the target, which keeps it working.
if(LINECOST_FUZZ)
  add_executable(fuzz readers.c)
  target_link_options(fuzz PRIVATE -fsanitize=fuzzer)
else()
  add_library(fuzz OBJECT readers.c)
endif()
target_include_directories(fuzz PRIVATE ..)
target_link_libraries(fuzz PRIVATE core)
