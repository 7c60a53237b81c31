cmake_minimum_required(VERSION 4.4)
project(pqflow VERSION 0.1.0 LANGUAGES CXX)

include(cmake/Flags.cmake)
include(cmake/Layers.cmake)

set(THREADS_HAVE_PTHREAD_ARG OFF)  # With -pthread, a file could not use the precompiled headers.
find_package(Threads REQUIRED)
link_libraries(Threads::Threads ${CMAKE_DL_LIBS})

# A layer may use only the layers before it.
set(PQFLOW_LAYERS syntax value eval column table storage format delta library dataflow server cli)
foreach(layer IN LISTS PQFLOW_LAYERS)
  add_subdirectory(src/${layer})
endforeach()

add_subdirectory(python)
add_subdirectory(tests)
