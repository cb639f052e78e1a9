/* Tensors from and to other frameworks. */
#ifndef OPSIFT_PYTHON_DLPACK_H
#define OPSIFT_PYTHON_DLPACK_H

#include "dlpack_abi.h"
#include "python_call.h"

bool dlpack_prepare(void);

bool is_dlpack_producer(PyObject *object);

/* Views the producer's memory until the call ends. */
bool dlpack_take(struct python_call *call, const char *name, PyObject *producer, enum access access,
                 opsift_tensor *tensor);

struct dl_device dlpack_device(opsift_device device);

/* Capsules that keep `owner` alive, and with it the data, shape and strides of `tensor`. */
PyObject *dlpack_legacy_capsule(const opsift_tensor *tensor, PyObject *owner);
PyObject *dlpack_versioned_capsule(const opsift_tensor *tensor, PyObject *owner, uint64_t flags);

#endif
