# The C library as a system sees it: a soname, pkg-config's file and a CMake package. No installed
# file names the prefix, so the tree can be moved.

# Before 1.0 each minor version may change the ABI.
set_target_properties(opsift PROPERTIES VERSION ${PROJECT_VERSION}
                      SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

if(NOT OPSIFT_INSTALL)
  return()
endif()

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

install(TARGETS opsift opsift_static EXPORT opsift INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES include/opsift.h TYPE INCLUDE)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/opsift)
write_basic_package_version_file(opsift-config-version.cmake COMPATIBILITY SameMinorVersion)
install(EXPORT opsift NAMESPACE opsift:: FILE opsift-targets.cmake DESTINATION ${package_dir})
install(FILES cmake/opsift-config.cmake ${PROJECT_BINARY_DIR}/opsift-config-version.cmake
        DESTINATION ${package_dir})

cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_INCLUDEDIR BASE_DIRECTORY ${CMAKE_INSTALL_FULL_LIBDIR}
           OUTPUT_VARIABLE headers_from_libdir)
configure_file(cmake/opsift.pc.in opsift.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/opsift.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
