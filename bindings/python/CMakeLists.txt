find_package(Python 3.10 COMPONENTS Interpreter Development.Module NumPy)
if(NOT Python_FOUND)
  message(FATAL_ERROR "OPSIFT_PYTHON needs a Python with its headers and NumPy. "
                      "Name one with -DPython_EXECUTABLE=/path/to/python.")
endif()

file(GLOB sources CONFIGURE_DEPENDS *.c functions/*.c)
Python_add_library(opsift_arrays MODULE WITH_SOABI ${sources})
target_include_directories(opsift_arrays PRIVATE .)
target_compile_options(opsift_arrays PRIVATE ${opsift_flags_short_loops} -fno-plt
                       -fno-builtin-memset) # inline, it is a string instruction that starts slowly
target_link_libraries(opsift_arrays PRIVATE opsift Python::NumPy)
set_target_properties(opsift_arrays PROPERTIES OUTPUT_NAME _arrays INSTALL_RPATH "$ORIGIN/_native")

# A small call is mostly calls between files. The static library, which is not installed here,
# would be tied to one compiler by this.
include(CheckIPOSupported)
check_ipo_supported(RESULT can_inline_across_files)
set_target_properties(opsift_arrays opsift opsift_static opsift_common PROPERTIES
                      INTERPROCEDURAL_OPTIMIZATION_RELEASE ${can_inline_across_files})

install(TARGETS opsift_arrays LIBRARY DESTINATION opsift COMPONENT python)
