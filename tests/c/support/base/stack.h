/* Holds each call of the library to the stack that opsift.h promises.
 *
 * The caller's thread takes a share of every job, and all shares where a trial runs them backwards,
 * so the tasks are held to it too. In builds with larger frames than a release has, and outside
 * run_on_measured_stack(), nothing is measured. */
#ifndef TESTS_STACK_H
#define TESTS_STACK_H

enum { PROMISED_STACK_BYTES = 44 << 10 };

/* Runs `body` on this thread, and then prints how deep its deepest call went. */
void run_on_measured_stack(void (*body)(const void *argument), const void *argument);

/* Between these two, a touch of the stack too far below their caller fails the test or faults. */
void confine_stack(void);
void release_stack(void);

#endif
