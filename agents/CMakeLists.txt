waft_layer(waft_agents
  bins.c births.c catch.c claim.c density.c deposit.c index.c kind.c litter.c motion.c near.c
  network.c network_call.c newcomer.c other.c placement.c relations.c roster.c settle.c sort.c
  split_table.c start.c step.c table.c take.c view.c)
waft_ops(waft_agents)
target_link_libraries(waft_agents PUBLIC waft_solvers)
