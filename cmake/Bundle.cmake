# Installs that need neither the checkout nor the toolchain: see docs/install.md.

# The program as a shell around the shared library, so that a wheel holds the engine once.
add_executable(pqflow_shared_program ${PROJECT_SOURCE_DIR}/src/cli/main.cc)
target_link_libraries(pqflow_shared_program PRIVATE pqflow_shared pqflow_cli)
pqflow_precompiled_headers(pqflow_shared_program)
set_target_properties(pqflow_shared_program PROPERTIES OUTPUT_NAME pqflow RUNTIME_OUTPUT_DIRECTORY ${package}/lib)

# Only a bundle may replace operator new, because only there is libstdc++ not shared with other Python packages.
find_library(PQFLOW_MIMALLOC mimalloc REQUIRED)
add_library(pqflow_allocator MODULE ${PROJECT_SOURCE_DIR}/src/allocator.cc)
target_link_libraries(pqflow_allocator PRIVATE ${PQFLOW_MIMALLOC})

add_custom_target(pqflow_bundle)
add_dependencies(pqflow_bundle pqflow_shared_program pqflow_shared_deferred pqflow_allocator)

# pqflow_bundle(COMPONENT FOLDER LICENSES [more arguments of scripts/bundle.py...])
#   Both folders are relative to the install's prefix.
function(pqflow_bundle component folder licenses)
  install(CODE "
    cmake_path(APPEND CMAKE_INSTALL_PREFIX \"${folder}\" OUTPUT_VARIABLE folder)
    cmake_path(APPEND CMAKE_INSTALL_PREFIX \"${licenses}\" OUTPUT_VARIABLE licenses)
    file(GLOB notices \"${PROJECT_BINARY_DIR}/src/*/page/licenses.txt\")
    execute_process(
      COMMAND \"${PQFLOW_TOOLCHAIN}/bin/python\" \"${PROJECT_SOURCE_DIR}/scripts/bundle.py\"
              --into \"\$ENV{DESTDIR}\${folder}\" --licenses \"\$ENV{DESTDIR}\${licenses}\" --notices \${notices}
              --allocator \"$<TARGET_FILE:pqflow_allocator>\" --files \"$<TARGET_FILE:pqflow_shared_program>\"
              \"$<TARGET_FILE:pqflow_shared>\" \"$<TARGET_FILE:pqflow_shared_deferred>\" ${ARGN}
      COMMAND_ERROR_IS_FATAL ANY)"
    COMPONENT ${component})
endfunction()

pqflow_bundle(program lib/pqflow share/doc/pqflow/licenses)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION share/doc/pqflow COMPONENT program)
file(CREATE_LINK ../lib/pqflow/pqflow ${CMAKE_CURRENT_BINARY_DIR}/pqflow.link SYMBOLIC)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/pqflow.link DESTINATION bin RENAME pqflow COMPONENT program)
