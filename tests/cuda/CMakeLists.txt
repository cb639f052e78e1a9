# The stand-in has the driver's soname, so the library's dlopen() finds it already loaded.
file(GLOB modules CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/cuda/kernels/*.cu)
set_source_files_properties(${modules} PROPERTIES LANGUAGE C)
set_source_files_properties(emulator/fibers.c PROPERTIES
                            COMPILE_OPTIONS "-O2;-fno-sanitize=all;-fcf-protection=none")
add_library(opsift_emulator SHARED emulator/driver.c emulator/fibers.c emulator/memory.c ${modules})
set_target_properties(opsift_emulator PROPERTIES OUTPUT_NAME cuda SOVERSION 1)
target_include_directories(opsift_emulator PUBLIC emulator ${PROJECT_SOURCE_DIR}/src
                           PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(opsift_emulator PRIVATE _GNU_SOURCE)
# GCC cannot see that a batch is loaded and stored under the same condition.
target_compile_options(opsift_emulator PRIVATE -ffp-contract=off -fno-strict-aliasing
                       $<$<C_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
target_link_libraries(opsift_emulator PRIVATE m ${CMAKE_DL_LIBS})

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(opsift_cuda_tests ${sources})
target_compile_definitions(opsift_cuda_tests PRIVATE SUITES_NEED_CUDA=true)
target_link_libraries(opsift_cuda_tests PRIVATE opsift_test_cases opsift_emulator)
opsift_discover_suites(opsift_cuda_tests cuda)
