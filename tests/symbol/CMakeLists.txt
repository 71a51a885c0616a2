# These tests compile the programs in fixtures/ as they run, in many ways and with whichever compilers are installed.
foreach(name symbol_native symbol_faults runtimes_julia_code)
  target_compile_definitions(${name}_test PRIVATE FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures")
endforeach()
