#include "support/base/stack.h"

#include "support/base/check.h"
#include "support/base/guarded.h"

#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

/* Depth is measured by filling the stack with junk and seeing how much of it a call overwrites. The
 * UNMEASURED_BYTES nearest the caller are not filled, since memset()'s own frame lies there. */
enum { WHOLE_STACK_BYTES = 8 << 20, UNMEASURED_BYTES = 2 << 10 };

static _Thread_local struct {
    guarded_block block; /* zeroed unless it is in use */
    void (*body)(const void *argument);
    const void *argument;
    uint8_t *top, *floor; /* of the confined part */
    ptrdiff_t deepest;
} stack;

static void run_body(void) {
    stack.body(stack.argument);
}

void run_on_measured_stack(void (*body)(const void *argument), const void *argument) {
    if (!FRAMES_ARE_SMALL) {
        body(argument);
        return;
    }
    stack.block = guarded_allocate(WHOLE_STACK_BYTES, false, 0);
    stack.body = body;
    stack.argument = argument;
    stack.deepest = 0;
    ucontext_t outside, inside;
    CHECK(getcontext(&inside) == 0);
    inside.uc_stack = (stack_t){.ss_sp = stack.block.pages, .ss_size = stack.block.page_bytes};
    inside.uc_link = &outside;
    makecontext(&inside, run_body, 0);
    CHECK(swapcontext(&outside, &inside) == 0);
    guarded_release(stack.block);
    stack.block = (guarded_block){0};
    if (stack.deepest > 0)
        printf("the deepest call took %td bytes of stack\n", stack.deepest);
}

/* A large frame could step over a single guard page, so this many bytes guard the floor. */
enum { GUARD_BYTES = 256 << 10 };

static void protect_below_floor(int access) {
    CHECK(mprotect(stack.floor - GUARD_BYTES, GUARD_BYTES, access) == 0);
}

void confine_stack(void) {
    if (!stack.block.pages)
        return;
    stack.top = __builtin_frame_address(0);
    stack.floor = stack.top - PROMISED_STACK_BYTES;
    stack.floor -= (uintptr_t)stack.floor % (uintptr_t)sysconf(_SC_PAGESIZE);
    protect_below_floor(PROT_NONE);
    memset(stack.floor, JUNK_BYTE, (size_t)(stack.top - stack.floor - UNMEASURED_BYTES));
}

void release_stack(void) {
    if (!stack.block.pages)
        return;
    const uint64_t junk = UINT64_MAX / UINT8_MAX * JUNK_BYTE;
    const uint8_t *touched = stack.floor;
    while (memcmp(touched, &junk, sizeof junk) == 0)
        touched += sizeof junk;
    protect_below_floor(PROT_READ | PROT_WRITE);
    const ptrdiff_t depth = stack.top - touched;
    CHECK_THAT(depth <= PROMISED_STACK_BYTES, "the call took %td bytes of stack", depth);
    if (depth > stack.deepest)
        stack.deepest = depth;
}
