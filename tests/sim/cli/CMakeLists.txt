# It sees waft.h alone, as another project's program would.
add_executable(test_sim_cli_embedder embedder.c)
set_property(TARGET test_sim_cli_embedder PROPERTY INCLUDE_DIRECTORIES "")
target_compile_options(test_sim_cli_embedder PRIVATE -pedantic-errors)
target_link_libraries(test_sim_cli_embedder PRIVATE libwaft)

foreach(name commands format gpu new output pipes replay restart steering strangers sweep
             sweep_jobs)
  waft_pytest(sim/cli/${name} test_${name}.py)
  waft_test_environment(sim/cli/${name} WAFT_EMBEDDER=$<TARGET_FILE:test_sim_cli_embedder>)
endforeach()
waft_needs_gpu(sim/cli/gpu)
set_property(TEST sim/cli/restart sim/cli/sweep_jobs PROPERTY LABELS slow)
