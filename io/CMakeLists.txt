find_package(PkgConfig REQUIRED)
pkg_check_modules(NETCDF REQUIRED IMPORTED_TARGET GLOBAL netcdf)
# Where MPI is installed, plain "hdf5" may be the parallel build, which netCDF does not link.
pkg_search_module(HDF5 REQUIRED IMPORTED_TARGET GLOBAL hdf5-serial hdf5)
# pkg-config does not list the library of dimension scales, which lies beside HDF5's own.
find_library(HDF5_HL_LIBRARY NAMES hdf5_hl hdf5_serial_hl HINTS ${HDF5_LIBRARY_DIRS} REQUIRED)
pkg_check_modules(DEFLATE REQUIRED IMPORTED_TARGET GLOBAL libdeflate)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
find_package(PNG REQUIRED)
find_package(Threads REQUIRED)
find_path(INIPARSER_INCLUDE_DIR iniparser.h PATH_SUFFIXES iniparser REQUIRED)
find_library(INIPARSER_LIBRARY iniparser REQUIRED)

waft_layer(waft_io
  calendar.c dataset.c destination.c diag.c keys.c library_lock.c list.c lock.c numeral.c path.c
  ranks.c records.c series.c span.c stored.c suggest.c text.c weights.c word.c
  csv/csv.c csv/layout.c csv/scan.c csv/values.c
  gridded/archive.c gridded/archive_hdf5.c gridded/archive_netcdf3.c gridded/archive_png.c
  gridded/axis.c gridded/files.c gridded/gridded.c gridded/packing.c gridded/regrid.c
  gridded/role.c gridded/source.c gridded/timeline.c gridded/variable.c gridded/window.c
  ini/format.c ini/ini.c ini/scan.c ini/values.c
  store/chunk.c store/disk.c store/format.c store/h5_attributes.c store/h5_define.c
  store/h5_driver.c store/h5_read.c store/h5_write.c store/packer.c store/schema.c store/staging.c
  store/zarr_read.c store/zarr_text.c store/zarr_write.c)
target_include_directories(waft_io SYSTEM PRIVATE ${INIPARSER_INCLUDE_DIR})
target_link_libraries(waft_io PUBLIC PkgConfig::DEFLATE
                      PRIVATE ${HDF5_HL_LIBRARY} PkgConfig::JANSSON PkgConfig::NETCDF PkgConfig::HDF5
                              ${INIPARSER_LIBRARY} PNG::PNG Threads::Threads m)
