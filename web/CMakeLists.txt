# The browser's page, as the library `page`. Without the tools to build it, the library holds an empty page.
option(LINECOST_PAGE "Build the browser's page" ON)
set(page ${CMAKE_CURRENT_BINARY_DIR}/page.html)
add_library(page STATIC embed.c)

sources_in(engine_sources web/engine)
# Never built: it gives clang-tidy and editors the flags of these files.
add_library(page_engine OBJECT EXCLUDE_FROM_ALL ${engine_sources})

find_program(CLANG clang)
set(wasm_clang ${CLANG} --target=wasm32-wasi)
set(wasm_status 1)
set(npm_status 1)
if(LINECOST_PAGE AND CLANG)
  execute_process(COMMAND ${wasm_clang} -mexec-model=reactor -xc /dev/null -o ${CMAKE_CURRENT_BINARY_DIR}/probe.wasm
    RESULT_VARIABLE wasm_status OUTPUT_QUIET ERROR_QUIET)
endif()
if(wasm_status EQUAL 0)
  execute_process(COMMAND ${PROJECT_SOURCE_DIR}/scripts/npm-install build RESULT_VARIABLE npm_status)
  find_program(NODE node)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/package-lock.json)
endif()
file(REMOVE ${CMAKE_CURRENT_BINARY_DIR}/tools-missing)
if(NOT npm_status EQUAL 0)
  if(LINECOST_PAGE)
    file(TOUCH ${CMAKE_CURRENT_BINARY_DIR}/tools-missing) # so that make looks again
    message(WARNING "Building without the browser's page, which needs npm, clang, lld and wasi-libc.")
  endif()
  return()
endif()

# Only the headers of zstd and xxHash are used, so the host's serve.
pkg_get_variable(zstd_headers libzstd includedir)
pkg_get_variable(xxhash_headers libxxhash includedir)
get_directory_property(warnings COMPILE_OPTIONS)
foreach(source ${portable_sources} ${engine_sources} ${PROJECT_SOURCE_DIR}/src/store/reader.c)
  file(RELATIVE_PATH name ${PROJECT_SOURCE_DIR} ${source})
  string(MAKE_C_IDENTIFIER ${name} object)
  set(object ${CMAKE_CURRENT_BINARY_DIR}/${object}.o)
  add_custom_command(OUTPUT ${object} DEPENDS ${source} DEPFILE ${object}.d COMMENT "Building ${name} for the page"
    COMMAND ${CMAKE_C_COMPILER_LAUNCHER} ${wasm_clang} -std=c11 -O2 -mbulk-memory ${warnings}
      -Wno-missing-field-initializers -D_DEFAULT_SOURCE -DXXH_INLINE_ALL -DXXH_NO_LONG_LONG -I${PROJECT_SOURCE_DIR}/src
      -I${PROJECT_SOURCE_DIR} -idirafter ${zstd_headers} -idirafter ${xxhash_headers}
      -MD -MF ${object}.d -c ${source} -o ${object})
  list(APPEND objects ${object})
endforeach()

add_custom_command(OUTPUT engine.wasm DEPENDS ${objects} imports.txt
  COMMAND ${wasm_clang} -mexec-model=reactor ${objects} -o engine.wasm
    -Wl,--strip-all,--stack-first,-z,stack-size=1048576,--allow-undefined-file=${CMAKE_CURRENT_SOURCE_DIR}/imports.txt
    -Wl,--export=lc_engine_new,--export=lc_engine_input,--export=lc_engine_load,--export=lc_engine_ask
    -Wl,--export=malloc,--export=lc_page_margin,--export=lc_count_figure,--export=lc_amount_within,--export=lc_share_within)

file(GLOB_RECURSE page_sources CONFIGURE_DEPENDS src/*)
add_custom_command(OUTPUT ${page} DEPENDS bundle.js engine.wasm ${page_sources} ${PROJECT_SOURCE_DIR}/package-lock.json
  COMMAND ${NODE} ${CMAKE_CURRENT_SOURCE_DIR}/bundle.js engine.wasm ${page})
# The assembler reads the page, which a compiler cache would not notice.
set_target_properties(page PROPERTIES C_COMPILER_LAUNCHER "")
set_source_files_properties(embed.c PROPERTIES OBJECT_DEPENDS ${page} COMPILE_DEFINITIONS PAGE="${page}")

add_subdirectory(${PROJECT_SOURCE_DIR}/editors/vscode ${PROJECT_BINARY_DIR}/editors/vscode)
