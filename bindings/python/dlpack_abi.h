/* The memory layout that version 1 of the DLPack specification fixes, as far as it is used here. */
#ifndef OPSIFT_PYTHON_DLPACK_ABI_H
#define OPSIFT_PYTHON_DLPACK_ABI_H

#include <stdint.h>

enum { DL_MAJOR_VERSION = 1, DL_MINOR_VERSION = 1 };
enum { DL_CPU = 1, DL_CUDA = 2, DL_PINNED_BY_CUDA = 3 };
enum { DL_READ_ONLY = 1 << 0, DL_IS_COPY = 1 << 1 };

enum {
    DL_INT = 0,
    DL_UINT = 1,
    DL_FLOAT = 2,
    DL_BFLOAT = 4,
    DL_COMPLEX = 5,
    DL_BOOL = 6,
    DL_FLOAT8_E4M3FN = 10,
    DL_FLOAT8_E4M3FNUZ = 11,
    DL_FLOAT8_E5M2 = 12,
    DL_FLOAT8_E5M2FNUZ = 13,
    DL_FLOAT8_E8M0FNU = 14
};

struct dl_device {
    int32_t type, index;
};

struct dl_dtype {
    uint8_t code, bits;
    uint16_t lanes;
};

struct dl_tensor {
    void *data;
    struct dl_device device;
    int32_t ndim;
    struct dl_dtype dtype;
    const int64_t *shape;
    const int64_t *strides; /* in elements; NULL means row-major */
    uint64_t byte_offset;
};

/* Each struct travels in a PyCapsule with the name above it. A consumer that takes over the tensor
 * renames the capsule, to show that it has been used. */
#define DL_LEGACY_NAME "dltensor"
struct dl_legacy {
    struct dl_tensor tensor;
    void *manager;
    void (*release)(struct dl_legacy *self);
};

#define DL_VERSIONED_NAME "dltensor_versioned"
struct dl_versioned {
    uint32_t major, minor;
    void *manager;
    void (*release)(struct dl_versioned *self);
    uint64_t flags;
    struct dl_tensor tensor;
};

#endif
