/* One call of an operator, from the check of its arguments to the release of its scratch.
 *
 * A call is a transaction. Outputs are allocated on the side, and the caller's structs learn of
 * them only if it ends well. */
#ifndef OPSIFT_CORE_CALL_H
#define OPSIFT_CORE_CALL_H

#include "core/memory.h"
#include "core/status.h"
#include "core/view.h"

enum { CALL_VIEWS = 12, CALL_OUTPUTS = 3, CALL_ALLOCATIONS = 32 };

/* The arena is memory inside `struct call`, so that small calls need no allocator. It is on the
 * stack, which bounds its size. Scratch leaves its end free, so that there is always some
 * workspace. */
enum { CALL_ARENA_BYTES = 9 << 10, LEAST_WORKSPACE_BYTES = 2560 };

struct call {
    const char *name;
    const opsift_context *context;         /* never NULL */
    const struct accelerator *accelerator; /* used only if `device` is not the CPU */
    opsift_device device;
    const char *device_source; /* the argument that settled the device */

    /* The inputs and outputs so far. An output that the caller gives must not overlap them. */
    int view_count;
    const struct view *views[CALL_VIEWS];

    int created_count;
    struct {
        opsift_tensor *argument;
        opsift_tensor tensor;
    } created[CALL_OUTPUTS];

    int allocation_count;
    struct allocation allocations[CALL_ALLOCATIONS];
    struct allocation workspace; /* if `workspace_bytes` is not 0 */
    char *workspace_memory;
    int64_t workspace_bytes;
    int64_t arena_used;
    _Alignas(CACHE_LINE) char arena[CALL_ARENA_BYTES];
};

/* Operators reach this through call_begin() in device.h, which knows the accelerator. */
INLINE void call_init(struct call *call, const opsift_context *context, const char *name,
                      const struct accelerator *accelerator) {
    static const opsift_context defaults;
    call->name = name;
    call->context = context ? context : &defaults;
    call->accelerator = accelerator;
    call->device = (opsift_device){OPSIFT_CPU, 0};
    call->device_source = NULL;
    call->view_count = call->created_count = call->allocation_count = 0;
    call->arena_used = call->workspace_bytes = 0;
}

/* Releases the call's memory. If `status` is OPSIFT_OK, it hands the created outputs to the caller,
 * and otherwise frees them. Returns `status`. */
opsift_status call_end(struct call *call, opsift_status status) PRIVATE(call_end);

/* Scratch: room on the call's device for `count` items, aligned to a cache line, until the call
 * ends. On NULL the message has been set, and the caller returns OPSIFT_ERROR_MEMORY. */
void *call_scratch(struct call *call, int64_t count, int64_t item_bytes) PRIVATE(call_scratch);

/* The same in CPU memory, whatever the device. */
void *call_host_scratch(struct call *call, int64_t count, int64_t item_bytes)
    PRIVATE(call_host_scratch);

/* Host memory for a kernel's tiles and buffers, with a part for each worker thread. Unlike scratch
 * it is never refused, but only made smaller. So a kernel that can make do with
 * LEAST_WORKSPACE_BYTES cannot fail, and may run after the call has stored to an output. */
struct workspace {
    char *memory;
    int64_t bytes; /* of each part, in whole cache lines */
    int workers;
};

struct workspace call_allocate_workspace(struct call *call, int workers, int64_t bytes)
    PRIVATE(call_allocate_workspace);

/* It lasts until the call next takes workspace or scratch. When memory is short it is for one
 * worker, and may be as small as LEAST_WORKSPACE_BYTES. */
INLINE struct workspace call_workspace(struct call *call, int workers, int64_t bytes) {
    bytes = round_up(bytes, CACHE_LINE);
    if (workers * bytes <= CALL_ARENA_BYTES - call->arena_used)
        return (struct workspace){call->arena + call->arena_used, bytes, workers};
    return call_allocate_workspace(call, workers, bytes);
}

/* Checks that `tensor` is well formed, and no more. */
opsift_status call_view(const struct call *call, const char *name, const opsift_tensor *tensor,
                        struct view *view) PRIVATE(call_view);

/* The same for one of a list, which a message then names as `noun` and its number. */
opsift_status call_item_view(const struct call *call, const char *noun,
                             const opsift_tensor *tensors, int64_t i, struct view *view)
    PRIVATE(call_item_view);

/* Makes the device of `view` that of the call, or checks that it is. */
opsift_status call_use_device(struct call *call, const struct view *view) PRIVATE(call_use_device);

/* An input on the call's device. `view` must stay as it is until the outputs are taken. */
opsift_status call_input(struct call *call, const char *name, const opsift_tensor *tensor,
                         struct view *view) PRIVATE(call_input);

/* The same, but a 0-d tensor may also be on the CPU. */
opsift_status call_operand(struct call *call, const char *name, const opsift_tensor *tensor,
                           struct view *view) PRIVATE(call_operand);

/* An input that is on the CPU whatever the device. */
opsift_status call_host_input(struct call *call, const char *name, const opsift_tensor *tensor,
                              struct view *view) PRIVATE(call_host_input);

/* Takes an output on the call's device. `result` arrives with the name, dtype, shape and preferred
 * strides, and leaves as the memory to write. */
opsift_status call_output(struct call *call, opsift_tensor *argument, struct view *result)
    PRIVATE(call_output);

opsift_status call_host_output(struct call *call, opsift_tensor *argument, struct view *result)
    PRIVATE(call_host_output);

/* Checks that `written` does not overlap `other`. They may be identical if
 * `other->may_be_output`. */
opsift_status call_check_apart(const struct call *call, const struct view *written,
                               const struct view *other) PRIVATE(call_check_apart);

/* The same against every other input and output so far. */
opsift_status call_check_writable(const struct call *call, const struct view *written)
    PRIVATE(call_check_writable);

/* Checks that the elements of `view`, whose sizes are not negative, can be counted in bytes. */
opsift_status call_check_size(const struct call *call, const struct view *view)
    PRIVATE(call_check_size);

/* Whether the caller cannot see `result` yet, so that a failure may leave it half written. */
bool call_is_private(const struct call *call, const struct view *result) PRIVATE(call_is_private);

#endif
