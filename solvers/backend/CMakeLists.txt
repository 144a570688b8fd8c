find_package(OpenMP REQUIRED COMPONENTS C)

waft_layer(waft_backend
  blob.c cache.c cc.c cgroup.c cpu.c cuda.c cuda_driver.c cuda_graph.c cuda_send.c
  figures.c float_mode.c loader.c machine.c nvml.c nvrtc.c nvrtc_open.c simd.c subprocess.c
  temp_folder.c)
target_link_libraries(waft_backend PUBLIC waft_io PRIVATE OpenMP::OpenMP_C ${CMAKE_DL_LIBS} m)
