add_library(libwaft SHARED)
waft_add_sources(libwaft ../viz/api)
target_link_libraries(libwaft PRIVATE waft_api waft_draw)
set_target_properties(libwaft PROPERTIES OUTPUT_NAME waft VERSION ${PROJECT_VERSION} SOVERSION 0
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
# Hidden visibility covers neither other projects' static libraries nor the linker's own symbols.
set(exports ${PROJECT_SOURCE_DIR}/cmake/exports.map)
target_link_options(libwaft PRIVATE "LINKER:--version-script=${exports}")
set_property(TARGET libwaft PROPERTY LINK_DEPENDS ${exports})

# The program embeds the shipped scenarios, so `waft new` works wherever it is installed.
waft_embed(shipped.c SHIPPED_FILE ${PROJECT_SOURCE_DIR}/scenarios ${shipped_files})

add_executable(waft ${CMAKE_CURRENT_BINARY_DIR}/shipped.c)
waft_add_sources(waft cli)
target_link_libraries(waft PRIVATE libwaft waft_window waft_export)
set_target_properties(waft PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_subdirectory(python)
