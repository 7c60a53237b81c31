add_library(pqflow_deferred MODULE)

# pqflow_deferred(SOURCES files... [LIBRARIES outside libraries...])
#   Puts files of the next pqflow_layer into the module that programs load at first use (storage/deferred.h).
function(pqflow_deferred)
  cmake_parse_arguments(PARSE_ARGV 0 given "" "" "SOURCES;LIBRARIES")
  list(TRANSFORM given_SOURCES PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
  set(PQFLOW_DEFERRED_FILES ${given_SOURCES} PARENT_SCOPE)
  get_filename_component(layer ${CMAKE_CURRENT_SOURCE_DIR} NAME)
  set(target pqflow_${layer}_deferred)
  add_library(${target} OBJECT ${given_SOURCES})
  # The module finds the layers' code in the program that loads it.
  target_link_libraries(${target} PRIVATE $<COMPILE_ONLY:pqflow_${layer}> ${given_LIBRARIES})
  target_link_libraries(pqflow_deferred PRIVATE ${target})
endfunction()

# pqflow_layer(NAME [outside libraries...])
#   Makes the static library pqflow_NAME from the sources under src/NAME (all but main.cc). It links the
#   layer before it, and the build fails if one of its files includes a later layer.
function(pqflow_layer name)
  set(target pqflow_${name})
  file(GLOB_RECURSE files CONFIGURE_DEPENDS *.cc *.h)

  list(FIND PQFLOW_LAYERS ${name} position)
  set(later ${PQFLOW_LAYERS})
  foreach(unused RANGE ${position})
    list(POP_FRONT later)
  endforeach()
  list(APPEND later "[.][.]")
  list(JOIN later "|" later)
  set(check ${PROJECT_SOURCE_DIR}/cmake/CheckIncludes.cmake)
  set(stamp ${CMAKE_CURRENT_BINARY_DIR}/includes.checked)
  add_custom_command(
    OUTPUT ${stamp}
    COMMAND ${CMAKE_COMMAND} -DFOLDER=${CMAKE_CURRENT_SOURCE_DIR} -DFORBIDDEN=${later} -P ${check}
    COMMAND ${CMAKE_COMMAND} -E touch ${stamp}
    DEPENDS ${files} ${check}
    COMMENT "Checking the includes of src/${name}"
    DEPENDS_EXPLICIT_ONLY
    VERBATIM)

  list(FILTER files EXCLUDE REGEX "/main\\.cc$")
  list(REMOVE_ITEM files ${PQFLOW_DEFERRED_FILES})
  add_library(${target} STATIC ${files} ${stamp})
  pqflow_precompiled_headers(${target})
  set_target_properties(${target} PROPERTIES LINKER_LANGUAGE CXX)
  target_include_directories(${target} PUBLIC ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(${target} PUBLIC ${ARGN})
  if(position GREATER 0)
    math(EXPR position "${position} - 1")
    list(GET PQFLOW_LAYERS ${position} previous)
    target_link_libraries(${target} PUBLIC pqflow_${previous})
  endif()
endfunction()

# pqflow_executable(NAME LAYER sources...)
#   Makes bin/NAME, linked with LAYER and the layers before it.
function(pqflow_executable name layer)
  add_executable(${name} ${ARGN})
  if(NOT PQFLOW_SANITIZE)  # Sanitizers bring their own allocator.
    find_library(PQFLOW_MIMALLOC mimalloc REQUIRED)
    target_sources(${name} PRIVATE ${PROJECT_SOURCE_DIR}/src/allocator.cc)
    target_link_libraries(${name} PRIVATE ${PQFLOW_MIMALLOC})
  endif()
  target_link_libraries(${name} PRIVATE pqflow_${layer})
  pqflow_precompiled_headers(${name})

  # The module may call anything in the layers.
  add_dependencies(${name} pqflow_deferred)
  list(TRANSFORM PQFLOW_LAYERS PREPEND pqflow_ OUTPUT_VARIABLE layers)
  list(JOIN layers "," layers)
  set_target_properties(${name} PROPERTIES LINK_LIBRARY_OVERRIDE WHOLE_ARCHIVE,${layers})
  target_link_options(${name} PRIVATE -rdynamic)
endfunction()

# pqflow_shared_library(FOLDER)
#   Makes FOLDER/libpqflow.so from the layers, with a deferred module of its own beside it. That one names the
#   library, because Python keeps the symbols of what it loads out of the global scope.
function(pqflow_shared_library folder)
  list(TRANSFORM PQFLOW_LAYERS PREPEND pqflow_ OUTPUT_VARIABLE layers)
  list(GET layers -1 top)
  # Only programs take the server, whose HTTP library has more thread-local storage than Python could load.
  list(REMOVE_ITEM layers pqflow_server)
  list(JOIN layers "," layers)
  add_library(pqflow_shared SHARED $<TARGET_OBJECTS:pqflow_headers>)
  target_link_libraries(pqflow_shared PRIVATE ${top} INTERFACE $<COMPILE_ONLY:${top}>)
  target_link_options(pqflow_shared PRIVATE LINKER:-Bsymbolic-functions)
  set_target_properties(pqflow_shared PROPERTIES OUTPUT_NAME pqflow LINK_LIBRARY_OVERRIDE WHOLE_ARCHIVE,${layers})

  add_library(pqflow_shared_deferred MODULE)
  get_target_property(parts pqflow_deferred LINK_LIBRARIES)
  target_link_libraries(pqflow_shared_deferred PRIVATE pqflow_shared ${parts})
  set_target_properties(pqflow_shared_deferred PROPERTIES OUTPUT_NAME pqflow_deferred)

  set_target_properties(pqflow_shared pqflow_shared_deferred PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${folder})
  set_property(TARGET pqflow_shared pqflow_shared_deferred PROPERTY BUILD_RPATH ${folder} ${CMAKE_BUILD_RPATH})
endfunction()
