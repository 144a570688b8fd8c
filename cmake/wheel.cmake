# wheel.cmake: for pip, in place of install.cmake. The program and the library go inside the package.

# A wheel cannot hold symbolic links, so the library's file is named by its soname.
set_property(TARGET libwaft PROPERTY VERSION)
set_property(TARGET waft APPEND PROPERTY INSTALL_RPATH "$ORIGIN")
# Where NVIDIA's wheels put NVRTC 12 and 13.
set_property(TARGET libwaft APPEND PROPERTY INSTALL_RPATH
             "$ORIGIN/../nvidia/cuda_nvrtc/lib" "$ORIGIN/../nvidia/cu13/lib")

install(TARGETS waft libwaft RUNTIME DESTINATION waft LIBRARY DESTINATION waft NAMELINK_SKIP)
foreach(module waft-mpi waft-geo)
  if(TARGET ${module})
    install(TARGETS ${module} DESTINATION waft)
  endif()
endforeach()
install(PROGRAMS app/python/command.py DESTINATION ${SKBUILD_SCRIPTS_DIR} RENAME waft)
