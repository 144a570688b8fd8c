find_library(CMOCKA_LIBRARY cmocka REQUIRED)
set(WAFT_TEST_CACHE ${PROJECT_BINARY_DIR}/Testing/kernels CACHE PATH
    "Where the tests keep compiled kernels, which builds can share")
set(WAFT_TEST_TIMEOUT 600 CACHE STRING "Seconds that a test may take; twice that if labelled slow")

# GNU ld takes a third of a second for each of these programs, five times as long as lld or gold.
include(CheckLinkerFlag)
foreach(linker lld gold)
  check_linker_flag(C -fuse-ld=${linker} HAS_LINKER_${linker})
  if(HAS_LINKER_${linker})
    add_link_options(-fuse-ld=${linker})
    break()
  endif()
endforeach()

# A slow test gets twice the time, and does not repeat its scenarios on several ranks.
function(waft_apply_labels name)
  get_property(labels TEST ${name} PROPERTY LABELS)
  set(seconds ${WAFT_TEST_TIMEOUT})
  if(slow IN_LIST labels)
    math(EXPR seconds "2 * ${seconds}")
    waft_test_environment(${name} WAFT_TEST_RANKS=1)
  endif()
  set_property(TEST ${name} PROPERTY TIMEOUT ${seconds})
endfunction()

# waft_add_test(NAME COMMAND...). A test that exits with 77 is shown as skipped. Tests run in
# parallel, so OpenMP threads must not spin while they wait. The user's waft.ini is not read.
function(waft_add_test name)
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 ENVIRONMENT
                       "WAFT_CACHE=${WAFT_TEST_CACHE};OMP_WAIT_POLICY=passive;XDG_CONFIG_HOME=${PROJECT_BINARY_DIR}")
  # Deferred to the end of the folder, when the test has its labels.
  cmake_language(EVAL CODE "cmake_language(DEFER CALL waft_apply_labels [[${name}]])")
endfunction()

# waft_missing_tool(NAME TOOL) stands in for tests that cannot be built without TOOL. It is skipped,
# or fails if the environment has WAFT_REQUIRE_TOOLS.
function(waft_missing_tool name tool)
  waft_add_test(${name} ${PROJECT_SOURCE_DIR}/tests/support/missing-tool ${tool})
endfunction()

function(waft_test_environment name)
  set_property(TEST ${name} APPEND PROPERTY ENVIRONMENT ${ARGN})
endfunction()

# waft_pytest(NAME PATH ARGUMENT...) runs pytest on a relative path, with this build's waft.
function(waft_pytest name path)
  waft_add_test(${name} ${PROJECT_SOURCE_DIR}/tests/support/run-pytest
                ${CMAKE_CURRENT_SOURCE_DIR}/${path} ${ARGN})
  waft_test_environment(${name} WAFT=$<TARGET_FILE:waft>)
endfunction()

# Marks a test for `ctest -L gpu`. The driver maps memory where ASan would keep a gap.
function(waft_needs_gpu name)
  set_property(TEST ${name} PROPERTY LABELS gpu)
  waft_test_environment(${name} ASAN_OPTIONS=protect_shadow_gap=0)
endfunction()

# waft_test_program([SUBFOLDER/]NAME LIBRARY...) builds test_NAME.c, and sets `folder` and `target`.
macro(waft_test_program name)
  file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR}/tests ${CMAKE_CURRENT_SOURCE_DIR})
  string(REPLACE "/" "_" target "test_${folder}_${name}")
  string(REGEX REPLACE "[^/]+$" "test_\\0.c" source ${name})
  add_executable(${target} ${source})
  target_link_libraries(${target} PRIVATE ${ARGN} ${CMOCKA_LIBRARY} m)
  # A program that links waft statically looks for the module in its own folder.
  file(CREATE_LINK ${PROJECT_BINARY_DIR}/libwaft-geo.so ${CMAKE_CURRENT_BINARY_DIR}/libwaft-geo.so
       SYMBOLIC)
  # The code under test is in the library, so optimising the test itself only slows the build.
  if(${ARGC} GREATER 1)
    target_compile_options(${target} PRIVATE -Og)
  endif()
endmacro()

# waft_test(NAME LIBRARY...) builds test_NAME.c of the current folder into the test FOLDER/NAME.
function(waft_test name)
  waft_test_program(${name} ${ARGN})
  waft_add_test(${folder}/${name} ${target})
endfunction()

# waft_add_model_test(NAME COMMAND...) adds NAME, and NAME:gpu, which runs the same cases on CUDA.
function(waft_add_model_test name)
  waft_add_test(${name} ${ARGN})
  waft_add_test(${name}:gpu ${ARGN} --gpu)
  waft_needs_gpu(${name}:gpu)
endfunction()

# As waft_test, for a program that runs scenarios through support/model.h.
function(waft_model_test name)
  waft_test_program(${name} test_model)
  waft_add_model_test(${folder}/${name} ${target})
endfunction()

waft_pytest(layers layers)

add_subdirectory(support)
add_subdirectory(fuzz)
add_subdirectory(io)
add_subdirectory(solvers)
add_subdirectory(agents)
add_subdirectory(sim)
add_subdirectory(sim/scene)
add_subdirectory(viz)
add_subdirectory(app/cli)
add_subdirectory(app/python)
add_subdirectory(bench)
add_subdirectory(docs)
add_subdirectory(install)
add_subdirectory(scenarios)
add_subdirectory(verification)
