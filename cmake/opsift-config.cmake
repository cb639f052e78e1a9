# Defines opsift::opsift, the shared library, and opsift::opsift_static.
include(CMakeFindDependencyMacro)
find_dependency(Threads)
include("${CMAKE_CURRENT_LIST_DIR}/opsift-targets.cmake")
