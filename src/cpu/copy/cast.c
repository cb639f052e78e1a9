/* Casts contiguous elements. Integers become other integers directly. The rest go first to a
 * carrier, which is float32 or float64, and from there to the target, so that a few dozen loops
 * serve every pair of dtypes. The carrier may be narrower than the source: float64 goes to float16
 * through float32, and so is rounded twice. Other examples:
 *
 *     int8 -> float32 -> float16
 *     float16 -> float64 -> int16 */
#include "cpu/copy/cast.h"

#include "core/convert.h"

enum { BUFFER_ELEMENTS = CAST_BUFFER_BYTES / sizeof(int64_t) };

INLINE void convert_all(char *restrict to, opsift_dtype to_dtype, const char *restrict from,
                        opsift_dtype from_dtype, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        convert(to + i * dtype_width(to_dtype), to_dtype, from + i * dtype_width(from_dtype),
                from_dtype);
}

INLINE void convert_integers(char *to, opsift_dtype to_dtype, const char *from, opsift_dtype dtype,
                             int64_t count) {
    switch (dtype) {
    case OPSIFT_BOOL: convert_all(to, to_dtype, from, OPSIFT_BOOL, count); break;
    case OPSIFT_UINT8: convert_all(to, to_dtype, from, OPSIFT_UINT8, count); break;
    case OPSIFT_UINT16: convert_all(to, to_dtype, from, OPSIFT_UINT16, count); break;
    case OPSIFT_UINT32: convert_all(to, to_dtype, from, OPSIFT_UINT32, count); break;
    case OPSIFT_UINT64: convert_all(to, to_dtype, from, OPSIFT_UINT64, count); break;
    case OPSIFT_INT8: convert_all(to, to_dtype, from, OPSIFT_INT8, count); break;
    case OPSIFT_INT16: convert_all(to, to_dtype, from, OPSIFT_INT16, count); break;
    case OPSIFT_INT32: convert_all(to, to_dtype, from, OPSIFT_INT32, count); break;
    default: convert_all(to, to_dtype, from, OPSIFT_INT64, count); break;
    }
}

INLINE void convert_reals(char *to, opsift_dtype carrier, const char *from, opsift_dtype dtype,
                          int64_t count) {
    switch (dtype) {
    case OPSIFT_FLOAT16: convert_all(to, carrier, from, OPSIFT_FLOAT16, count); break;
    case OPSIFT_BFLOAT16: convert_all(to, carrier, from, OPSIFT_BFLOAT16, count); break;
    case OPSIFT_FLOAT32: convert_all(to, carrier, from, OPSIFT_FLOAT32, count); break;
    case OPSIFT_FLOAT64: convert_all(to, carrier, from, OPSIFT_FLOAT64, count); break;
    default: convert_integers(to, carrier, from, dtype, count); break;
    }
}

static void to_carrier(char *to, opsift_dtype carrier, const char *from, opsift_dtype dtype,
                       int64_t count) {
    if (carrier == OPSIFT_FLOAT32)
        convert_reals(to, OPSIFT_FLOAT32, from, dtype, count);
    else
        convert_reals(to, OPSIFT_FLOAT64, from, dtype, count);
}

/* Keeps the low `width` bytes of each bool or integer, so the target's sign does not matter. */
static void wrap_integers(char *to, int width, const char *from, opsift_dtype dtype,
                          int64_t count) {
    switch (width) {
    case 1: convert_integers(to, OPSIFT_INT8, from, dtype, count); break;
    case 2: convert_integers(to, OPSIFT_INT16, from, dtype, count); break;
    case 4: convert_integers(to, OPSIFT_INT32, from, dtype, count); break;
    default: convert_integers(to, OPSIFT_INT64, from, dtype, count); break;
    }
}

/* Casts to bool. That needs no carrier, and dtypes with the same zeros share a loop. */
static void test_nonzero(char *to, const char *from, opsift_dtype dtype, int64_t count) {
    switch (dtype) {
    case OPSIFT_FLOAT16:
    case OPSIFT_BFLOAT16: convert_all(to, OPSIFT_BOOL, from, OPSIFT_FLOAT16, count); break;
    case OPSIFT_FLOAT32: convert_all(to, OPSIFT_BOOL, from, OPSIFT_FLOAT32, count); break;
    case OPSIFT_FLOAT64: convert_all(to, OPSIFT_BOOL, from, OPSIFT_FLOAT64, count); break;
    case OPSIFT_UINT8:
    case OPSIFT_INT8: convert_all(to, OPSIFT_BOOL, from, OPSIFT_INT8, count); break;
    case OPSIFT_UINT16:
    case OPSIFT_INT16: convert_all(to, OPSIFT_BOOL, from, OPSIFT_INT16, count); break;
    case OPSIFT_UINT32:
    case OPSIFT_INT32: convert_all(to, OPSIFT_BOOL, from, OPSIFT_INT32, count); break;
    default: convert_all(to, OPSIFT_BOOL, from, OPSIFT_INT64, count); break;
    }
}

static opsift_dtype carrier_for(opsift_dtype to) {
    return dtype_kind(to) == KIND_FLOAT && to != OPSIFT_FLOAT64 ? OPSIFT_FLOAT32 : OPSIFT_FLOAT64;
}

/* Casts up to BUFFER_ELEMENTS real numbers to a 16-bit float, or floats to integers. */
static void cast_through_carrier(int64_t *buffer, char *to, opsift_dtype to_dtype, const char *from,
                                 opsift_dtype from_dtype, int64_t count) {
    const opsift_dtype carrier = carrier_for(to_dtype);
    if (from_dtype != carrier) {
        to_carrier((char *)buffer, carrier, from, from_dtype, count);
        from = (const char *)buffer;
    }
    if (to_dtype == OPSIFT_FLOAT16) {
        convert_all(to, OPSIFT_FLOAT16, from, OPSIFT_FLOAT32, count);
    } else if (to_dtype == OPSIFT_BFLOAT16) {
        convert_all(to, OPSIFT_BFLOAT16, from, OPSIFT_FLOAT32, count);
    } else {
        const uint64_t max = dtype_integer_max(to_dtype);
        for (int64_t i = 0; i < count; i++)
            buffer[i] = saturate(load_float64(from + i * 8), max, dtype_is_unsigned(to_dtype));
        wrap_integers(to, dtype_width(to_dtype), (const char *)buffer, OPSIFT_INT64, count);
    }
}

static void cast_reals(int64_t *buffer, char *to, opsift_dtype to_dtype, const char *from,
                       opsift_dtype from_dtype, int64_t count) {
    if (dtype_kind(to_dtype) != KIND_FLOAT && dtype_kind(from_dtype) != KIND_FLOAT)
        wrap_integers(to, dtype_width(to_dtype), from, from_dtype, count);
    else if (to_dtype == carrier_for(to_dtype))
        to_carrier(to, to_dtype, from, from_dtype, count);
    else
        for (int64_t done = 0; done < count; done += BUFFER_ELEMENTS)
            cast_through_carrier(buffer, to + done * dtype_width(to_dtype), to_dtype,
                                 from + done * dtype_width(from_dtype), from_dtype,
                                 min64(BUFFER_ELEMENTS, count - done));
}

void cast_run(int64_t *buffer, char *to, opsift_dtype to_dtype, const char *from,
              opsift_dtype from_dtype, int64_t count) {
    const bool to_complex = dtype_kind(to_dtype) == KIND_COMPLEX;
    if (to_complex != (dtype_kind(from_dtype) == KIND_COMPLEX))
        convert_all(to, to_dtype, from, from_dtype, count);
    else if (to_dtype == OPSIFT_BOOL)
        test_nonzero(to, from, from_dtype, count);
    else
        cast_reals(buffer, to, dtype_real(to_dtype), from, dtype_real(from_dtype),
                   count << to_complex);
}
