add_subdirectory(${CMAKE_SYSTEM_PROCESSOR})

# What another processor gets, linked from the objects that are built already.
add_executable(linecost_not_ported ${not_ported})
target_link_libraries(linecost_not_ported PRIVATE reading_commands)
