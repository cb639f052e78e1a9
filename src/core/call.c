/* The life of a call: its scratch, its workspace and its end. Arguments are in arguments.c. */
#include "core/call.h"

static void release_workspace(struct call *call) {
    if (call->workspace_bytes > 0)
        memory_release(&call->context->memory, call->accelerator, &call->workspace);
    call->workspace_bytes = 0;
}

opsift_status call_end(struct call *call, opsift_status status) {
    const opsift_factory *const factory = &call->context->outputs;
    release_workspace(call);
    for (int i = call->allocation_count - 1; i >= 0; i--)
        memory_release(&call->context->memory, call->accelerator, &call->allocations[i]);
    for (int i = 0; i < call->created_count; i++) {
        opsift_tensor *const argument = call->created[i].argument;
        opsift_tensor *const created = &call->created[i].tensor;
        if (status == OPSIFT_OK) {
            if (!factory->create && argument->dtype)
                opsift_free(argument);
            *argument = *created;
        } else if (!factory->create) {
            opsift_free(created);
        } else if (factory->destroy) {
            factory->destroy(factory->user, created);
        }
    }
    return status;
}

static void *scratch_on(struct call *call, opsift_device device, int64_t count,
                        int64_t item_bytes) {
    int64_t bytes;
    if (!__builtin_mul_overflow(count, item_bytes, &bytes)) {
        if (is_host(device) &&
            bytes <= CALL_ARENA_BYTES - LEAST_WORKSPACE_BYTES - call->arena_used) {
            char *const memory = call->arena + call->arena_used;
            call->arena_used += round_up(bytes, CACHE_LINE);
            return memory;
        }
        struct allocation allocation = {
            .device = device, .is_scratch = true, .stream = call->context->stream};
        void *const memory =
            call->allocation_count < CALL_ALLOCATIONS
                ? memory_allocate(&call->context->memory, call->accelerator, &allocation, bytes)
                : NULL;
        if (memory) {
            call->allocations[call->allocation_count++] = allocation;
            return memory;
        }
    }
    set_last_error(call->name, "no memory for %" PRId64 " x %" PRId64 " bytes of scratch", count,
                   item_bytes);
    return NULL;
}

void *call_scratch(struct call *call, int64_t count, int64_t item_bytes) {
    return scratch_on(call, call->device, count, item_bytes);
}

void *call_host_scratch(struct call *call, int64_t count, int64_t item_bytes) {
    return scratch_on(call, (opsift_device){OPSIFT_CPU, 0}, count, item_bytes);
}

struct workspace call_allocate_workspace(struct call *call, int workers, int64_t bytes) {
    if (workers * bytes > call->workspace_bytes) {
        release_workspace(call);
        call->workspace = (struct allocation){.device = {OPSIFT_CPU, 0}, .is_scratch = true};
        call->workspace_memory = memory_allocate(&call->context->memory, call->accelerator,
                                                 &call->workspace, workers * bytes);
        if (!call->workspace_memory)
            return (struct workspace){call->arena + call->arena_used,
                                      min64(bytes, CALL_ARENA_BYTES - call->arena_used), 1};
        call->workspace_bytes = workers * bytes;
    }
    return (struct workspace){call->workspace_memory, bytes, workers};
}
