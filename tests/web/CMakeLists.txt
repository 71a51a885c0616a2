# Each NAME_test.ts is the test web_NAME_test in Chromium, and web_NAME_firefox_test in Firefox.
function(add_web_test name file browser)
  add_test(NAME ${name} COMMAND node ${CMAKE_CURRENT_SOURCE_DIR}/run.js --${browser} ${file})
  set_tests_properties(${name} PROPERTIES TIMEOUT 600 ENVIRONMENT LINECOST_TEST_BUILD=${PROJECT_BINARY_DIR}
    SKIP_RETURN_CODE 77)
endfunction()

file(GLOB web_tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_test.ts)
foreach(file ${web_tests})
  string(REGEX REPLACE "_test\\.ts$" "" name ${file})
  add_web_test(web_${name}_test ${file} chromium)
  # VS Code is built on Chromium.
  if(NOT name MATCHES "^(vscode.*|new_recording)$")
    add_web_test(web_${name}_firefox_test ${file} firefox)
  endif()
endforeach()

# It is the longest test, and its cost makes it start first.
set_tests_properties(web_vscode_test PROPERTIES COST 100)
