#include "core/value.h"

#include "core/convert.h"

#include <float.h>
#include <math.h>

opsift_status check_castable(const struct call *call, opsift_dtype from, opsift_dtype to) {
    if (from != to && (dtype_is_float8(from) || dtype_is_float8(to)))
        return FAIL(call, UNSUPPORTED, "there is no cast from %s to %s", opsift_dtype_name(from),
                    opsift_dtype_name(to));
    return OPSIFT_OK;
}

void value_zero(struct value *value, opsift_dtype dtype) {
    memset(value->bytes, 0, sizeof value->bytes);
    view_start(&value->view, "value", value->bytes, dtype);
}

opsift_status value_cast(const struct call *call, const struct view *source, opsift_dtype dtype,
                         struct value *value) {
    value_zero(value, dtype);
    /* Bits that are all zero need no cast. So padding and masking with zero also work for the 8-bit
     * floats, except e8m0fnu, which has no zero. */
    if (dtype != OPSIFT_FLOAT8_E8M0FNU && source->dtype != OPSIFT_FLOAT8_E8M0FNU &&
        memcmp(source->data, value->bytes, (size_t)view_width(source)) == 0)
        return OPSIFT_OK;
    TRY(check_castable(call, source->dtype, dtype));
    convert(value->bytes, dtype, source->data, source->dtype);
    return OPSIFT_OK;
}

static double largest_finite(opsift_dtype dtype) {
    switch (dtype) {
    case OPSIFT_FLOAT16: return 65504;
    case OPSIFT_BFLOAT16: return 0x1.fep127;
    case OPSIFT_FLOAT32: return FLT_MAX;
    default: return DBL_MAX;
    }
}

static bool real_fits(const void *source, opsift_dtype from, opsift_dtype to) {
    const double real = load_as_double(source, from);
    if (dtype_kind(to) == KIND_FLOAT)
        return !isfinite(real) || fabs(real) <= largest_finite(to);
    const uint64_t max = dtype_integer_max(to);
    if (dtype_kind(from) == KIND_FLOAT)
        return real >= (dtype_is_unsigned(to) ? 0 : -(double)max - 1) && real < (double)max + 1;
    const uint64_t integer = (uint64_t)load_as_integer(source, from);
    /* A negative integer wraps into an unsigned dtype, as long as its magnitude fits. */
    return real < 0 ? -integer - !dtype_is_unsigned(to) <= max : integer <= max;
}

opsift_status value_check_range(const struct call *call, const struct view *source,
                                opsift_dtype dtype) {
    if (dtype == OPSIFT_BOOL || dtype == source->dtype || dtype_is_float8(source->dtype))
        return OPSIFT_OK;
    const opsift_dtype from = dtype_real(source->dtype), to = dtype_real(dtype);
    const char *const imaginary = source->data + dtype_width(from);
    if (from != source->dtype &&
        !(to != dtype ? real_fits(imaginary, from, to) : !is_nonzero(imaginary, from)))
        return FAIL(call, VALUE, "the imaginary part of %s, %g, does not fit in %s", source->name,
                    load_as_double(imaginary, from), opsift_dtype_name(dtype));
    if (!real_fits(source->data, from, to))
        return FAIL(call, VALUE, "%s is %.17g, which does not fit in %s", source->name,
                    load_as_double(source->data, from), opsift_dtype_name(dtype));
    return OPSIFT_OK;
}

opsift_status call_value(const struct call *call, const char *name, const opsift_tensor *tensor,
                         opsift_dtype dtype, struct value *value) {
    struct view source;
    TRY(call_view(call, name, tensor, &source));
    if (source.ndim != 0)
        return FAIL(call, VALUE, "%s must be a number or a 0-d tensor, but has shape %s", name,
                    SHAPE_OF(&source));
    char fetched[MAX_WIDTH];
    if (UNLIKELY(!is_host(source.device))) {
        if (!is_same_device(source.device, call->device))
            return FAIL(call, DEVICE, "%s is neither on the CPU nor on the call's device", name);
        TRY(call->accelerator->copy_to_host(call, fetched, source.data,
                                            (size_t)view_width(&source)));
        source.data = fetched;
    }
    TRY(value_check_range(call, &source, dtype));
    return value_cast(call, &source, dtype, value);
}
