# The emulator prepends the shim's text to each kernel.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS cuda_shim.h)
file(READ cuda_shim.h shim HEX)
string(REGEX REPLACE ".." "0x\\0," shim "${shim}")
file(CONFIGURE OUTPUT cuda_shim_text.h CONTENT "static const char SHIM_TEXT[] = {${shim} 0};\n")

add_library(test_emulator STATIC emulator.c emulator_block.c)
waft_warn(test_emulator)
target_include_directories(test_emulator PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(test_emulator PUBLIC waft_backend)

add_library(test_model STATIC model.c multi_rank.c neon.c outcome.c platforms.c pooled.c
            random_expression.c random_scenario.c scenario.c table_log.c thread_ranks.c)
waft_warn(test_model)
target_link_libraries(test_model PUBLIC waft_sim test_emulator ${CMOCKA_LIBRARY})

# The AArch64 side of neon.h. If the tools are found, NEON_TOOLS lists their paths for neon.c.
find_program(NEON_CC aarch64-linux-gnu-gcc)
find_program(NEON_OBJDUMP aarch64-linux-gnu-objdump)
find_program(NEON_QEMU NAMES qemu-aarch64 qemu-aarch64-static)
find_path(NEON_ROOT lib/libc.so PATHS /usr/aarch64-linux-gnu NO_DEFAULT_PATH)
if(NEON_CC AND NEON_OBJDUMP AND NEON_QEMU AND NEON_ROOT)
  set(sources tests/support/neon_runner.c io/util/diag.c solvers/backend/system/float_mode.c
              solvers/backend/cpu/simd.c)
  list(TRANSFORM sources PREPEND ${PROJECT_SOURCE_DIR}/)
  set(runner ${CMAKE_CURRENT_BINARY_DIR}/neon_runner)
  add_custom_command(
    OUTPUT ${runner}
    COMMAND ${NEON_CC} -std=c11 -D_GNU_SOURCE -I${PROJECT_SOURCE_DIR} ${sources} -o ${runner} -ldl
    DEPENDS ${sources} neon_request.h ${PROJECT_SOURCE_DIR}/solvers/backend/cpu/simd.h
    VERBATIM)
  add_custom_target(test_neon_runner ALL DEPENDS ${runner})
  set_property(GLOBAL PROPERTY NEON_TOOLS NEON_CC=${NEON_CC} NEON_OBJDUMP=${NEON_OBJDUMP}
               NEON_QEMU=${NEON_QEMU} NEON_RUNNER=${runner} QEMU_LD_PREFIX=${NEON_ROOT})
endif()
