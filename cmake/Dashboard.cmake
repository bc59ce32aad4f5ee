# Bundles web/ into one HTML file, and that into a library. Its packages are installed in the build folder.
set(web ${PROJECT_SOURCE_DIR}/web)
set(staging ${PROJECT_BINARY_DIR}/web)
set(page ${staging}/dashboard.html)
find_program(NPM npm)
find_program(NODE NAMES node nodejs)

if(INQUEST_DASHBOARD)
  if(NOT NPM OR NOT NODE)
    message(FATAL_ERROR "The dashboard needs Node.js and npm to build. Install them, or pass -DINQUEST_DASHBOARD=OFF.")
  endif()
  file(MAKE_DIRECTORY ${staging})
  add_custom_command(
    OUTPUT ${staging}/node_modules/.package-lock.json
    COMMAND ${CMAKE_COMMAND} -E copy ${web}/package.json ${web}/package-lock.json ${staging}
    COMMAND ${NPM} ci --omit=dev --ignore-scripts --no-audit --no-fund --prefer-offline --loglevel=error
    WORKING_DIRECTORY ${staging}
    DEPENDS ${web}/package-lock.json
    COMMENT "Installing the dashboard's packages")
  file(GLOB_RECURSE web_sources CONFIGURE_DEPENDS ${web}/src/*)
  add_custom_command(
    OUTPUT ${page}
    COMMAND ${CMAKE_COMMAND} -E env NODE_PATH=${staging}/node_modules ${NODE} ${web}/build.mjs ${page}
    DEPENDS ${staging}/node_modules/.package-lock.json ${web}/build.mjs ${web_sources}
    COMMENT "Bundling the dashboard")
else()
  set(page ${staging}/no_dashboard.html)
  file(CONFIGURE OUTPUT ${page} CONTENT
       "<!doctype html><title>inquest</title><p>This inquest was built without its dashboard.<!--inquest-data-->\n")
endif()

add_library(inquest_dashboard STATIC ${PROJECT_SOURCE_DIR}/tools/dashboard_page.cc)
target_include_directories(inquest_dashboard PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(inquest_dashboard PRIVATE INQUEST_DASHBOARD_PAGE="${page}")
target_link_libraries(inquest_dashboard PRIVATE inquest_base)
set_source_files_properties(${PROJECT_SOURCE_DIR}/tools/dashboard_page.cc PROPERTIES OBJECT_DEPENDS ${page})
