waft_layer(waft_sim
  bench.c checkpoint.c clock.c device.c fingerprint.c layout.c model.c options.c output.c outset.c
  recorder.c report.c run.c sameness.c scenario.c selection.c sight.c simulation.c telemetry.c
  vanes.c writer.c
  live/history.c live/observer.c live/reducer.c
  ranks/allot.c ranks/gather.c ranks/reach.c ranks/touches.c
  steer/agenda.c steer/attend.c steer/cells.c steer/command.c steer/contest.c steer/echoes.c
  steer/herd.c steer/listener.c steer/ring.c steer/script.c steer/steward.c steer/tune.c
  sweep/draft.c sweep/folder.c sweep/ledger.c sweep/members.c sweep/overseer.c
  sweep/station.c sweep/study.c sweep/summary.c sweep/variation.c sweep/variation_table.c)
target_compile_definitions(waft_sim PUBLIC WAFT_VERSION="${PROJECT_VERSION}")
target_link_libraries(waft_sim PUBLIC waft_agents waft_look)

# All that uses a handle.
add_library(libwaft SHARED
  api/arrays.c api/contents.c api/control.c api/draw.c api/handle.c api/job.c api/loans.c
  api/results.c api/rows.c api/state.c api/waft.c api/watch.c api/weights.c
  sweep/crew.c sweep/member.c sweep/sweep.c)
waft_warn(libwaft)
target_link_libraries(libwaft PRIVATE waft_sim waft_view)
set_target_properties(libwaft PROPERTIES OUTPUT_NAME waft VERSION ${PROJECT_VERSION} SOVERSION 0
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
# Hidden visibility does not reach the static libraries of other projects, nor the linker's own names.
set(exports ${PROJECT_SOURCE_DIR}/cmake/exports.map)
target_link_options(libwaft PRIVATE "LINKER:--version-script=${exports}")
set_property(TARGET libwaft PROPERTY LINK_DEPENDS ${exports})

add_subdirectory(python)
add_subdirectory(ranks)
add_subdirectory(window)

# The program carries them, so `waft new` works wherever it is installed, and in a wheel.
waft_embed(shipped.c SHIPPED_FILE ${PROJECT_SOURCE_DIR}/scenarios ${shipped_files})

add_executable(waft cli/arguments.c cli/main.c cli/new.c cli/progress.c cli/render.c cli/results.c
               cli/signals.c cli/sweep.c cli/view.c ${CMAKE_CURRENT_BINARY_DIR}/shipped.c)
waft_warn(waft)
target_link_libraries(waft PRIVATE libwaft waft_io waft_view waft_window)
set_target_properties(waft PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
