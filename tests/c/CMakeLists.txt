# No suite is named here: each says in its own definition how it is run. See support/suite.h.

# Everything but main(), which the fuzzer and the CUDA tests replace. From a static library the
# linker would take no suite, since nothing refers to one by name.
file(GLOB_RECURSE case_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.c)
list(REMOVE_ITEM case_sources main.c fuzz.c)
add_library(opsift_test_cases OBJECT ${case_sources})
target_include_directories(opsift_test_cases PUBLIC .)
target_link_libraries(opsift_test_cases PUBLIC opsift_static Threads::Threads m)
set_source_files_properties(library/test_pool.c order/quicksort_adversary.c
                            order/test_unique_tables.c find/test_search.c
                            PROPERTIES INCLUDE_DIRECTORIES ${PROJECT_SOURCE_DIR}/src)
target_link_options(opsift_test_cases INTERFACE LINKER:--wrap=malloc)
target_compile_definitions(opsift_test_cases PRIVATE FRAMES_ARE_SMALL=${opsift_frames_are_small})

# Has ctest, each time it starts, ask `program` for its suites. Each is run once for each variant:
# an instruction set, or "cuda".
function(opsift_discover_suites program variants)
  set(script ${CMAKE_CURRENT_BINARY_DIR}/${program}_suites.cmake)
  file(GENERATE OUTPUT ${script} CONTENT "
set(program [[$<TARGET_FILE:${program}>]])
set(emulator [[${CMAKE_CROSSCOMPILING_EMULATOR}]])
set(variants ${variants})
include([[${CMAKE_CURRENT_FUNCTION_LIST_DIR}/discover_suites.cmake]])
")
  set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES ${script})
endfunction()

add_executable(opsift_tests main.c)
target_link_libraries(opsift_tests PRIVATE opsift_test_cases)
opsift_discover_suites(opsift_tests "${OPSIFT_ISAS}")

if(OPSIFT_SANITIZE MATCHES "fuzzer-no-link")
  add_executable(opsift_fuzz fuzz.c)
  target_link_libraries(opsift_fuzz PRIVATE opsift_test_cases)
  target_link_options(opsift_fuzz PRIVATE -fsanitize=fuzzer)
  # Only the library's branches guide the search.
  target_compile_options(opsift_test_cases PRIVATE -fno-sanitize=fuzzer-no-link)
endif()
