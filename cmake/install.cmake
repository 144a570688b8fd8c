# install.cmake: the program, the library, the files by which other builds find it, and the manual.
# Each finds the others by a relative path, so the prefix can be chosen late, or moved.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

# An include folder with only waft.h, as after an install.
configure_file(sim/waft.h include/waft.h COPYONLY)
target_include_directories(libwaft INTERFACE $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>
                                             $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)

file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_property(TARGET waft APPEND PROPERTY INSTALL_RPATH "$ORIGIN/${bin_to_lib}")
set_property(TARGET libwaft PROPERTY EXPORT_NAME waft)

install(TARGETS waft)
install(TARGETS libwaft EXPORT waft)
foreach(module waft-mpi waft-geo)
  if(TARGET ${module})
    install(TARGETS ${module} DESTINATION ${CMAKE_INSTALL_LIBDIR})
  endif()
endforeach()
install(FILES sim/waft.h TYPE INCLUDE)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/waft)
install(EXPORT waft NAMESPACE waft:: FILE waft-config.cmake DESTINATION ${package_folder})
write_basic_package_version_file(waft-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/waft-config-version.cmake DESTINATION ${package_folder})

file(RELATIVE_PATH pc_to_include ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
     ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/waft.pc.in waft.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/waft.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

# Laid out as in the source, so that the manual's links work.
set(data ${CMAKE_INSTALL_DATADIR}/waft)
install(FILES README.md CHANGELOG.md LICENSE DESTINATION ${data})
install(DIRECTORY docs DESTINATION ${data} FILES_MATCHING PATTERN *.md PATTERN *.png)
install(DIRECTORY examples DESTINATION ${data} PATTERN __pycache__ EXCLUDE)
foreach(file IN LISTS shipped_files)
  cmake_path(GET file PARENT_PATH folder)
  install(FILES scenarios/${file} DESTINATION ${data}/scenarios/${folder})
endforeach()

install(FILES app/cli/completion.bash RENAME waft
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)

if(NOT CMAKE_CROSSCOMPILING) # it runs the program
  add_custom_command(
    OUTPUT waft.1
    COMMAND ${CMAKE_COMMAND} -DWAFT=$<TARGET_FILE:waft> -DVERSION=${PROJECT_VERSION}
            -DIN=${PROJECT_SOURCE_DIR}/docs/waft.1.in -DOUT=waft.1
            -P ${PROJECT_SOURCE_DIR}/cmake/man.cmake
    DEPENDS waft docs/waft.1.in cmake/man.cmake
    VERBATIM)
  add_custom_target(man_page ALL DEPENDS waft.1)
  install(FILES ${PROJECT_BINARY_DIR}/waft.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
endif()
