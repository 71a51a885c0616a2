# A folder for each name that glibc may expand ${PLATFORM} to. A 32-bit program finds an empty library.
foreach(name x86_64 haswell xeon_phi)
  file(MAKE_DIRECTORY ${platforms}/${name})
  file(CREATE_LINK ../../liblinecost-agent.so ${platforms}/${name}/liblinecost-agent.so SYMBOLIC)
endforeach()

file(MAKE_DIRECTORY ${platforms}/i586 ${platforms}/i686)
file(CREATE_LINK ../i686/liblinecost-agent.so ${platforms}/i586/liblinecost-agent.so SYMBOLIC)
add_custom_command(OUTPUT ${platforms}/i686/liblinecost-agent.so
  COMMAND ${CMAKE_C_COMPILER} -m32 -shared -nostdlib -Wl,-z,noexecstack -x c /dev/null
          -o ${platforms}/i686/liblinecost-agent.so)
add_custom_target(empty_32_bit_agent DEPENDS ${platforms}/i686/liblinecost-agent.so)
add_dependencies(linecost empty_32_bit_agent)
