# Python cannot load a library that is built with a sanitizer; sim/api/arrays tests its memory there.
if(NOT WAFT_SANITIZE AND NOT WAFT_SANITIZE_THREADS)
  waft_pytest(sim/python . -k "not test_tensors")
  # Not labelled gpu: gpu-check counts a skip as a failure, and PyTorch is not a need of waft's.
  waft_pytest(sim/python/tensors:gpu test_tensors.py -k cuda)
  waft_test_environment(sim/python PYTHONPATH=${PROJECT_BINARY_DIR}/python)
  waft_test_environment(sim/python/tensors:gpu PYTHONPATH=${PROJECT_BINARY_DIR}/python)
endif()

# Timed, so it is no test.
add_executable(bench_step_call ${PROJECT_SOURCE_DIR}/scenarios/bench/step_call.c)
waft_warn(bench_step_call)
target_link_libraries(bench_step_call PRIVATE libwaft)
set_target_properties(bench_step_call PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
