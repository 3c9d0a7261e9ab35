cmake_minimum_required(VERSION 3.22)
project(culprit VERSION 0.1.0 LANGUAGES CXX)

option(CULPRIT_STATIC "Link the binary statically" ON)
set(CULPRIT_SANITIZE "" CACHE STRING "Sanitizers to build with, as for -fsanitize=")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR})

add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers -ffunction-sections -fdata-sections)
# GCC 12 sees overlapping copies in every `"text" + std::string`.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>)
# In a unit as large as a layer, GCC's default budget runs out before it has inlined `string_view`'s comparisons.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:--param=inline-unit-growth=200>)
# Numbering the objects of a heap counts bits all the time.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  add_compile_options(-mpopcnt)
endif()
add_link_options(-Wl,--gc-sections)
if(CULPRIT_SANITIZE)
  add_compile_options(-fsanitize=${CULPRIT_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=${CULPRIT_SANITIZE})
endif()

include(CTest)
include(cmake/libraries.cmake)
include(cmake/layer.cmake)
include(cmake/web.cmake)
add_subdirectory(src)
include(cmake/package.cmake)
