# culprit_embed_page(TARGET) bundles web/ and lets TARGET include page_template.inc: the page as a raw string literal.
function(culprit_embed_page target)
  find_program(NODE_PROGRAM NAMES node nodejs REQUIRED)
  set(web ${PROJECT_SOURCE_DIR}/web)
  set(folder ${CMAKE_BINARY_DIR}/generated/${target})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${web}/src/*)
  add_custom_command(
    OUTPUT ${folder}/page_template.inc
    COMMAND ${PROJECT_SOURCE_DIR}/scripts/install-node-modules
    COMMAND ${NODE_PROGRAM} ${web}/build.js ${folder}/page_template.inc
    DEPENDS ${sources} ${web}/build.js ${web}/package-lock.json ${web}/tsconfig.json
    COMMENT "Bundling the page"
    VERBATIM)
  # clang-tidy needs the file, and can build this target alone.
  add_custom_target(page_template DEPENDS ${folder}/page_template.inc)
  add_dependencies(${target} page_template)
  target_include_directories(${target} PRIVATE ${folder})
endfunction()
