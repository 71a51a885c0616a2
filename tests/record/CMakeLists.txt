# It records a program, also where only the unit tests are built.
add_dependencies(record_build_locations_test linecost agent workload_stalls)
