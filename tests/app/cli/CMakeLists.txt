# The embedder sees only waft.h, as another project's program would.
add_executable(test_app_cli_embedder embedder.c)
set_property(TARGET test_app_cli_embedder PROPERTY INCLUDE_DIRECTORIES "")
target_compile_options(test_app_cli_embedder PRIVATE -pedantic-errors)
target_link_libraries(test_app_cli_embedder PRIVATE libwaft)

add_library(test_app_cli_late_errors MODULE late_errors.c)
set_target_properties(test_app_cli_late_errors PROPERTIES C_VISIBILITY_PRESET default
                      COMPILE_OPTIONS "" LINK_OPTIONS "") # other programs load it too: no sanitizer

foreach(name check commands conventions converge export feedback fingerprints format georeference gpu
             late_errors new output pipes protected_inputs replay reports restart settings steering
             sweep sweep_jobs tables untrusted_input wind)
  waft_pytest(app/cli/${name} test_${name}.py)
  waft_test_environment(app/cli/${name} WAFT_EMBEDDER=$<TARGET_FILE:test_app_cli_embedder>)
endforeach()
waft_test_environment(app/cli/late_errors
                      WAFT_LATE_ERRORS=$<TARGET_FILE:test_app_cli_late_errors>)
waft_needs_gpu(app/cli/gpu)
set_property(TEST app/cli/conventions app/cli/restart app/cli/sweep_jobs PROPERTY LABELS slow)
