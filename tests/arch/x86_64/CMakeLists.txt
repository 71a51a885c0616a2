# The walks run on the tests' own stacks, so the functions there must keep their frames and their names.
foreach(test arch_x86_64_walk_test arch_x86_64_tables_test arch_x86_64_damage_test)
  target_sources(${test} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR}/self.c)
  target_compile_options(${test} PRIVATE -O2 -fomit-frame-pointer -fno-optimize-sibling-calls)
  # A walk reads every word of a stack, and ASan forbids those that it puts between variables.
  target_compile_options(${test} PRIVATE -fno-sanitize=address)
  target_link_options(${test} PRIVATE -Wl,-z,now)
endforeach()
target_sources(arch_x86_64_walk_test PRIVATE frames.c)
target_compile_definitions(arch_x86_64_walk_test PRIVATE SANITIZED=$<CONFIG:Sanitize>)
target_sources(arch_x86_64_detour_test PRIVATE ${PROJECT_SOURCE_DIR}/src/arch/x86_64/agent/detour.c)
