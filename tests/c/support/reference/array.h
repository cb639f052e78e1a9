/* Dense row-major arrays. A reference, the naive version of an operator that gives the expected
 * results, computes with these, so that it need not know about strides. */
#ifndef TESTS_ARRAY_H
#define TESTS_ARRAY_H

#include "support/base/arena.h"
#include "support/reference/element.h"
#include "support/reference/shape.h"

typedef struct array {
    opsift_dtype dtype;
    size_t width;
    shape shape;
    int64_t count;
    uint8_t *bytes;
    bool bits_unspecified; /* compared by same_value(), not bit for bit */
} array;

/* All zeros. */
array *new_array(arena *memory, opsift_dtype dtype, shape of);

/* From `values`, cast to `dtype`. */
array *array_of(arena *memory, opsift_dtype dtype, shape of, const double *values);

static inline uint8_t *element_at(const array *elements, int64_t position) {
    return elements->bytes + (size_t)position * elements->width;
}

static inline void assign(array *to, int64_t to_position, const array *from, int64_t position) {
    copy_element(element_at(to, to_position), element_at(from, position), to->width);
    to->bits_unspecified |= from->bits_unspecified;
}

static inline int64_t *int64s(const array *elements) {
    return (int64_t *)elements->bytes;
}

static inline opsift_tensor view_of(const array *elements) {
    return (opsift_tensor){.data = elements->bytes,
                           .dtype = elements->dtype,
                           .ndim = elements->shape.ndim,
                           .shape = elements->shape.sizes};
}

/* Both make a copy. */
array *cast_array(arena *memory, const array *source, opsift_dtype dtype);
array *broadcast_array(arena *memory, const array *source, shape to);

/* Copy to an array from strided memory whose first element is at `data`, and back. */
void gather(array *to, const void *data, const int64_t *strides);
void scatter(const array *from, void *data, const int64_t *strides);

/* A copy in which bools are 0 or 1. */
array *with_canonical_bools(arena *memory, const array *from);

void check_arrays_match(const char *name, const array *actual, const array *expected);

#endif
