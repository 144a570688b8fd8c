find_package(OpenMP REQUIRED COMPONENTS C)
waft_layer(waft_backend backend)
target_link_libraries(waft_backend PUBLIC waft_io PRIVATE OpenMP::OpenMP_C ${CMAKE_DL_LIBS} m)

# Kernels are compiled at run time, so the library carries the text of their headers.
file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} *.h
     ${PROJECT_SOURCE_DIR}/agents/*.h ${PROJECT_SOURCE_DIR}/sim/*.h)
list(FILTER headers INCLUDE REGEX "/(kernels|loops|math)/")
waft_embed(embedded_headers.c EMBEDDED_HEADER ${PROJECT_SOURCE_DIR} ${headers})

waft_layer(waft_compiler compiler)
target_sources(waft_compiler PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/embedded_headers.c)
target_link_libraries(waft_compiler PUBLIC waft_backend m)

waft_layer(waft_runtime runtime EXCEPT runtime/parallel/mpi.c)
target_link_libraries(waft_runtime PUBLIC waft_compiler)

waft_layer(waft_solvers grid convolution multigrid forcing field advection diffusion source ode reaction
           implicit step statistics)
target_link_libraries(waft_solvers PUBLIC waft_runtime)

# Only this module is linked to MPI, and only a job of several processes loads it.
find_package(MPI QUIET COMPONENTS C)
if(MPI_C_FOUND)
  add_library(waft-mpi MODULE runtime/parallel/mpi.c)
  waft_warn(waft-mpi)
  target_link_libraries(waft-mpi PRIVATE MPI::MPI_C)
  set_target_properties(waft-mpi PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  add_dependencies(waft_runtime waft-mpi)
else()
  message(STATUS "No MPI: this waft will run as one process only")
endif()
