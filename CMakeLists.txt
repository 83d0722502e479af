cmake_minimum_required(VERSION 3.20)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS include/gambol.h)
file(STRINGS include/gambol.h version REGEX "define GAMBOL_VERSION")
string(REGEX MATCH "[0-9.]+" version "${version}")
project(gambol VERSION ${version} LANGUAGES C)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
option(GAMBOL_TESTS "Build the tests, which need cmocka" OFF)
option(GAMBOL_WERROR "Treat warnings as errors" OFF)
option(GAMBOL_SANITIZE "Build with the address and undefined-behaviour sanitizers" OFF)
option(GAMBOL_WHEEL "Build the program for the Python package, as setup.py does" OFF)

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

find_package(MPI REQUIRED COMPONENTS C)
find_package(OpenMP REQUIRED COMPONENTS C)
find_package(Threads REQUIRED)
find_package(Iconv REQUIRED)
find_package(ZLIB REQUIRED)
find_package(LAPACK REQUIRED)
# SuiteSparse 5 has no CMake package.
find_path(CHOLMOD_INCLUDE_DIR cholmod.h PATH_SUFFIXES suitesparse REQUIRED)
find_library(CHOLMOD_LIBRARY cholmod REQUIRED)
# Nor has libcsv.
find_path(CSV_INCLUDE_DIR csv.h REQUIRED)
find_library(CSV_LIBRARY csv REQUIRED)
find_package(SUNDIALS REQUIRED)
if(SUNDIALS_VERSION VERSION_LESS 6.4)
  message(FATAL_ERROR "gambol needs SUNDIALS 6.4 or later, not ${SUNDIALS_VERSION}")
endif()
# Through pkg-config, since builds of NetCDF by autotools have no CMake package.
find_package(PkgConfig REQUIRED)
pkg_check_modules(netcdf REQUIRED IMPORTED_TARGET netcdf)
pkg_check_modules(fyaml REQUIRED IMPORTED_TARGET libfyaml)
pkg_check_modules(jansson REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(qhull REQUIRED IMPORTED_TARGET qhull_r)

add_compile_definitions(_GNU_SOURCE)
# No contraction and no fast maths: results must not depend on which instructions a CPU has.
add_compile_options(-fno-fast-math -ffp-contract=off -fno-math-errno
  -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wstrict-prototypes -Wno-psabi)
# A thread that runs out of memory unwinds its stack, which frees its SCOPED arenas only with this.
add_compile_options(-fexceptions)
if(GAMBOL_WERROR)
  add_compile_options(-Werror)
endif()
if(GAMBOL_SANITIZE)
  add_compile_options(-fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all -g1)
  add_link_options(-fsanitize=address,undefined)
endif()

include(GNUInstallDirs)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON) # libraries from modules or conda stay found
add_subdirectory(src)
if(GAMBOL_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

set(data ${CMAKE_INSTALL_DATADIR}/gambol)
install(TARGETS gambol)
install(DIRECTORY analysis/gambol DESTINATION ${data}/python PATTERN __pycache__ EXCLUDE
  PATTERN gambol.h EXCLUDE)
install(FILES include/gambol.h DESTINATION ${data}/python/gambol) # In place of the link to it.
install(DIRECTORY jobs DESTINATION ${data} USE_SOURCE_PERMISSIONS
  REGEX "/(\\.[^/]*|__pycache__|(setup|quickstart)\\.sh|[^/]*\\.(nc|parts))$" EXCLUDE)
install(FILES slurm/site.sh DESTINATION ${data})
install(FILES docs/gambol.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES README.md CHANGELOG.md TYPE DOC)
install(DIRECTORY docs TYPE DOC PATTERN gambol.1 EXCLUDE)

# For plug-ins, which need the header alone. Both kinds of package still work if the tree is moved.
include(CMakePackageConfigHelpers)
add_library(plugin INTERFACE)
target_include_directories(plugin INTERFACE $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
install(FILES include/gambol.h TYPE INCLUDE)
install(TARGETS plugin EXPORT gambol-config)
install(EXPORT gambol-config NAMESPACE gambol:: DESTINATION ${CMAKE_INSTALL_DATADIR}/cmake/gambol)
write_basic_package_version_file(gambol-config-version.cmake
  COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
install(FILES ${PROJECT_BINARY_DIR}/gambol-config-version.cmake
  DESTINATION ${CMAKE_INSTALL_DATADIR}/cmake/gambol)
file(RELATIVE_PATH headers ${CMAKE_INSTALL_FULL_DATADIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
file(CONFIGURE OUTPUT gambol.pc @ONLY CONTENT [[
includedir=${pcfiledir}/@headers@

Name: gambol
Description: The header for plug-ins of gambol
Version: @version@
Cflags: -I${includedir}
]])
install(FILES ${PROJECT_BINARY_DIR}/gambol.pc DESTINATION ${CMAKE_INSTALL_DATADIR}/pkgconfig)

# In the Debian package alone, this file lets the system's Python import the package.
file(CONFIGURE OUTPUT gambol.pth CONTENT "../../../${data}/python\n")
install(FILES ${PROJECT_BINARY_DIR}/gambol.pth DESTINATION lib/python3/dist-packages
  COMPONENT debian EXCLUDE_FROM_ALL)
set(CPACK_INSTALL_CMAKE_PROJECTS
  "${PROJECT_BINARY_DIR};gambol;Unspecified;/;${PROJECT_BINARY_DIR};gambol;debian;/")
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The gambol maintainers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Parallel parameter sweeps of stiff contact dynamics")
set(CPACK_PACKAGE_DESCRIPTION "Runs a study, described in YAML, into one labelled NetCDF file.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "openmpi-bin, libopenblas0-openmp,\
 python3-xarray, python3-netcdf4, python3-matplotlib, python3-tqdm")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "ffmpeg, gcc, g++, gfortran")
include(CPack)
