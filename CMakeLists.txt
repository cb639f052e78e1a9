cmake_minimum_required(VERSION 3.21)

file(STRINGS include/opsift.h version_line REGEX "define OPSIFT_VERSION")
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${version_line}")
project(opsift VERSION ${version} LANGUAGES C
        DESCRIPTION "Tensor operators that select, order and move data")

option(OPSIFT_INSTALL "Install the C library" ${PROJECT_IS_TOP_LEVEL})
option(OPSIFT_TESTS "Build the C tests" OFF)
option(OPSIFT_EXAMPLES "Build the C examples and the C benchmark" OFF)
option(OPSIFT_PYTHON "Build the native parts of the Python package" OFF)
option(OPSIFT_WERROR "Treat warnings as errors" OFF)
option(OPSIFT_COVERAGE "Count the lines of the library that run, for gcov" OFF)
set(OPSIFT_SANITIZE "" CACHE STRING "Sanitizers for all targets, such as address,undefined")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
add_compile_options(-Wall -Wextra -Wshadow $<$<BOOL:${OPSIFT_WERROR}>:-Werror>)
# A parent project that sets no build type still gets optimised kernels.
add_compile_options($<$<CONFIG:>:-O3>)
if(OPSIFT_SANITIZE)
  add_compile_options(-O1 -g1 -fsanitize=${OPSIFT_SANITIZE} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${OPSIFT_SANITIZE})
endif()
add_link_options($<$<BOOL:${OPSIFT_COVERAGE}>:--coverage>)

find_package(Threads REQUIRED)
include(cmake/Kernels.cmake)
include(cmake/Cuda.cmake)

# Loops over a tensor's dimensions are too short to gain from vectors or from a call of memcpy().
set(opsift_flags_short_loops -fno-tree-vectorize
    $<$<C_COMPILER_ID:GNU>:-fno-tree-loop-distribute-patterns>)

file(GLOB common_sources CONFIGURE_DEPENDS src/*.c src/core/*.c src/ops/*/*.c src/cuda/*.c
     src/cpu/costs.c src/cpu/dispatch.c src/cpu/runtime/*.c src/cpu/simd/*.c src/cpu/tuning/*.c)
opsift_add_objects(opsift_common ${opsift_largest_operator_frame} ${common_sources})
target_compile_options(opsift_common PRIVATE ${opsift_flags_short_loops})
foreach(isa IN LISTS OPSIFT_ISAS)
  opsift_add_kernels(${isa})
  target_compile_definitions(opsift_common PRIVATE OPSIFT_HAS_${isa})
endforeach()

add_library(opsift SHARED ${opsift_objects})
add_library(opsift_static STATIC ${opsift_objects})
foreach(library opsift opsift_static)
  add_library(opsift::${library} ALIAS ${library})
  target_include_directories(${library} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  target_link_libraries(${library} PRIVATE Threads::Threads m ${CMAKE_DL_LIBS})
  set_target_properties(${library} PROPERTIES OUTPUT_NAME opsift)
endforeach()
# The pool's threads outlive any dlclose().
target_link_options(opsift PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:-z,nodelete>)

# A wheel cannot hold links, so there the library is one file whose name is its soname.
if(OPSIFT_PYTHON)
  install(TARGETS opsift LIBRARY DESTINATION opsift/_native COMPONENT python)
  install(DIRECTORY include bindings/torch DESTINATION opsift/_native COMPONENT python)
  add_subdirectory(bindings/python)
else()
  include(cmake/Install.cmake)
endif()

if(OPSIFT_EXAMPLES)
  file(GLOB programs CONFIGURE_DEPENDS bench/*.c examples/*.c)
  foreach(source IN LISTS programs)
    cmake_path(GET source STEM name)
    add_executable(opsift_${name} ${source})
    target_link_libraries(opsift_${name} PRIVATE opsift Threads::Threads m ${CMAKE_DL_LIBS})
  endforeach()
endif()

if(OPSIFT_TESTS)
  enable_testing()
  add_subdirectory(tests/c)
  if(CMAKE_SYSTEM_NAME STREQUAL Linux AND NOT OPSIFT_SANITIZE MATCHES thread)
    add_subdirectory(tests/cuda)
  endif()
endif()
