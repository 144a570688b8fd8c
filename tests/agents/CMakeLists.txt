foreach(name model/ids
             motion/claim motion/drift motion/stiffness motion/motion motion/random_walk
             interact/density interact/deposit interact/neighbours
             lifecycle/csv_agents lifecycle/placement network/network section/kind_section
             section/id_holders section/labels section/send_keys
             step/agent_step step/births step/carries step/catch step/fates step/field_exchange
             step/messages step/spatial_sort step/take)
  waft_model_test(${name})
endforeach()

# The network test writes the HDF5 files that it reads.
target_link_libraries(test_agents_network_network PRIVATE waft_hdf5)
get_property(tools GLOBAL PROPERTY NEON_TOOLS)
waft_test_environment(agents/network/network ${tools})
