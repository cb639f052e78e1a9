# Compiles the CPU kernels once per instruction set, and the ordering ones per key width as well.

# src/cpu/dispatch.c checks for these features before it chooses a set.
set(opsift_flags_avx2 -mavx2 -mfma -mbmi -mbmi2 -mpopcnt -mprfchw)
set(opsift_flags_avx512 ${opsift_flags_avx2} -mavx512f -mavx512bw -mavx512dq -mavx512vl
    -mavx512vbmi -mavx512vbmi2 -mprefer-vector-width=512)

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64|amd64")
  set(opsift_native_isas avx2 avx512)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  set(opsift_native_isas neon)
endif()
set(OPSIFT_ISAS portable ${opsift_native_isas} CACHE STRING
    "Instruction sets to build kernels for; portable is required")

# A call must fit a small thread's stack. Without optimisation, or with a sanitizer, it need not.
if(OPSIFT_SANITIZE OR OPSIFT_COVERAGE)
  set(opsift_frames_are_small 0)
else()
  set(opsift_frames_are_small "$<NOT:$<CONFIG:Debug>>")
endif()

# The tests measure whole calls, but only on this processor. These limits hold on every one.
# An operator's frame has `struct call` in it.
set(opsift_largest_operator_frame 22528)
set(opsift_largest_kernel_frame 11264)

function(opsift_add_objects name largest_frame)
  add_library(${name} OBJECT ${ARGN})
  target_include_directories(${name} PRIVATE include src)
  target_compile_definitions(${name} PRIVATE _GNU_SOURCE)
  # Results must not depend on whether a target can fuse a multiplication and an addition.
  target_compile_options(${name} PRIVATE -ffp-contract=off -fno-math-errno -fno-trapping-math)
  target_compile_options(${name} PRIVATE "$<$<BOOL:${OPSIFT_COVERAGE}>:-O0;--coverage>")
  target_compile_options(${name} PRIVATE
                         "$<${opsift_frames_are_small}:-Wframe-larger-than=${largest_frame}>")
  set(opsift_objects ${opsift_objects} $<TARGET_OBJECTS:${name}> PARENT_SCOPE)
endfunction()

macro(opsift_add_isa_objects name isa)
  opsift_add_objects(${name} ${opsift_largest_kernel_frame} ${ARGN})
  target_compile_definitions(${name} PRIVATE ISA=${isa} ISA_${isa})
  # Packing a struct's fields into vectors makes the load wait for the stores that wrote them.
  target_compile_options(${name} PRIVATE ${opsift_flags_${isa}} -fno-tree-slp-vectorize)
endmacro()

file(GLOB opsift_movement_sources CONFIGURE_DEPENDS
     src/cpu/table.c src/cpu/copy/*.c src/cpu/index/*.c src/cpu/mask/*.c
     src/cpu/reduce/*.c)
# This file has loops for 60 pairs of operation and dtype. Copies of each loop, for conditions that
# the processor predicts anyway, would multiply its size.
if(CMAKE_C_COMPILER_ID STREQUAL GNU)
  set_source_files_properties(src/cpu/index/combine.c PROPERTIES COMPILE_OPTIONS
                              "-fno-unswitch-loops;-fno-split-loops;-fno-version-loops-for-strides")
elseif(OPSIFT_SANITIZE MATCHES "fuzzer")
  # With these two, Clang takes minutes over its many loops. It still checks their addresses.
  set_source_files_properties(src/cpu/index/combine.c PROPERTIES COMPILE_OPTIONS
                              "-fno-sanitize=undefined,fuzzer-no-link")
endif()
file(GLOB_RECURSE opsift_order_sources CONFIGURE_DEPENDS src/cpu/order/*.c)
# Narrower keys are sorted within words of 32 or 64 bits, so only those need a quicksort.
set(opsift_narrow_order_sources ${opsift_order_sources})
list(FILTER opsift_narrow_order_sources EXCLUDE REGEX "/order/quicksort/[^/]*$")

macro(opsift_add_kernels isa)
  opsift_add_isa_objects(opsift_${isa} ${isa} ${opsift_movement_sources})
  foreach(bits 8 16 32 64)
    if(${bits} LESS 32)
      opsift_add_isa_objects(opsift_${isa}_${bits} ${isa} ${opsift_narrow_order_sources})
    else()
      opsift_add_isa_objects(opsift_${isa}_${bits} ${isa} ${opsift_order_sources})
    endif()
    target_compile_definitions(opsift_${isa}_${bits} PRIVATE KEY_BITS=${bits})
  endforeach()
endmacro()
