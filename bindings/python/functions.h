/* The module's functions, a file for each family. */
#ifndef OPSIFT_PYTHON_FUNCTIONS_H
#define OPSIFT_PYTHON_FUNCTIONS_H

#include "python_call.h"

struct function {
    /* Hands the arguments to the library. It may run without the GIL. */
    opsift_status (*run)(struct python_call *call, const struct arguments *in, opsift_tensor *out);
    enum returns returns;
    const char *doc;
};

/* The parameters in `signature` are those that parameters.c names. */
#define DOC(signature, text) signature "\n--\n\n" text

/* Each ends with a zeroed entry. */
extern const struct function INDEXING_FUNCTIONS[], LAYOUT_FUNCTIONS[], MASK_FUNCTIONS[],
    ORDERING_FUNCTIONS[], SEQUENCE_FUNCTIONS[];

/* For a call that PyTorch's signature allows and the library's cannot express. */
static inline opsift_status refuse(struct python_call *call, opsift_status status,
                                   const char *message) {
    call->refusal = message;
    return status;
}

/* The call's context for tensors that Python never sees. Give those to opsift_free(). */
static inline opsift_context context_for_temporaries(const struct python_call *call) {
    opsift_context context = call->context;
    context.outputs = (opsift_factory){0};
    return context;
}

#endif
