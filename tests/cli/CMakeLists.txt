add_executable(write_sketch write_sketch.c)
target_include_directories(write_sketch PRIVATE ..)
target_link_libraries(write_sketch PRIVATE core PkgConfig::CMOCKA)
