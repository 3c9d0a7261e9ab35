# culprit_layer(NAME USES targets...) makes a library of every source under src/NAME.
# A layer compiles as one unit, so that the heavy library headers are parsed once per layer.
function(culprit_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" "" "USES")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "(_test|/main)\\.cpp$")
  add_library(${name} STATIC ${sources})
  set_target_properties(${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  target_link_libraries(${name} PUBLIC ${layer_USES})

  # A layer's headers are reachable only through its own include root, so that an #include against
  # the arrows fails to compile.
  set(root ${CMAKE_BINARY_DIR}/include/${name})
  file(MAKE_DIRECTORY ${root})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${name} ${root}/${name} SYMBOLIC)
  target_include_directories(${name} PUBLIC ${root})
endfunction()

# culprit_embed(TARGET OUTPUT FILES...) writes OUTPUT, a list of {"stem", "contents"} initialisers.
function(culprit_embed target output)
  set(rows "")
  foreach(path ${ARGN})
    get_filename_component(stem ${path} NAME_WE)
    file(READ ${path} contents)
    string(APPEND rows "{\"${stem}\", R\"embedded(${contents})embedded\"},\n")
  endforeach()
  set(folder ${CMAKE_BINARY_DIR}/generated/${target})
  file(WRITE ${folder}/${output}.new "${rows}")
  configure_file(${folder}/${output}.new ${folder}/${output} COPYONLY)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
  target_include_directories(${target} PRIVATE ${folder})
endfunction()
