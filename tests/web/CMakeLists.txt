# It is the longest test, and its cost makes it start first.
add_test(NAME web_test COMMAND node ${CMAKE_CURRENT_SOURCE_DIR}/run.js)
set_tests_properties(web_test PROPERTIES TIMEOUT 600 COST 100 ENVIRONMENT LINECOST_TEST_BUILD=${PROJECT_BINARY_DIR}
  SKIP_RETURN_CODE 77)
