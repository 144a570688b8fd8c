pkg_check_modules(B2 REQUIRED IMPORTED_TARGET GLOBAL libb2)
pkg_check_modules(DEFLATE REQUIRED IMPORTED_TARGET GLOBAL libdeflate)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
find_package(ICU REQUIRED COMPONENTS uc i18n)
find_package(PNG REQUIRED)
find_package(Threads REQUIRED)
find_path(INIPARSER_INCLUDE_DIR iniparser.h PATH_SUFFIXES iniparser REQUIRED)
find_library(INIPARSER_LIBRARY iniparser REQUIRED)

waft_layer(waft_io
  calendar.c dataset.c destination.c diag.c durable.c file_set.c files.c hash.c keys.c
  library_lock.c list.c lock.c numeral.c path.c ranks.c records.c series.c settings.c span.c
  stored.c suggest.c text.c weights.c word.c
  csv/csv.c csv/layout.c csv/scan.c csv/values.c
  gridded/archive.c gridded/archive_hdf5.c gridded/archive_netcdf3.c gridded/archive_png.c
  gridded/axis.c gridded/gridded.c gridded/packing.c gridded/regrid.c
  gridded/role.c gridded/source.c gridded/timeline.c gridded/variable.c gridded/window.c
  ini/format.c ini/ini.c ini/scan.c
  store/chunk.c store/disk.c store/format.c store/h5_attributes.c store/h5_define.c
  store/h5_driver.c store/h5_header.c store/h5_index.c store/h5_read.c store/h5_write.c
  store/packer.c store/schema.c store/staging.c store/zarr_read.c store/zarr_text.c store/zarr_write.c)
target_include_directories(waft_io SYSTEM PRIVATE ${INIPARSER_INCLUDE_DIR})
target_link_libraries(waft_io PUBLIC PkgConfig::B2 PkgConfig::DEFLATE
                      PRIVATE waft_hdf5 waft_netcdf ICU::i18n ICU::uc PkgConfig::JANSSON
                              ${INIPARSER_LIBRARY} PNG::PNG Threads::Threads m)
