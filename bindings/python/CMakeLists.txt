find_package(Python 3.10 COMPONENTS Interpreter Development.Module NumPy)
if(NOT Python_FOUND)
  message(FATAL_ERROR "OPSIFT_PYTHON needs a Python with its headers and NumPy. "
                      "Name one with -DPython_EXECUTABLE=/path/to/python.")
endif()

file(GLOB sources CONFIGURE_DEPENDS *.c functions/*.c)
Python_add_library(opsift_arrays MODULE WITH_SOABI ${sources})
target_include_directories(opsift_arrays PRIVATE .)
# The compiler would inline memset as a string instruction (rep stos), which is slow to start.
target_compile_options(opsift_arrays PRIVATE ${opsift_flags_short_loops} -fno-plt
                       -fno-builtin-memset)
target_link_libraries(opsift_arrays PRIVATE opsift Python::NumPy)
set_target_properties(opsift_arrays PROPERTIES OUTPUT_NAME _arrays INSTALL_RPATH "$ORIGIN/_native")

# A small call spends most of its time in calls between files, which link-time optimisation removes.
# It would tie the static library to one compiler, but the Python package does not install that.
include(CheckIPOSupported)
check_ipo_supported(RESULT can_inline_across_files)
set_target_properties(opsift_arrays opsift opsift_static opsift_common PROPERTIES
                      INTERPROCEDURAL_OPTIMIZATION_RELEASE ${can_inline_across_files})

install(TARGETS opsift_arrays LIBRARY DESTINATION opsift COMPONENT python)

# Loops around other libraries' functions, which only the benchmark loads.
add_library(opsift_bench_rows MODULE bench/rows.c)
install(TARGETS opsift_bench_rows LIBRARY DESTINATION opsift/_native COMPONENT python)
