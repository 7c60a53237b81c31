# Compiler and linker settings shared by every target.

set(PQFLOW_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined or thread")

# The libraries come from the environment that holds the compiler, also where pip starts the build.
cmake_path(GET CMAKE_CXX_COMPILER PARENT_PATH PQFLOW_TOOLCHAIN)
cmake_path(GET PQFLOW_TOOLCHAIN PARENT_PATH PQFLOW_TOOLCHAIN)
if(NOT EXISTS ${PQFLOW_TOOLCHAIN}/conda-meta)
  message(FATAL_ERROR "${CMAKE_CXX_COMPILER} is not the compiler of an environment made from environment.yml. "
                      "Run make, or activate such an environment first.")
endif()
set(CMAKE_PREFIX_PATH ${PQFLOW_TOOLCHAIN})

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

# No -march: SIMD code picks its instruction set at run time.
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
add_compile_options(-Wall -Wextra -Werror -Wno-missing-field-initializers)
add_link_options(-fuse-ld=lld LINKER:--as-needed)

# The same objects serve programs and shared libraries.
add_compile_options(-fPIC -fno-semantic-interposition)

# These builds use Clang (cmake/Clang.cmake), and leave warnings to the ordinary one.
if(PQFLOW_SANITIZE)
  set(CMAKE_CXX_FLAGS_RELEASE "-O1 -gline-tables-only")
  add_compile_options(-fsanitize=${PQFLOW_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer -w)
  # Abseil's hash tables must keep the layout of the prebuilt library.
  add_compile_options(-DNDEBUG_SANITIZER)
  add_link_options(-fsanitize=${PQFLOW_SANITIZE})
endif()

# The older kind of search path also holds where a sanitizer makes the call to dlopen.
add_link_options(LINKER:--disable-new-dtags)
set(CMAKE_BUILD_RPATH ${PROJECT_BINARY_DIR}/lib ${PQFLOW_TOOLCHAIN}/lib)

# Parsing these again would take a quarter of the build.
set(standard_headers algorithm array atomic bit charconv cmath condition_variable cstring deque functional map memory
                     mutex optional set span string unordered_map variant vector)
list(TRANSFORM standard_headers REPLACE ".+" "<\\0>")
add_library(pqflow_headers OBJECT ${PROJECT_SOURCE_DIR}/src/precompiled.cc)
target_precompile_headers(pqflow_headers PRIVATE ${standard_headers})

function(pqflow_precompiled_headers target)
  target_precompile_headers(${target} REUSE_FROM pqflow_headers)
endfunction()

# pqflow_tight_loops(sources...)
#   For files whose time goes in loops over cells: -O3 lifts the tests of a column's shape out, and uses SIMD.
function(pqflow_tight_loops)
  if(CMAKE_BUILD_TYPE STREQUAL "Release" AND NOT PQFLOW_SANITIZE)
    set_source_files_properties(${ARGN} PROPERTIES COMPILE_OPTIONS -O3)
  endif()
endfunction()
