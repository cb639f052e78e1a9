/* Checks that no call of the library uses more stack than opsift.h promises.
 *
 * Only the calling thread's stack is measured. That covers the parallel tasks too, since the caller
 * runs one of them, and all of them when a trial gives it a serial `run` callback. Nothing is
 * measured outside run_on_measured_stack(), or in debug and sanitized builds, whose frames are
 * larger. */
#ifndef TESTS_STACK_H
#define TESTS_STACK_H

enum { PROMISED_STACK_BYTES = 44 << 10 };

/* Runs `body` on this thread, and then prints how deep its deepest call went. */
void run_on_measured_stack(void (*body)(const void *argument), const void *argument);

/* Between these two calls, using more than the promised stack below their caller fails the test or
 * hits a guard page. */
void confine_stack(void);
void release_stack(void);

#endif
