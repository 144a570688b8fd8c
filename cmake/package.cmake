# package.cmake: the target `package`, which makes a .deb of what install.cmake installs.
set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The waft developers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "simulator of fields and agents, on a GPU or a CPU")
set(CPACK_PACKAGE_DESCRIPTION
    "waft simulates fields that react, diffuse and move with the wind, and the
agents that sense and change them. It compiles one .ini file into kernels, and
writes netCDF, HDF5 or Zarr.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# Run-time needs that dpkg-shlibdeps cannot find: a compiler for CPU kernels, a font, SDL2 and cairo.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "gcc, libc6-dev, fonts-dejavu-core")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libsdl2-2.0-0, libcairo2")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "bash-completion, ffmpeg, python3-xarray, python3-netcdf4")
include(CPack)
