# Compiles the CUDA kernels into the library if nvcc is found. The host side is always built: it
# needs neither a toolkit nor a driver.

if(OPSIFT_SANITIZE)
  set(cuda_by_default OFF)
else()
  set(cuda_by_default ON)
endif()
option(OPSIFT_CUDA "Build the CUDA kernels if nvcc is found" ${cuda_by_default})
set(OPSIFT_CUDA_ARCHITECTURES 80 90 CACHE STRING
    "GPUs to compile for, rising from 80; others compile the embedded PTX")

if(NOT OPSIFT_CUDA)
  set(cuda_absence "OPSIFT_CUDA is off")
else()
  find_program(OPSIFT_NVCC nvcc HINTS ENV CUDA_HOME ENV CUDA_PATH /usr/local/cuda PATH_SUFFIXES bin)
  if(OPSIFT_NVCC)
    execute_process(COMMAND ${OPSIFT_NVCC} --version OUTPUT_VARIABLE nvcc_banner)
    string(REGEX MATCH "release ([0-9.]+)" nvcc_banner "${nvcc_banner}")
    execute_process(COMMAND ${OPSIFT_NVCC} -E -x cu /dev/null RESULT_VARIABLE nvcc_fails
                    OUTPUT_QUIET ERROR_QUIET)
  endif()
  if(NOT OPSIFT_NVCC)
    set(cuda_absence "nvcc was not found")
  elseif(NOT CMAKE_MATCH_1 VERSION_GREATER_EQUAL 12.1) # for arguments above 4 KiB
    set(cuda_absence "nvcc is older than 12.1")
  elseif(nvcc_fails)
    set(cuda_absence "nvcc does not work with this machine's C++ compiler")
  elseif(NOT CMAKE_SYSTEM_NAME STREQUAL Linux OR CMAKE_CROSSCOMPILING)
    set(cuda_absence "they need a native build on Linux")
  endif()
endif()

if(cuda_absence)
  message(STATUS "No CUDA kernels: ${cuda_absence}")
  set_source_files_properties(src/cuda/images.c PROPERTIES
                              COMPILE_DEFINITIONS "CUDA_ABSENCE=\"${cuda_absence}\"")
  return()
endif()

# As on the CPU, nothing is fused unless the source says so.
set(nvcc_flags -fatbin -std=c++17 --fmad=false -Xfatbin=-compress-all -Xptxas=--warn-on-spills)
if(OPSIFT_WERROR)
  list(APPEND nvcc_flags -Werror=all-warnings)
endif()
foreach(architecture IN LISTS OPSIFT_CUDA_ARCHITECTURES)
  list(APPEND machine_codes sm_${architecture})
endforeach()
list(JOIN machine_codes "," machine_codes)
list(GET OPSIFT_CUDA_ARCHITECTURES 0 oldest)
list(APPEND nvcc_flags -arch=compute_${oldest} -code=${machine_codes},compute_${oldest})

file(GLOB kernel_headers CONFIGURE_DEPENDS src/cuda/kernels/*.h src/cuda/*.h)
list(APPEND kernel_headers include/opsift.h src/core/base.h src/core/convert.h src/core/dtype.h
     src/core/rank.h)
foreach(module move order_64 order_128)
  set(image ${PROJECT_BINARY_DIR}/${module}.fatbin)
  add_custom_command(
    OUTPUT ${image} DEPENDS src/cuda/kernels/${module}.cu ${kernel_headers}
    COMMAND ${OPSIFT_NVCC} ${nvcc_flags} -Iinclude -Isrc src/cuda/kernels/${module}.cu -o ${image}
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} VERBATIM)
  list(APPEND images ${image})
endforeach()
set_source_files_properties(src/cuda/images.c PROPERTIES OBJECT_DEPENDS "${images}"
                            COMPILE_DEFINITIONS "IMAGE_FOLDER=\"${PROJECT_BINARY_DIR}\"")
