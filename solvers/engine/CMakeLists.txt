# Kernels are compiled at run time, so the library carries the text of their headers.
file(GLOB headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
     ${PROJECT_SOURCE_DIR}/solvers/expr/kernels/*.h ${PROJECT_SOURCE_DIR}/solvers/kernels/*.h
     ${PROJECT_SOURCE_DIR}/agents/kernels/*.h)
waft_embed(embedded.c EMBEDDED_HEADER ${PROJECT_SOURCE_DIR} ${headers})

waft_layer(waft_engine
  ${CMAKE_CURRENT_BINARY_DIR}/embedded.c arena.c engine.c ferry.c generate.c journal.c lanes.c
  leap.c leap_tiling.c plan.c regroup.c run.c schedule.c seams.c shelf.c shortcuts.c split.c
  staging.c stopwatch.c storage.c survey.c tables.c tape.c task.c tiling.c traits.c)
target_link_libraries(waft_engine PUBLIC waft_backend waft_expr)
