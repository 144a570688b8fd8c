cmake_minimum_required(VERSION 3.20)
project(waft VERSION 0.1.0 LANGUAGES C)

option(WAFT_WERROR "Treat warnings in the source as errors" OFF)
option(WAFT_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(WAFT_SANITIZE_THREADS "Build with ThreadSanitizer" OFF)
option(WAFT_FUZZ "Build the fuzzers of tests/fuzz, with clang, ASan and UBSan" OFF)
include(CTest)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# On a cluster, netCDF and HDF5 lie where the loader does not look.
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

include_directories(${PROJECT_SOURCE_DIR})
add_compile_definitions(_GNU_SOURCE)
# A contracted multiply and add rounds once, and so gives other bits than a machine without one.
add_compile_options(-ffp-contract=off -fno-math-errno)
if(WAFT_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()
if(WAFT_SANITIZE OR WAFT_FUZZ)
  add_compile_options(-O1 -g1 -fsanitize=address,undefined,float-cast-overflow
                      -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
elseif(WAFT_SANITIZE_THREADS)
  # Its tests are short, so optimising costs more time than it saves.
  add_compile_options(-O0 -g -fsanitize=thread)
  add_link_options(-fsanitize=thread)
endif()

# One static library for each layer. The layers that it links are the ones it may include.
function(waft_layer name)
  add_library(${name} STATIC ${ARGN})
  waft_warn(${name})
endfunction()

function(waft_warn target)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow $<$<BOOL:${WAFT_WERROR}>:-Werror>)
endfunction()

# Adds the folder's ops.c to a layer, once for each precision (see solvers/expr/op.h).
function(waft_ops layer)
  foreach(bits 32 64)
    add_library(${layer}_ops${bits} OBJECT ops.c)
    waft_warn(${layer}_ops${bits})
    target_compile_definitions(${layer}_ops${bits} PRIVATE REAL_BITS=${bits})
    target_sources(${layer} PRIVATE $<TARGET_OBJECTS:${layer}_ops${bits}>)
  endforeach()
endfunction()

# waft_embed(OUT NAME ROOT FILE...) puts files, by their paths from ROOT, into the C file OUT.
function(waft_embed out name root)
  set(script ${PROJECT_SOURCE_DIR}/cmake/embed.cmake)
  list(JOIN ARGN "," files)
  list(TRANSFORM ARGN PREPEND ${root}/ OUTPUT_VARIABLE paths)
  add_custom_command(
    OUTPUT ${out}
    COMMAND ${CMAKE_COMMAND} -DNAME=${name} -DROOT=${root} -DFILES=${files} -DOUT=${out} -P ${script}
    DEPENDS ${paths} ${script}
    VERBATIM)
endfunction()

find_package(PkgConfig REQUIRED)
include(cmake/hdf5.cmake)
include(cmake/scenarios.cmake)
add_subdirectory(io)
add_subdirectory(solvers)
add_subdirectory(agents)
add_subdirectory(view)
add_subdirectory(sim)
if(SKBUILD)
  include(cmake/wheel.cmake)
else()
  include(cmake/install.cmake)
  include(cmake/package.cmake)
endif()

if(BUILD_TESTING)
  add_subdirectory(tests)
endif()
