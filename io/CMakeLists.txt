pkg_check_modules(B2 REQUIRED IMPORTED_TARGET GLOBAL libb2)
pkg_check_modules(DEFLATE REQUIRED IMPORTED_TARGET GLOBAL libdeflate)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
find_package(ICU REQUIRED COMPONENTS uc i18n)
find_package(PNG REQUIRED)
find_package(Threads REQUIRED)
find_path(INIPARSER_INCLUDE_DIR iniparser.h PATH_SUFFIXES iniparser REQUIRED)
find_library(INIPARSER_LIBRARY iniparser REQUIRED)
# Debian adds a .pc file to UDUNITS, which other builds of it lack.
find_path(UDUNITS_INCLUDE_DIR udunits2.h PATH_SUFFIXES udunits2 REQUIRED)
find_library(UDUNITS_LIBRARY udunits2 REQUIRED)

file(GLOB geo_module CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} geo/module/*.c)
waft_layer(waft_io util text files units geo ini csv input output EXCEPT ${geo_module})
target_include_directories(waft_io SYSTEM PRIVATE ${INIPARSER_INCLUDE_DIR} ${UDUNITS_INCLUDE_DIR})
target_link_libraries(waft_io PUBLIC PkgConfig::B2 PkgConfig::DEFLATE ${CMAKE_DL_LIBS}
                      PRIVATE waft_hdf5 waft_netcdf ICU::i18n ICU::uc PkgConfig::JANSSON
                              ${UDUNITS_LIBRARY} ${INIPARSER_LIBRARY} PNG::PNG Threads::Threads m)

# Only this module is linked to PROJ and GDAL, and only a scenario that needs them loads it.
pkg_check_modules(GEO QUIET IMPORTED_TARGET proj>=8 gdal>=3)
find_library(AEC_LIBRARY aec)
if(GEO_FOUND AND AEC_LIBRARY)
  add_library(waft-geo MODULE ${geo_module} geo/shapes.c util/diag.c util/list.c)
  waft_warn(waft-geo)
  target_link_libraries(waft-geo PRIVATE PkgConfig::GEO ${AEC_LIBRARY} m)
  set_target_properties(waft-geo PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  add_dependencies(waft_io waft-geo)
else()
  message(STATUS "No PROJ, GDAL or libaec: this waft will read no projections, TIFF, GRIB or shapefiles")
endif()
