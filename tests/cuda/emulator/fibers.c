/* Runs each thread of a block as a fiber. A fiber runs until it reaches a barrier or a warp
 * operation, and then one of those that are ready is chosen at random.
 *
 * Fibers start with makecontext(), but switch with __builtin_longjmp(), which makes no system call.
 * Sanitizers cannot follow those jumps, so this one file is built without them. */
#include "emulator.h"

#include <stdlib.h>
#include <ucontext.h>

enum { LANES = 32, MOST_THREADS = 1024, STACK_BYTES = 128 << 10 };

typedef void *jump_buffer[5];

struct meeting {
    int site, arrived;
};

static jump_buffer scheduler, fibers[MOST_THREADS];
static int started_count, finished_count;
static int ready[MOST_THREADS], ready_count;
static struct meeting barrier;
static struct warp {
    struct meeting meeting;
    uint64_t offered[LANES], agreed[LANES];
} warps[MOST_THREADS / LANES];

struct launched launched;

static uint64_t random_below(uint64_t limit) {
    emulator.seed = emulator.seed * 6364136223846793005U + 1442695040888963407U;
    return (emulator.seed >> 32) * limit >> 32;
}

__attribute__((noinline)) _Noreturn static void jump_to(void **buffer) {
    __builtin_longjmp(buffer, 1);
}

__attribute__((noinline)) static void switch_between(void **from, void **to) {
    if (!__builtin_setjmp(from))
        jump_to(to);
}

/* Favours the thread that became ready last. One thread can then get far ahead of the others, which
 * exposes a missing barrier. */
static void run_another(void **from) {
    if (ready_count == 0) {
        switch_between(from, scheduler);
        return;
    }
    int *const chosen = &ready[random_below(4) ? ready_count - 1 : (int)random_below(ready_count)];
    launched.thread = *chosen;
    *chosen = ready[--ready_count];
    switch_between(from, fibers[launched.thread]);
}

static void make_ready(int first, int count) {
    const int offset = (int)random_below(count), step = random_below(2) ? 1 : count - 1;
    for (int i = 0; i < count; i++)
        ready[ready_count++] = first + (offset + i * step) % count;
}

static void fiber_main(void) {
    void **const own = fibers[started_count++];
    switch_between(own, scheduler);
    for (;;) {
        launched.kernel->run(launched.job);
        finished_count++;
        run_another(own);
    }
}

static void start_fiber(void) {
    static ucontext_t context;
    getcontext(&context);
    context.uc_stack = (stack_t){.ss_size = STACK_BYTES};
    static char stacks[MOST_THREADS][STACK_BYTES];
    context.uc_stack.ss_sp = stacks[started_count];
    makecontext(&context, fiber_main, 0);
    if (!__builtin_setjmp(scheduler))
        setcontext(&context);
}

/* Returns whether the thread is the last to arrive. */
static bool arrive(struct meeting *meeting, int site, int expected) {
    INSIST(meeting->arrived == 0 || meeting->site == site, "threads meet at different places");
    meeting->site = site;
    meeting->arrived = (meeting->arrived + 1) % expected;
    return meeting->arrived == 0;
}

void meet_block(int site) {
    if (arrive(&barrier, site, launched.threads))
        make_ready(0, launched.threads);
    run_another(fibers[launched.thread]);
}

const uint64_t *meet_warp(int site, uint64_t value) {
    const int lane = launched.thread % LANES;
    struct warp *const warp = &warps[launched.thread / LANES];
    warp->offered[lane] = value;
    if (arrive(&warp->meeting, site, LANES)) {
        for (int i = 0; i < LANES; i++)
            warp->agreed[i] = warp->offered[i];
        make_ready(launched.thread - lane, LANES);
    }
    run_another(fibers[launched.thread]);
    return warp->agreed;
}

void run_grid(void) {
    while (started_count < launched.threads)
        start_fiber();
    const int64_t blocks = launched.blocks, offset = (int64_t)random_below((uint64_t)blocks);
    const int64_t step = random_below(2) ? 1 : blocks - 1;
    for (int64_t i = 0; i < blocks; i++) {
        launched.block = (offset + i * step) % blocks;
        finished_count = 0;
        make_ready(0, launched.threads);
        run_another(scheduler);
        INSIST(finished_count == launched.threads, "threads wait for others that never come");
    }
}
