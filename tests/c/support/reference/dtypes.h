/* What the reference knows about dtypes, independently of the library. */
#ifndef TESTS_DTYPES_H
#define TESTS_DTYPES_H

#include "support/base/choices.h"

#include <opsift.h>

/* Bits, so that a set of kinds is a mask. */
enum {
    KIND_BOOL = 1,
    KIND_UNSIGNED = 2,
    KIND_SIGNED = 4,
    KIND_FLOAT = 8,
    KIND_COMPLEX = 16,
    KIND_FLOAT8 = 32,
    KINDS_INTEGER = KIND_UNSIGNED | KIND_SIGNED,
    KINDS_REAL = KINDS_INTEGER | KIND_FLOAT,
    KINDS_CASTABLE = KIND_BOOL | KINDS_REAL | KIND_COMPLEX,
    KINDS_ALL = KINDS_CASTABLE | KIND_FLOAT8
};

typedef struct dtype_facts {
    const char *name;
    size_t width;
    int kind;
    int fraction_bits;      /* of a float */
    opsift_dtype component; /* of a complex number */
} dtype_facts;

extern const dtype_facts DTYPES[OPSIFT_DTYPE_COUNT];

static const opsift_dtype DTYPE_OF_EACH_WIDTH[] = {OPSIFT_UINT8, OPSIFT_BFLOAT16, OPSIFT_FLOAT32,
                                                   OPSIFT_INT64, OPSIFT_COMPLEX128};

static inline bool is_kind(opsift_dtype dtype, int kinds) {
    return (DTYPES[dtype].kind & kinds) != 0;
}

/* 0 for bool, then integer, float and complex. */
int dtype_category(opsift_dtype dtype);

opsift_dtype choose_dtype(choices *source, int kinds);

/* PyTorch's promotion of two tensors with dimensions; OPSIFT_NO_DTYPE where it refuses. */
opsift_dtype promote(opsift_dtype a, opsift_dtype b);

/* The same for a tensor with dimensions and a 0-d one. */
opsift_dtype promote_with_0d(opsift_dtype dimensioned, opsift_dtype zero_d);

#endif
