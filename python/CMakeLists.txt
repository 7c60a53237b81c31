# Lays the Python package out in <build>/python/pqflow, where PYTHONPATH=<build>/python finds it.

find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
execute_process(COMMAND ${PQFLOW_TOOLCHAIN}/bin/python -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind 2.12 CONFIG REQUIRED)

set(package ${CMAKE_CURRENT_BINARY_DIR}/pqflow)
file(MAKE_DIRECTORY ${package})
file(GLOB entries CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/pqflow pqflow/*)
foreach(entry IN LISTS entries)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/pqflow/${entry} ${package}/${entry} SYMBOLIC)
endforeach()

pqflow_shared_library(${package}/lib)

file(GLOB sources CONFIGURE_DEPENDS src/*.cc)
nanobind_add_module(_engine STABLE_ABI NOMINSIZE NB_SUPPRESS_WARNINGS NB_DOMAIN pqflow ${sources})
target_link_libraries(_engine PRIVATE pqflow_shared)
add_dependencies(_engine pqflow_shared_deferred)
# The layers' inline variables must be the library's own, and not hidden copies.
set_target_properties(_engine PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package} CXX_VISIBILITY_PRESET default)
set_source_files_properties(src/module.cc PROPERTIES COMPILE_DEFINITIONS PQFLOW_VERSION="${PROJECT_VERSION}")

include(${PROJECT_SOURCE_DIR}/cmake/Bundle.cmake)
if(SKBUILD)
  # nanobind includes tsl::robin_map, whose licence is in its header.
  pqflow_bundle(python pqflow/lib ${SKBUILD_METADATA_DIR}/licenses/bundled
                "--module \"$<TARGET_FILE:_engine>\" --notices \"${NB_DIR}/ext/robin_map/include/tsl/robin_map.h\"")
  install(FILES _pqflow_command.py DESTINATION . COMPONENT python)
endif()
