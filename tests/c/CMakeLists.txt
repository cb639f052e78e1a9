# Suites that reach the kernels run once per instruction set, the others once.
set(kernel_suites copy format gather half index join mask masked order order_adversaries
                  order_limits races select sequence sieve sort stack subscript unique workloads)
set(other_suites concurrency heap interface overlap pool)

# Everything but main(), so that another driver can feed the same cases.
file(GLOB case_sources CONFIGURE_DEPENDS */*.c support/*/*.c)
add_library(opsift_test_cases STATIC suites.c ${case_sources})
target_include_directories(opsift_test_cases PUBLIC .)
target_link_libraries(opsift_test_cases PUBLIC opsift_static Threads::Threads m)
set_source_files_properties(library/test_pool.c PROPERTIES INCLUDE_DIRECTORIES ${PROJECT_SOURCE_DIR}/src)
target_link_options(opsift_test_cases INTERFACE LINKER:--wrap=malloc)
target_compile_definitions(opsift_test_cases PRIVATE FRAMES_ARE_SMALL=${opsift_frames_are_small})

add_executable(opsift_tests main.c)
target_link_libraries(opsift_tests PRIVATE opsift_test_cases)

function(add_suite_for_each_isa suite)
  foreach(isa IN LISTS OPSIFT_ISAS)
    add_test(NAME ${suite}.${isa} COMMAND opsift_tests ${suite} ${ARGN})
    set_tests_properties(${suite}.${isa} PROPERTIES ENVIRONMENT OPSIFT_ISA=${isa} SKIP_RETURN_CODE 77)
  endforeach()
endfunction()

foreach(suite IN LISTS kernel_suites)
  add_suite_for_each_isa(${suite})
endforeach()
foreach(suite IN LISTS other_suites)
  add_test(NAME ${suite} COMMAND opsift_tests ${suite})
endforeach()

# By default ThreadSanitizer kills a forked child that starts threads.
set_tests_properties(concurrency pool PROPERTIES ENVIRONMENT TSAN_OPTIONS=die_after_fork=0)
# And both sanitizers abort where malloc() would return NULL.
set_tests_properties(heap PROPERTIES ENVIRONMENT
  "ASAN_OPTIONS=allocator_may_return_null=1;TSAN_OPTIONS=allocator_may_return_null=1:die_after_fork=0")

# `ctest -C slow` adds these. `huge` needs 19 GiB of memory.
add_suite_for_each_isa(every_float CONFIGURATIONS slow)
foreach(suite endurance growth order_growth huge)
  add_test(NAME ${suite} COMMAND opsift_tests ${suite} CONFIGURATIONS slow)
  set_tests_properties(${suite} PROPERTIES RUN_SERIAL ON LABELS slow)
endforeach()
list(TRANSFORM OPSIFT_ISAS PREPEND every_float. OUTPUT_VARIABLE float_tests)
set_tests_properties(${float_tests} PROPERTIES LABELS slow)

if(OPSIFT_SANITIZE MATCHES "fuzzer-no-link")
  add_executable(opsift_fuzz fuzz.c)
  target_link_libraries(opsift_fuzz PRIVATE opsift_test_cases)
  target_link_options(opsift_fuzz PRIVATE -fsanitize=fuzzer)
  # Only the library's branches guide the search.
  target_compile_options(opsift_test_cases PRIVATE -fno-sanitize=fuzzer-no-link)
endif()
