waft_layer(waft_expr
  algebra.c builtins.c define.c foreign.c formula.c graph.c language.c lower.c names.c parameter.c
  pool.c print.c program.c syntax.c token.c)
waft_ops(waft_expr)
target_link_libraries(waft_expr PUBLIC waft_io m)
