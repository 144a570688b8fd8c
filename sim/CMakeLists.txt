waft_layer(waft_sim scene model simulation output checkpoint steer run live)
target_compile_definitions(waft_sim PUBLIC WAFT_VERSION="${PROJECT_VERSION}")
target_link_libraries(waft_sim PUBLIC waft_agents)

# An object library: from an archive, the linker would drop the functions that only libwaft's users
# call.
add_library(waft_api OBJECT)
waft_add_sources(waft_api api sweep converge)
target_link_libraries(waft_api PUBLIC waft_sim)
