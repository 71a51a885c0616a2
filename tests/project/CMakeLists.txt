# The portable folders compile for the browser, and link with nothing but its libc.
add_test(NAME project_wasm32_test
  COMMAND clang --target=wasm32-wasi -std=c11 -O1 -Wall -Wextra -Werror -I${PROJECT_SOURCE_DIR}/src
    -mexec-model=reactor -Wl,--no-gc-sections ${portable_sources} -o portable.wasm)
