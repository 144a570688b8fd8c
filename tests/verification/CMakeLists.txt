# The cases of docs/verification.md. `ctest -LE slow` leaves them out.
foreach(name kinetics diffusion tensor advection multigrid benchmarks gallery)
  waft_model_test(${name})
  target_compile_definitions(test_verification_${name}
                             PRIVATE SCENARIOS="${PROJECT_SOURCE_DIR}/scenarios")
  set_property(TEST verification/${name} PROPERTY LABELS slow)
endforeach()

waft_pytest(verification/prairie_grass_scores test_prairie_grass_scores.py)
waft_pytest(verification/odour test_odour.py)
set_property(TEST verification/odour PROPERTY LABELS slow)
