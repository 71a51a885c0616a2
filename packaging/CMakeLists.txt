# What `make install` and the packages hold. The executable finds the rest from its own place, so the tree can move.
set(made ${CMAKE_CURRENT_BINARY_DIR})
add_custom_command(OUTPUT linecost.1 linecost.bash _linecost linecost.fish DEPENDS linecost
  COMMAND linecost manual > linecost.1
  COMMAND linecost completions --shell bash > linecost.bash
  COMMAND linecost completions --shell zsh > _linecost
  COMMAND linecost completions --shell fish > linecost.fish)
set(ZSH_COMPLETIONS share/zsh/site-functions CACHE STRING "Where zsh looks, under the prefix")
if(CMAKE_CROSSCOMPILING AND NOT CMAKE_CROSSCOMPILING_EMULATOR)
  message(STATUS "No man page or completions: linecost prints them, and this machine cannot run it")
else()
  add_custom_target(manuals ALL DEPENDS linecost.1)
  install(FILES ${made}/linecost.1 DESTINATION share/man/man1)
  install(FILES ${made}/linecost.bash DESTINATION share/bash-completion/completions RENAME linecost)
  install(FILES ${made}/_linecost DESTINATION ${ZSH_COMPLETIONS})
  install(FILES ${made}/linecost.fish DESTINATION share/fish/vendor_completions.d)
endif()

install(TARGETS linecost DESTINATION bin)
if(TARGET agent)
  install(TARGETS agent marks_shim DESTINATION lib/linecost)
  install(DIRECTORY ${PROJECT_BINARY_DIR}/platform DESTINATION lib/linecost)
endif()
install(FILES ../include/linecost.h DESTINATION include)
install(DIRECTORY ../julia/LineCost DESTINATION share/linecost/julia PATTERN Manifest.toml EXCLUDE)
install(FILES ${PROJECT_BINARY_DIR}/linecost.vsix DESTINATION share/linecost OPTIONAL)
install(FILES ../README.md ../LICENSE DESTINATION share/doc/linecost)
install(DIRECTORY ../docs DESTINATION share/doc/linecost)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The linecost maintainers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "profiler that shows which of your lines is slow, in Julia and native code")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "It needs no rebuild and no root, and covers CPU time, waiting, allocations,\n\
zones and GPU time, in a terminal, a browser or an editor.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS_PRIVATE_DIRS ${PROJECT_BINARY_DIR})
set(CPACK_STRIP_FILES ON)
include(CPack)
