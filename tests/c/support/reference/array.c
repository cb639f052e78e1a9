#include "support/reference/array.h"

#include "support/base/check.h"

#include <inttypes.h>

array *new_array(arena *memory, opsift_dtype dtype, shape of) {
    array *result = arena_allocate(memory, sizeof(array));
    *result = (array){.dtype = dtype, .width = DTYPES[dtype].width, .shape = of};
    result->count = element_count(of);
    result->bytes = arena_allocate(memory, (size_t)result->count * result->width);
    return result;
}

array *array_of(arena *memory, opsift_dtype dtype, shape of, const double *values) {
    array *result = new_array(memory, dtype, of);
    for (int64_t i = 0; i < result->count; i++)
        store_number(dtype, element_at(result, i), (number){.real = values[i]});
    return result;
}

array *cast_array(arena *memory, const array *source, opsift_dtype dtype) {
    array *result = new_array(memory, dtype, source->shape);
    if (dtype == source->dtype) {
        memcpy(result->bytes, source->bytes, (size_t)source->count * source->width);
        result->bits_unspecified = source->bits_unspecified;
        return result;
    }
    for (int64_t i = 0; i < source->count; i++) {
        number value = load_number(source->dtype, element_at(source, i));
        store_number(dtype, element_at(result, i), value);
    }
    result->bits_unspecified = is_kind(dtype, KIND_FLOAT | KIND_COMPLEX);
    return result;
}

array *broadcast_array(arena *memory, const array *source, shape to) {
    int64_t strides[OPSIFT_MAX_DIMS] = {0};
    int64_t *own_strides = strides + (to.ndim - source->shape.ndim);
    dense_strides(source->shape, NULL, own_strides);
    for (int dim = 0; dim < source->shape.ndim; dim++)
        own_strides[dim] = source->shape.sizes[dim] == 1 ? 0 : own_strides[dim];
    array *result = new_array(memory, source->dtype, to);
    result->bits_unspecified = source->bits_unspecified;
    gather(result, source->bytes, strides);
    return result;
}

void gather(array *to, const void *data, const int64_t *strides) {
    cursor at = {.shape = &to->shape, .strides = strides};
    for (int64_t i = 0; i < to->count; i++, advance(&at)) {
        const uint8_t *element = (const uint8_t *)data + at.offset * (int64_t)to->width;
        copy_element(element_at(to, i), element, to->width);
    }
}

void scatter(const array *from, void *data, const int64_t *strides) {
    cursor at = {.shape = &from->shape, .strides = strides};
    for (int64_t i = 0; i < from->count; i++, advance(&at)) {
        uint8_t *element = (uint8_t *)data + at.offset * (int64_t)from->width;
        copy_element(element, element_at(from, i), from->width);
    }
}

array *with_canonical_bools(arena *memory, const array *from) {
    array *tidy = new_array(memory, from->dtype, from->shape);
    memcpy(tidy->bytes, from->bytes, (size_t)from->count * from->width);
    for (int64_t i = 0; from->dtype == OPSIFT_BOOL && i < from->count; i++)
        tidy->bytes[i] = from->bytes[i] != 0;
    tidy->bits_unspecified = from->bits_unspecified && from->dtype != OPSIFT_BOOL;
    return tidy;
}

void check_arrays_match(const char *name, const array *actual, const array *expected) {
    size_t width = expected->width;
    if (memcmp(actual->bytes, expected->bytes, (size_t)expected->count * width) == 0)
        return;
    for (int64_t i = 0; i < expected->count; i++) {
        const uint8_t *got = element_at(actual, i);
        const uint8_t *wanted = element_at(expected, i);
        CHECK_THAT(expected->bits_unspecified ? same_value(expected->dtype, got, wanted)
                                              : memcmp(got, wanted, width) == 0,
                   "element %" PRId64 " of %s has the bits %" PRIx64 ", not %" PRIx64, i, name,
                   load_bits(got, width), load_bits(wanted, width));
    }
}
