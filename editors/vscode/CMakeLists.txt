# The VS Code extension, as linecost.vsix. It is built whenever the page is.
set(vsix ${PROJECT_BINARY_DIR}/linecost.vsix)
file(GLOB extension_sources CONFIGURE_DEPENDS src/*)
add_custom_command(OUTPUT ${vsix}
  DEPENDS bundle.mjs package.json README.md ${extension_sources} ${PROJECT_SOURCE_DIR}/web/src/shell/theme.css
    ${PROJECT_SOURCE_DIR}/package-lock.json
  COMMAND ${NODE} ${CMAKE_CURRENT_SOURCE_DIR}/bundle.mjs ${PROJECT_VERSION} ${CMAKE_CURRENT_BINARY_DIR}
  COMMAND ${CMAKE_COMMAND} -E tar cf ${vsix} --format=zip extension.vsixmanifest extension)
add_custom_target(vsix ALL DEPENDS ${vsix})
