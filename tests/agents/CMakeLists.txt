foreach(name births catch claim density deposit kind motion near network placement sort step table
             take)
  waft_model_test(${name})
endforeach()

# It writes the files that it reads.
target_link_libraries(test_agents_network PRIVATE waft_hdf5)
get_property(tools GLOBAL PROPERTY NEON_TOOLS)
waft_test_environment(agents/network ${tools})
