/* Assertions, and the notes on the current case that a failed one prints. */
#ifndef TESTS_CHECK_H
#define TESTS_CHECK_H

#include <stddef.h>

#define COUNT_OF(items) ((int64_t)(sizeof(items) / sizeof((items)[0])))

#define CHECK(condition) CHECK_THAT(condition, "%s", #condition)
#define CHECK_THAT(condition, ...) ((condition) ? (void)0 : fail(__FILE__, __LINE__, __VA_ARGS__))

/* Aborts, which is what both a debugger and a fuzzer want. */
__attribute__((format(printf, 3, 4))) _Noreturn void fail(const char *file, int line,
                                                          const char *format, ...);

/* Adds a line to what a failed check on this thread will print. With OPSIFT_TEST_VERBOSE it is
 * printed at once, which shows the case that a crash happened in. */
__attribute__((format(printf, 1, 2))) void note(const char *format, ...);
void clear_notes(void);

/* Zeroed and never NULL. */
void *checked_calloc(size_t bytes);

#endif
