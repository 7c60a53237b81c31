# The header alone: the package's own target would add TLS and compression, which loopback does not need.
find_path(PQFLOW_HTTPLIB httplib.h REQUIRED)
find_program(PQFLOW_NPM npm REQUIRED)

pqflow_layer(server)
target_include_directories(pqflow_server SYSTEM PRIVATE ${PQFLOW_HTTPLIB})

# The editor's page, which page.cc embeds.
set(web ${PROJECT_SOURCE_DIR}/web)
set(page ${CMAKE_CURRENT_BINARY_DIR}/page)
set(page_files ${page}/index.html ${page}/editor.js ${page}/editor.css ${page}/licenses.txt)
cmake_path(GET PQFLOW_NPM PARENT_PATH node_folder)
set(npm ${CMAKE_COMMAND} -E env --modify PATH=path_list_prepend:${node_folder} ${PQFLOW_NPM} --loglevel=error)
file(GLOB_RECURSE page_sources CONFIGURE_DEPENDS ${web}/src/*)

add_custom_command(
  OUTPUT ${web}/node_modules/.package-lock.json
  COMMAND ${npm} ci --include=dev --prefer-offline
  DEPENDS ${web}/package-lock.json
  WORKING_DIRECTORY ${web}
  COMMENT "Installing the page's packages"
  DEPENDS_EXPLICIT_ONLY
  VERBATIM)
add_custom_command(
  OUTPUT ${page_files}
  COMMAND ${npm} exec --no -- vite build --outDir ${page} --emptyOutDir --logLevel warn
  DEPENDS ${web}/node_modules/.package-lock.json ${web}/index.html ${web}/vite.config.ts ${page_sources}
  WORKING_DIRECTORY ${web}
  COMMENT "Building the page"
  DEPENDS_EXPLICIT_ONLY
  VERBATIM)
add_custom_target(pqflow_page DEPENDS ${page_files})
add_dependencies(pqflow_server pqflow_page)
set_source_files_properties(page.cc PROPERTIES COMPILE_OPTIONS --embed-dir=${page} OBJECT_DEPENDS "${page_files}")
