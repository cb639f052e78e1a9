/* Single values that operators fill with. */
#ifndef OPSIFT_CORE_VALUE_H
#define OPSIFT_CORE_VALUE_H

#include "core/call.h"

/* A 0-d view, and room for the element that it shows. */
struct value {
    struct view view;
    _Alignas(MAX_WIDTH) char bytes[MAX_WIDTH];
};

/* Casts a 0-d `source` on the CPU without regard to range. */
opsift_status value_cast(const struct call *call, const struct view *source, opsift_dtype dtype,
                         struct value *value) PRIVATE(value_cast);

/* Checks that a 0-d `source` on the CPU is within the range of `dtype`, by PyTorch's rules. */
opsift_status value_check_range(const struct call *call, const struct view *source,
                                opsift_dtype dtype) PRIVATE(value_check_range);

/* Takes a number or 0-d tensor as a fill value: checked, cast, and safe from later writes. */
opsift_status call_value(const struct call *call, const char *name, const opsift_tensor *tensor,
                         opsift_dtype dtype, struct value *value) PRIVATE(call_value);

void value_zero(struct value *value, opsift_dtype dtype) PRIVATE(value_zero);

opsift_status check_castable(const struct call *call, opsift_dtype from, opsift_dtype to)
    PRIVATE(check_castable);

#endif
