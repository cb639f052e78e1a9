# Suites that reach the kernels run once per instruction set, the others once.
set(kernel_suites copy format gather index join mask masked order order_adversaries order_limits
                  races select sequence sieve sort subscript unique)
set(other_suites concurrency interface overlap)

# Everything but main(), so that another driver can feed the same cases.
file(GLOB case_sources CONFIGURE_DEPENDS support/*.c test_*.c)
add_library(opsift_test_cases STATIC suites.c ${case_sources})
target_link_libraries(opsift_test_cases PUBLIC opsift_static Threads::Threads m)

add_executable(opsift_tests main.c)
target_link_libraries(opsift_tests PRIVATE opsift_test_cases)

foreach(suite IN LISTS kernel_suites)
  foreach(isa IN LISTS OPSIFT_ISAS)
    add_test(NAME ${suite}.${isa} COMMAND opsift_tests ${suite})
    set_tests_properties(${suite}.${isa} PROPERTIES ENVIRONMENT OPSIFT_ISA=${isa} SKIP_RETURN_CODE 77)
  endforeach()
endforeach()
foreach(suite IN LISTS other_suites)
  add_test(NAME ${suite} COMMAND opsift_tests ${suite})
endforeach()

# By default ThreadSanitizer kills a forked child that starts threads.
set_tests_properties(concurrency PROPERTIES ENVIRONMENT TSAN_OPTIONS=die_after_fork=0)
