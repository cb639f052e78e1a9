/* Tuning constants of the division of work and of the thread pool. None affects a result.
 *
 * Kernels state what work costs in "bytes": the size of a plain copy that would take as long. */
#ifndef OPSIFT_CPU_TUNING_THREADS_H
#define OPSIFT_CPU_TUNING_THREADS_H

#include "core/base.h"

/* ---- Dividing work: runtime/parallel.c ------------------------------------------------------- */

/* The least work for one worker. Handing out work and waiting for it takes about as long as copying
 * this much within the cache. */
#define THREAD_LEAST_WORK_BYTES (192 * KIB)

enum {
    /* With this many items for each worker, it hardly matters that some workers get one more. */
    THREAD_BALANCED_SHARE_ITEMS = 8,

    /* Workers that split one item wait for each other several times, with serial steps between. So
     * each needs this many times the least work, and larger teams must promise to take less than
     * this percentage of the time that smaller ones would take. */
    THREAD_TEAM_WORK_FACTOR = 2,
    THREAD_TEAM_TIME_PERCENT = 80,

    /* Slices of a loop begin at multiples of this many steps, so that they hold whole vectors and
     * cache lines even of bytes. That makes them unequal, so it needs this many units for each. */
    THREAD_SLICE_UNIT_STEPS = CACHE_LINE,
    THREAD_SLICE_LEAST_UNITS = 16,

    /* A loop's second dimension is cut only if each worker gets this many rows, since a
     * transposition needs some length in both inner dimensions. */
    THREAD_SLICE_LEAST_ROWS = 32,

    /* Two inner dimensions with fewer elements do not repay the setting up of a kernel. */
    LOOP_SMALL_PLANE_ELEMENTS = 128,

    /* An outer dimension then becomes the second, if it is more than this many times as long. */
    LOOP_LONGER_DIM_FACTOR = 2,

    /* It is taken this many steps at a time. More make larger planes, and fewer keep their cache
     * lines in the cache until the other dimensions come back to them. */
    LOOP_STRIP_STEPS = 256
};

/* ---- The pool: runtime/pool.c and thread.c --------------------------------------------------- */

/* The caller spends some 10 us to wake a worker, which may take 50 to arrive. That pays for a job
 * of this size, or for shorter ones that add up to it without a break. */
#define POOL_WORTH_WAKING_BYTES (4 * MIB)

/* A job of this size outlasts a time slice, so even a worker that shares its CPU shortens it. */
#define POOL_LONG_JOB_BYTES (128 * MIB)

/* A worker's stack. It is far more than a task needs, since the program's thread-local variables
 * are taken from it. */
#define POOL_STACK_BYTES (512 * KIB)

enum {
    /* Waking a thread takes longer than a short job, so an idle one polls this long before it
     * parks. */
    POOL_POLL_MICROSECONDS = 100,

    /* Reading the clock costs more than a poll, so it is read only this often. */
    POOL_POLLS_PER_CLOCK_READING = 16,

    /* A worker withdraws if it is descheduled for more than one part in POOL_LOSS_PENALTY_FACTOR of
     * the time, or for POOL_TOLERATED_LOSS_MILLISECONDS on end. */
    POOL_LOSS_PENALTY_FACTOR = 32,
    POOL_TOLERATED_LOSS_MILLISECONDS = 8,

    /* Shorter losses of the CPU come from interrupts, and do not count. */
    POOL_LEAST_LOSS_MICROSECONDS = 200,

    /* A worker remembers at most this many times the tolerated loss, which bounds how long it stays
     * away. It must be above 1, or no worker would ever withdraw. */
    POOL_REMEMBERED_LOSS_FACTOR = 2,

    /* Each thread that is woken wakes this many more, so that 64 are up after 6 steps. */
    POOL_FAN_OUT_THREADS = 2
};

#endif
