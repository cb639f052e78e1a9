#include "accumulate/reducing.h"

#include <math.h>

static number times(number a, number b) {
    /* Volatile products cannot be fused with the sums. */
    volatile double products[] = {
        (double)a.real * (double)b.real, (double)a.imaginary * (double)b.imaginary,
        (double)a.real * (double)b.imaginary, (double)a.imaginary * (double)b.real};
    return (number){products[0] - products[1], products[2] + products[3], false};
}

/* A float32 sum or product that is rounded to a double first is still rounded correctly. */
static void combine_floats(opsift_dtype dtype, void *cell, number value, reducing how,
                           const array *alpha) {
    const number old = load_number(dtype, cell);
    const number scale = alpha ? load_number(dtype, alpha->bytes) : (number){1, 0, false};
    const bool is_complex = is_kind(dtype, KIND_COMPLEX);
    number result = {0};
    if (how.reduction == OPSIFT_PROD) {
        result = times(old, value);
    } else if (!is_complex) {
        result.real = dtype == OPSIFT_FLOAT32
                          ? fmaf((float)value.real, (float)scale.real, (float)old.real)
                          : fma((double)value.real, (double)scale.real, (double)old.real);
    } else {
        value = scale.real == 1 && scale.imaginary == 0 ? value : times(scale, value);
        result.real = (double)old.real + (double)value.real;
        result.imaginary = (double)old.imaginary + (double)value.imaginary;
    }
    store_number(dtype, cell, result);
}

static void combine(array *cells, int64_t pick, const array *values, int64_t i, reducing how,
                    const array *alpha) {
    void *const cell = element_at(cells, pick);
    const size_t width = cells->width;
    const number value = load_number(values->dtype, element_at(values, i));
    const long double old = load_number(cells->dtype, cell).real;
    if (how.reduction == OPSIFT_AMAX || how.reduction == OPSIFT_AMIN) {
        if (isnan(value.real) ||
            (how.reduction == OPSIFT_AMAX ? value.real > old : value.real < old))
            assign(cells, pick, values, i);
    } else if (cells->dtype == OPSIFT_BOOL) {
        const bool given = value.real != 0 && (!alpha || *alpha->bytes);
        store_bits(cell, 1, how.reduction == OPSIFT_PROD ? old != 0 && given : old != 0 || given);
    } else if (is_kind(cells->dtype, KINDS_INTEGER)) {
        const uint64_t bits = load_bits(cell, width);
        const uint64_t given =
            load_bits(element_at(values, i), width) * (alpha ? load_bits(alpha->bytes, width) : 1);
        store_bits(cell, width, how.reduction == OPSIFT_PROD ? bits * given : bits + given);
    } else {
        combine_floats(cells->dtype, cell, value, how, alpha);
    }
}

static void divide(array *cells, int64_t i, int64_t count) {
    number sum = load_number(cells->dtype, element_at(cells, i));
    if (sum.is_integer) {
        const __int128 whole = (__int128)sum.real;
        const __int128 mean = (whole - (whole < 0 ? count - 1 : 0)) / count;
        sum.real = (long double)mean;
    } else {
        sum.real = (double)sum.real / (double)count;
        sum.imaginary = (double)sum.imaginary / (double)count;
    }
    store_number(cells->dtype, element_at(cells, i), sum);
}

static opsift_dtype working_dtype(opsift_dtype dtype) {
    if (dtype == OPSIFT_FLOAT16 || dtype == OPSIFT_BFLOAT16)
        return OPSIFT_FLOAT32;
    return dtype == OPSIFT_COMPLEX32 ? OPSIFT_COMPLEX64 : dtype;
}

array *reduce_picks(trial *t, const array *target, const array *picks, const array *values,
                    reducing how) {
    const bool is_extreme = how.reduction == OPSIFT_AMAX || how.reduction == OPSIFT_AMIN;
    array *cells =
        cast_array(&t->memory, target, is_extreme ? target->dtype : working_dtype(target->dtype));
    array *counts = new_array(&t->memory, OPSIFT_INT64, target->shape);
    const array *alpha = how.alpha ? scalar_as(t, how.alpha, cells->dtype) : NULL;
    if (!same_shape(values->shape, picks->shape))
        values = broadcast_array(&t->memory, values, picks->shape);
    for (int64_t i = 0; i < picks->count; i++) {
        const int64_t pick = int64s(picks)[i];
        const bool starts_afresh = int64s(counts)[pick]++ == 0 && !how.include_self;
        if (starts_afresh && is_extreme)
            assign(cells, pick, values, i);
        else if (starts_afresh)
            store_number(cells->dtype, element_at(cells, pick),
                         (number){how.reduction == OPSIFT_PROD, 0, true});
        combine(cells, pick, values, i, how, alpha);
    }
    for (int64_t i = 0; how.reduction == OPSIFT_MEAN && i < cells->count; i++)
        if (int64s(counts)[i] > 0)
            divide(cells, i, int64s(counts)[i] + how.include_self);
    array *result = cast_array(&t->memory, cells, target->dtype);
    result->bits_unspecified = !is_kind(target->dtype, KINDS_INTEGER);
    return result;
}

array *inexact_array(trial *t, opsift_dtype dtype, shape of) {
    if (!is_kind(dtype, KIND_FLOAT | KIND_COMPLEX))
        return distinct_array(t, dtype, of);
    array *values = new_array(&t->memory, dtype, of);
    choices bulk = choices_for_bulk(t->choices);
    for (int64_t i = 0; i < values->count; i++) {
        const double offset = (double)choose_between(&bulk, -1000, 1000) / 9973;
        store_number(dtype, element_at(values, i),
                     (number){offset + (one_in(&bulk, 2) ? 1 : -1), offset, false});
    }
    return values;
}
