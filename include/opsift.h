/* opsift: tensor operators that select, order and move data.
 * SPDX-License-Identifier: BSD-3-Clause
 *
 * These rules hold for every function below unless its own comment says otherwise.
 *
 * Results.   Values, dtypes, shapes and strides are those of the PyTorch operator of that name.
 *            A negative `dim` counts from the end; a 0-d tensor takes dim 0 or -1.
 * Order.     NaN ranks above +inf, all NaNs tie, and so do -0 and +0. Ties keep their input order,
 *            on every instruction set and thread count.
 * Inputs.    They are borrowed for the length of the call, in any layout and at any alignment.
 * Outputs.   An `opsift_tensor *` parameter is an output. Pass a zeroed struct to have the result
 *            allocated, and give it to opsift_free() later. Or pass a view of your own memory with
 *            the result's dtype and shape, in any layout. An output that opsift allocated may be
 *            passed again: it is reused if its shape fits and replaced if not. An output must not
 *            overlap itself, an input or another output.
 * Errors.    A call that fails returns the category, leaves a message for opsift_last_error(),
 *            and has changed nothing that the caller can see. Nothing aborts or prints.
 * Threads.   Any number of threads may call at once, and may share inputs and contexts. If another
 *            thread writes to an input during a call, the result is unspecified but no access
 *            leaves a tensor.
 * Stack.     A call takes at most 44 KiB, on its own thread and in each task that it hands to a
 *            context's threads, in an optimised build. The context's functions and the CUDA driver
 *            take theirs on top of that.
 */
#ifndef OPSIFT_H
#define OPSIFT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define OPSIFT_VERSION "0.1.0"
#define OPSIFT_MAX_DIMS 64
#define OPSIFT_ALL_DIMS INT32_MIN /* as a `dim`, where allowed: the flattened tensor */
#define OPSIFT_API __attribute__((visibility("default")))

/* ---- Status ---------------------------------------------------------------------------------- */

typedef enum opsift_status {
    OPSIFT_OK = 0,
    OPSIFT_ERROR_PARAMETER,   /* a null pointer, a malformed tensor, a size that overflows */
    OPSIFT_ERROR_TYPE,        /* a dtype that the argument may not have */
    OPSIFT_ERROR_VALUE,       /* shapes that do not match, overlap, a k or length out of range */
    OPSIFT_ERROR_INDEX,       /* a dim or an index out of range */
    OPSIFT_ERROR_MEMORY,      /* an allocation failed */
    OPSIFT_ERROR_UNSUPPORTED, /* a valid call that opsift does not serve */
    OPSIFT_ERROR_DEVICE       /* tensors on different devices, or a device that failed */
} opsift_status;

/* The category in a word, such as "index". The string is static. */
OPSIFT_API const char *opsift_status_name(opsift_status status);

/* The message of this thread's latest failed call: the operator, the argument and the offending
 * value. It is valid until this thread's next call. */
OPSIFT_API const char *opsift_last_error(void);

/* ---- Tensors --------------------------------------------------------------------------------- */

typedef enum opsift_dtype {
    OPSIFT_NO_DTYPE = 0, /* marks an output that is still to be allocated */
    OPSIFT_BOOL,         /* one byte; anything but 0 is true */
    OPSIFT_UINT8,
    OPSIFT_UINT16,
    OPSIFT_UINT32,
    OPSIFT_UINT64,
    OPSIFT_INT8,
    OPSIFT_INT16,
    OPSIFT_INT32,
    OPSIFT_INT64,
    OPSIFT_FLOAT16,
    OPSIFT_BFLOAT16,
    OPSIFT_FLOAT32,
    OPSIFT_FLOAT64,
    /* Complex numbers are moved and cast, but have no order. */
    OPSIFT_COMPLEX32,
    OPSIFT_COMPLEX64,
    OPSIFT_COMPLEX128,
    /* The 8-bit floats are only moved. */
    OPSIFT_FLOAT8_E4M3FN,
    OPSIFT_FLOAT8_E4M3FNUZ,
    OPSIFT_FLOAT8_E5M2,
    OPSIFT_FLOAT8_E5M2FNUZ,
    OPSIFT_FLOAT8_E8M0FNU,
    OPSIFT_DTYPE_COUNT
} opsift_dtype;

/* Bytes per element; 0 for a value that is no dtype. */
OPSIFT_API size_t opsift_dtype_size(opsift_dtype dtype);

/* PyTorch's name for the dtype, such as "bfloat16". The string is static. */
OPSIFT_API const char *opsift_dtype_name(opsift_dtype dtype);

typedef enum opsift_device_type { OPSIFT_CPU = 0, OPSIFT_CUDA } opsift_device_type;

typedef struct opsift_device {
    opsift_device_type type;
    int index;
} opsift_device;

/* A strided view. It owns nothing unless `owner` is set. */
typedef struct opsift_tensor {
    void *data; /* the element at coordinate (0, ..., 0) */
    opsift_dtype dtype;
    int ndim; /* 0 to OPSIFT_MAX_DIMS */
    const int64_t *shape;
    const int64_t *strides; /* in elements, zero and negative too; NULL means row-major */
    opsift_device device;
    bool is_number; /* a 0-d tensor that stands for a plain number, as in where(mask, x, 0.5) */
    void *owner;    /* set by whatever allocated an output; NULL in a borrowed view */
} opsift_tensor;

/* Plain numbers as arguments, valid to the end of the enclosing block (C only). A number takes the
 * dtype of the tensors beside it where it is of their kind, and must be within that dtype's range.
 */
#define OPSIFT_NUMBER(type, dtype_, value)                                                         \
    (&(const opsift_tensor){.data = &(type){(value)}, .dtype = (dtype_), .is_number = true})
#define OPSIFT_INT(value) OPSIFT_NUMBER(int64_t, OPSIFT_INT64, value)
#define OPSIFT_REAL(value) OPSIFT_NUMBER(double, OPSIFT_FLOAT64, value)

/* Frees an output that opsift allocated, and zeroes the struct. It does nothing to NULL or to a
 * borrowed view. Outputs made by an opsift_factory are that factory's to free. */
OPSIFT_API void opsift_free(opsift_tensor *tensor);

/* ---- Context --------------------------------------------------------------------------------- */

/* Raw memory, at any alignment. Both functions run on the calling thread. */
typedef struct opsift_allocator {
    void *(*allocate)(void *user, size_t bytes, opsift_device device); /* NULL on failure */
    void (*release)(void *user, void *memory, opsift_device device);
    void *user;
} opsift_allocator;

/* The default CPU memory, for a factory that wants its speed. It is aligned to 64 bytes, and NULL
 * on failure. Released blocks of 128 KiB or more are kept for reuse, 64 MiB in all. Any thread may
 * release a block, and NULL is ignored. */
OPSIFT_API void *opsift_allocate(size_t bytes);
OPSIFT_API void opsift_release(void *memory);

/* Makes outputs as objects of a framework's own. Both functions run on the calling thread. */
typedef struct opsift_factory {
    /* `*tensor` arrives with the wanted dtype, device, shape and strides, and with the `owner` of
     * the output argument that it is to replace. Set `data`, and point `shape` and `strides` at
     * copies that outlive the call. Return false on failure. */
    bool (*create)(void *user, opsift_tensor *tensor);
    /* Undoes `create` when the call fails later on. May be NULL. */
    void (*destroy)(void *user, opsift_tensor *tensor);
    void *user;
} opsift_factory;

typedef void opsift_task(void *argument, int index);

typedef struct opsift_threads {
    /* Calls task(argument, i) for each i in [0, tasks), in any order and on any threads, and
     * returns when all are done. Tasks never wait for each other. NULL selects opsift's pool. */
    void (*run)(void *user, int tasks, opsift_task *task, void *argument);
    void *user;
    int count; /* the most tasks in one `run`; 0 selects opsift_default_threads() */
} opsift_threads;

/* Runs the tasks in opsift's pool, for a `run` whose own threads cannot take them at the moment. It
 * never waits for a thread that has not begun a task: the caller runs whichever nobody has taken.
 * The pool's threads start when a call first needs them, and end before a fork(). */
OPSIFT_API void opsift_run_in_pool(int tasks, opsift_task *task, void *argument);

/* Where a call gets its resources. A NULL context, or a zeroed member, selects the default. */
typedef struct opsift_context {
    opsift_allocator memory; /* scratch, and the data of outputs unless there is a factory */
    opsift_factory outputs;
    opsift_threads threads;
    /* The CUDA stream that gets the work; a call returns before that is done. `memory` must not
     * give what is released to another stream until this one has caught up. */
    void *stream;
    /* On CUDA, do not wait to learn whether the indices are good. A bad one then fails an assertion
     * on the device, as in PyTorch, which ends all use of the device by this process. The `q` of
     * a quantile may then be on the device too, and is checked in the same way. */
    bool defers_checks;
} opsift_context;

/* Waits until `device` has done the work on the context's stream. It fails, and says why, if the
 * build has no kernels for the device, if the device or its driver is missing, or if the work
 * failed. On CUDA, tensors must be aligned to their elements; docs/cuda.md has the rest. */
OPSIFT_API opsift_status opsift_synchronize(const opsift_context *context, opsift_device device);

/* The library's version, which may be newer than this header's OPSIFT_VERSION. */
OPSIFT_API const char *opsift_version(void);

/* The instruction set in use: "avx512", "avx2", "neon" or "portable". It is the best that the
 * processor has, capped by OPSIFT_ISA in the environment at the first call. */
OPSIFT_API const char *opsift_isa(void);

/* The number of threads that a default context uses: OPSIFT_NUM_THREADS from the environment, or
 * else the least of OMP_NUM_THREADS, the CPUs that the process may run on, and its container's CPU
 * quota. It is read once. */
OPSIFT_API int opsift_default_threads(void);

/* ---- Building blocks ------------------------------------------------------------------------- */

/* The shape that `count` tensors broadcast to. `shape` has room for OPSIFT_MAX_DIMS sizes. */
OPSIFT_API opsift_status opsift_broadcast_shape(const opsift_tensor *tensors, int64_t count,
                                                int *ndim, int64_t *shape);

/* The dtype that `count` tensors promote to. Numbers yield to 0-d tensors, and those to tensors
 * with dimensions, unless they are of a higher kind (bool, integer, float, complex). */
OPSIFT_API opsift_status opsift_result_type(const opsift_tensor *tensors, int64_t count,
                                            opsift_dtype *dtype);

typedef enum opsift_overlap {
    OPSIFT_DISJOINT,  /* no byte in common, even if the two interleave */
    OPSIFT_IDENTICAL, /* the same elements at the same coordinates */
    OPSIFT_OVERLAPS   /* anything else, or strides too tangled to decide quickly */
} opsift_overlap;

OPSIFT_API opsift_status opsift_find_overlap(const opsift_tensor *a, const opsift_tensor *b,
                                             opsift_overlap *overlap);

/* Checks, allocates or replaces `out` as an operator would for a row-major result with the dtype,
 * device and shape of `like`. No element is read or written, and `like->data` may be NULL. */
OPSIFT_API opsift_status opsift_prepare_output(const opsift_context *context,
                                               const opsift_tensor *like, opsift_tensor *out);

/* Broadcasts `source` to the shape of `target`, casts it and stores it there. A float becomes an
 * integer by truncation; it saturates, and NaN gives 0. Integers wrap. */
OPSIFT_API opsift_status opsift_copy(const opsift_context *context, const opsift_tensor *source,
                                     const opsift_tensor *target);

/* `input` in another dtype, cast as by opsift_copy(), with its dimensions in the same order. */
OPSIFT_API opsift_status opsift_cast(const opsift_context *context, const opsift_tensor *input,
                                     opsift_dtype dtype, opsift_tensor *out);

typedef enum opsift_memory_format {
    OPSIFT_PRESERVE_FORMAT, /* the dimensions in the input's order */
    OPSIFT_CONTIGUOUS_FORMAT,
    OPSIFT_CHANNELS_LAST /* dimension 1 innermost, for 4 or 5 dimensions */
} opsift_memory_format;

/* A dense copy of `input`. */
OPSIFT_API opsift_status opsift_clone(const opsift_context *context, const opsift_tensor *input,
                                      opsift_memory_format format, opsift_tensor *out);

/* Sets every element of `target` to `value`: a number or 0-d tensor within the dtype's range. */
OPSIFT_API opsift_status opsift_fill(const opsift_context *context, const opsift_tensor *target,
                                     const opsift_tensor *value);

/* ---- Storage formats ------------------------------------------------------------------------- */

/* Ways to store one plain tensor, as the tool chains of NPUs name them. Divisions round up. */
typedef enum opsift_format {
    OPSIFT_ND,        /* the plain tensor itself */
    OPSIFT_NCHW,      /* the same, with 4 dimensions */
    OPSIFT_NHWC,      /* (N, H, W, C) */
    OPSIFT_NC1HWC0,   /* (N, C / 16, H, W, 16) */
    OPSIFT_FRACTAL_NZ /* (..., M, N) as (..., N / n0, M / 16, 16, n0); n0 is 16, or 32 for bytes */
} opsift_format;

/* `input`, stored as `from`, in the format `to`: row-major, with blocks padded with zeros. `shape`
 * has `ndim` sizes: those of the plain tensor, in the order (N, H, W, C) if `to` is OPSIFT_NHWC. It
 * may be NULL unless `from` is OPSIFT_NC1HWC0 or OPSIFT_FRACTAL_NZ, whose padding hides it. */
OPSIFT_API opsift_status opsift_format_cast(const opsift_context *context,
                                            const opsift_tensor *input, opsift_format from,
                                            opsift_format to, int ndim, const int64_t *shape,
                                            opsift_tensor *out);

/* ---- Joining and packing --------------------------------------------------------------------- */

/* Joins `count` tensors of one shape along a new dimension. Their dtypes are promoted; a given
 * `out` may have any dtype of that kind or a higher one. */
OPSIFT_API opsift_status opsift_stack(const opsift_context *context, const opsift_tensor *tensors,
                                      int64_t count, int dim, opsift_tensor *out);

/* The same along an existing dimension. Tensors of shape (0) only take part in the promotion. */
OPSIFT_API opsift_status opsift_cat(const opsift_context *context, const opsift_tensor *tensors,
                                    int64_t count, int dim, opsift_tensor *out);

typedef enum opsift_side { OPSIFT_RIGHT, OPSIFT_LEFT } opsift_side;

/* Stacks `count` sequences, padded on `side` to the longest: (time, batch, ...), or with
 * `batch_first` (batch, time, ...). The first sets the dtype and the trailing shape, to which the
 * others are cast and broadcast. `padding` is a number or 0-d tensor; NULL means zero. */
OPSIFT_API opsift_status opsift_pad_sequence(const opsift_context *context,
                                             const opsift_tensor *sequences, int64_t count,
                                             bool batch_first, const opsift_tensor *padding,
                                             opsift_side side, opsift_tensor *out);

/* Drops the padding from `input`, of shape (time, batch, ...) or with `batch_first` (batch, time,
 * ...). `lengths` is int64, on the CPU, never rising, and within [1, time]. `data` gets the rows
 * step by step, and `batch_sizes` (int64, on the CPU) the number of rows in each step. */
OPSIFT_API opsift_status opsift_pack_padded_sequence(const opsift_context *context,
                                                     const opsift_tensor *input,
                                                     const opsift_tensor *lengths, bool batch_first,
                                                     opsift_tensor *data,
                                                     opsift_tensor *batch_sizes);

/* The inverse of packing, and so its backward too. `batch_sizes` is int64, on the CPU, positive and
 * never rising. `padding` is a number or 0-d tensor; NULL means zero. `total_length` is the size of
 * the time dimension; 0 or less means the number of steps. Time varies slowest in memory, with
 * `batch_first` too. `lengths` may be NULL. */
OPSIFT_API opsift_status opsift_pad_packed_sequence(const opsift_context *context,
                                                    const opsift_tensor *data,
                                                    const opsift_tensor *batch_sizes,
                                                    bool batch_first, const opsift_tensor *padding,
                                                    int64_t total_length, opsift_tensor *out,
                                                    opsift_tensor *lengths);

/* ---- Masks ----------------------------------------------------------------------------------- */

/* `a` where `condition` (bool or uint8) is true and `b` elsewhere. All three broadcast; `a` and `b`
 * are promoted, and may be numbers. `out` may be identical to an input. */
OPSIFT_API opsift_status opsift_where(const opsift_context *context, const opsift_tensor *condition,
                                      const opsift_tensor *a, const opsift_tensor *b,
                                      opsift_tensor *out);

/* The coordinates of the nonzero elements in row-major order: int64, of shape (count, ndim). It is
 * allocated column by column, so each column is one of the vectors of where(condition). */
OPSIFT_API opsift_status opsift_nonzero(const opsift_context *context, const opsift_tensor *input,
                                        opsift_tensor *out);

/* The number of nonzero elements, as a 0-d int64 tensor. NaN counts; -0 does not. */
OPSIFT_API opsift_status opsift_count_nonzero(const opsift_context *context,
                                              const opsift_tensor *input, opsift_tensor *out);

/* The elements of `input` where the bool `mask` is true, in row-major order. Both broadcast. */
OPSIFT_API opsift_status opsift_masked_select(const opsift_context *context,
                                              const opsift_tensor *input, const opsift_tensor *mask,
                                              opsift_tensor *out);

/* `input` with `value`, a number or 0-d tensor within the dtype's range, where the bool `mask` is
 * true. Both broadcast. `out` may be identical to `input`. */
OPSIFT_API opsift_status opsift_masked_fill(const opsift_context *context,
                                            const opsift_tensor *input, const opsift_tensor *mask,
                                            const opsift_tensor *value, opsift_tensor *out);

/* The same in place; only `mask` broadcasts. `target` may overlap itself, or be the mask. */
OPSIFT_API opsift_status opsift_masked_fill_(const opsift_context *context,
                                             const opsift_tensor *target, const opsift_tensor *mask,
                                             const opsift_tensor *value);

/* `input` with successive elements of `source` where the bool `mask` is true, both taken in
 * row-major order. `input` and `mask` broadcast. `source` has the input's dtype and enough
 * elements. `out` may be identical to `input`. */
OPSIFT_API opsift_status opsift_masked_scatter(const opsift_context *context,
                                               const opsift_tensor *input,
                                               const opsift_tensor *mask,
                                               const opsift_tensor *source, opsift_tensor *out);

/* The same in place; only `mask` broadcasts. */
OPSIFT_API opsift_status opsift_masked_scatter_(const opsift_context *context,
                                                const opsift_tensor *target,
                                                const opsift_tensor *mask,
                                                const opsift_tensor *source);

/* ---- Indices --------------------------------------------------------------------------------- */

/* `input` with the slices at `index` along `dim` set to `value`, a number or 0-d tensor within the
 * dtype's range. `index` is int64, 0-d or 1-D, within [-size, size), and may repeat. `out` may be
 * identical to `input`. */
OPSIFT_API opsift_status opsift_index_fill(const opsift_context *context,
                                           const opsift_tensor *input, int dim,
                                           const opsift_tensor *index, const opsift_tensor *value,
                                           opsift_tensor *out);

/* The same in place. `target` may overlap itself. */
OPSIFT_API opsift_status opsift_index_fill_(const opsift_context *context,
                                            const opsift_tensor *target, int dim,
                                            const opsift_tensor *index, const opsift_tensor *value);

/* `input` with slice index[i] along `dim` set to slice i of `source`. `index` is int64, 0-d or 1-D,
 * within [0, size); where it repeats, the last one wins. `source` has the input's dtype and shape,
 * but one slice for each index. `out` may be identical to `input`. */
OPSIFT_API opsift_status opsift_index_copy(const opsift_context *context,
                                           const opsift_tensor *input, int dim,
                                           const opsift_tensor *index, const opsift_tensor *source,
                                           opsift_tensor *out);

/* The same in place. */
OPSIFT_API opsift_status opsift_index_copy_(const opsift_context *context,
                                            const opsift_tensor *target, int dim,
                                            const opsift_tensor *index,
                                            const opsift_tensor *source);

/* The slices at `index` along `dim`. `index` is int32 or int64, 0-d or 1-D, within [0, size). */
OPSIFT_API opsift_status opsift_index_select(const opsift_context *context,
                                             const opsift_tensor *input, int dim,
                                             const opsift_tensor *index, opsift_tensor *out);

/* The elements at the row-major positions in `index`: int64, of any shape, within [-size, size). */
OPSIFT_API opsift_status opsift_take(const opsift_context *context, const opsift_tensor *input,
                                     const opsift_tensor *index, opsift_tensor *out);

/* out[i][j] = input[index[i][j]][j] for dim 0, and likewise for others. `index` is int32 or int64,
 * within [0, size), with the input's number of dimensions, and no larger than it outside `dim`. */
OPSIFT_API opsift_status opsift_gather(const opsift_context *context, const opsift_tensor *input,
                                       int dim, const opsift_tensor *index, opsift_tensor *out);

/* `input` with out[index[i][j]][j] = source[i][j] for dim 0, and likewise for others. `index` is as
 * for opsift_gather(); where it repeats, the last one wins. `source` is a number, or a tensor of
 * the input's dtype no smaller than `index`. `out` may be identical to `input`. */
OPSIFT_API opsift_status opsift_scatter(const opsift_context *context, const opsift_tensor *input,
                                        int dim, const opsift_tensor *index,
                                        const opsift_tensor *source, opsift_tensor *out);

/* The same in place. */
OPSIFT_API opsift_status opsift_scatter_(const opsift_context *context, const opsift_tensor *target,
                                         int dim, const opsift_tensor *index,
                                         const opsift_tensor *source);

/* input[:, ..., :, indices...], with the first entry of `indices` at `dim`. An entry is one of:
 *   - an int32 or int64 tensor or number, within [-size, size);
 *   - a bool mask with the shape of the dimensions that it covers, which stands for the coordinates
 *     of its true elements;
 *   - a zeroed struct, which stands for `:`.
 * The indices broadcast together. Their shape takes the place of the indexed dimensions, or comes
 * first if a `:` lies between two of them; numbers count here too, as in NumPy. More than 4 tensors
 * are unsupported. Beside another tensor, a mask counts once for each of its dimensions unless one
 * stride walks those of `input`. */
OPSIFT_API opsift_status opsift_index(const opsift_context *context, const opsift_tensor *input,
                                      int dim, const opsift_tensor *indices, int count,
                                      opsift_tensor *out);

/* target[:, ..., :, indices...] = values, with indices as for opsift_index(); where they repeat,
 * the last one wins. `values` is a number, or a tensor of the target's dtype that broadcasts to the
 * selection; where a mask is the only tensor among the indices, a 0-d tensor counts as a number.
 * `target` may overlap itself. */
OPSIFT_API opsift_status opsift_index_put_(const opsift_context *context,
                                           const opsift_tensor *target, int dim,
                                           const opsift_tensor *indices, int count,
                                           const opsift_tensor *values);

/* ---- Order ----------------------------------------------------------------------------------- */

/* How a rank that falls between two elements becomes a value. */
typedef enum opsift_interpolation {
    OPSIFT_LINEAR,
    OPSIFT_LOWER,
    OPSIFT_HIGHER,
    OPSIFT_MIDPOINT,
    OPSIFT_NEAREST, /* a half goes to the even rank */
    /* Added to one of those, it rounds the rank to the input's dtype, as PyTorch did before 2.14.
     * A line of over 2^24 elements keeps its exact ranks. */
    OPSIFT_ROUNDED_RANK = 8
} opsift_interpolation;

/* The k-th smallest element along `dim`, counting from 1, and its int64 index: entry k - 1 of a
 * stable sort. */
OPSIFT_API opsift_status opsift_kthvalue(const opsift_context *context, const opsift_tensor *input,
                                         int64_t k, int dim, bool keepdim, opsift_tensor *values,
                                         opsift_tensor *indices);

/* The lower middle element along `dim`, or the first NaN, and its int64 index. With OPSIFT_ALL_DIMS
 * the result is 0-d, `keepdim` is ignored and `indices` must be NULL. */
OPSIFT_API opsift_status opsift_median(const opsift_context *context, const opsift_tensor *input,
                                       int dim, bool keepdim, opsift_tensor *values,
                                       opsift_tensor *indices);

/* The same among the elements that are not NaN, if there are any. */
OPSIFT_API opsift_status opsift_nanmedian(const opsift_context *context, const opsift_tensor *input,
                                          int dim, bool keepdim, opsift_tensor *values,
                                          opsift_tensor *indices);

/* The quantiles of a float32 or float64 `input` along `dim` or OPSIFT_ALL_DIMS; NaN where there is
 * a NaN. `q` is within [0, 1] and on the CPU: a number, or a 0-d or 1-D tensor of the input's
 * dtype. A 1-D `q` becomes the first dimension of the result. Unlike PyTorch's, the interpolation
 * never overflows, and gives an infinity beside one: it is NaN only between -inf and inf. */
OPSIFT_API opsift_status opsift_quantile(const opsift_context *context, const opsift_tensor *input,
                                         const opsift_tensor *q, int dim, bool keepdim,
                                         opsift_interpolation interpolation, opsift_tensor *out);

/* The same among the elements that are not NaN, if there are any. */
OPSIFT_API opsift_status opsift_nanquantile(const opsift_context *context,
                                            const opsift_tensor *input, const opsift_tensor *q,
                                            int dim, bool keepdim,
                                            opsift_interpolation interpolation, opsift_tensor *out);

/* The entries of the counts that opsift_sieve() gives. Each element is in one of the first five. */
typedef enum opsift_sieve_count {
    OPSIFT_BELOW,
    OPSIFT_AT_LOW,
    OPSIFT_BETWEEN,
    OPSIFT_AT_HIGH, /* 0 if the two bounds tie */
    OPSIFT_ABOVE,
    OPSIFT_NANS,
    OPSIFT_SIEVE_COUNTS
} opsift_sieve_count;

/* One step of a selection over data that is in several places; PyTorch has no such operator. `low`
 * and `high` are numbers or 0-d tensors within the dtype's range, and in that order. `counts`
 * (int64, on the CPU) gets how many elements rank below, at, between and above them. `between` gets
 * those strictly between, in row-major order and with -0 as +0. */
OPSIFT_API opsift_status opsift_sieve(const opsift_context *context, const opsift_tensor *input,
                                      const opsift_tensor *low, const opsift_tensor *high,
                                      opsift_tensor *between, opsift_tensor *counts);

/* The first `k` entries of a stable sort along `dim`, descending if `largest`, and their int64
 * indices. Without `sorted`, more than OPSIFT_TOPK_ALWAYS_SORTED of them come in input order.
 * `values` may be identical to `input`. */
OPSIFT_API opsift_status opsift_topk(const opsift_context *context, const opsift_tensor *input,
                                     int64_t k, int dim, bool largest, bool sorted,
                                     opsift_tensor *values, opsift_tensor *indices);
#define OPSIFT_TOPK_ALWAYS_SORTED 128

/* A stable sort along `dim`, and the int64 indices of its elements. `values` may be identical to
 * `input`. `indices` may be NULL, which is faster and gives the same values, bit for bit. */
OPSIFT_API opsift_status opsift_sort(const opsift_context *context, const opsift_tensor *input,
                                     int dim, bool descending, opsift_tensor *values,
                                     opsift_tensor *indices);

/* The indices alone. */
OPSIFT_API opsift_status opsift_argsort(const opsift_context *context, const opsift_tensor *input,
                                        int dim, bool descending, opsift_tensor *indices);

/* The distinct slices along `dim`, or with OPSIFT_ALL_DIMS the distinct elements, in ascending
 * order. The first of each kind stands for it, and a NaN equals nothing. `inverse` gets the place
 * of each slice or element in `values`, and `counts` how often each occurs: both are int64, and may
 * be NULL. */
OPSIFT_API opsift_status opsift_unique(const opsift_context *context, const opsift_tensor *input,
                                       int dim, opsift_tensor *values, opsift_tensor *inverse,
                                       opsift_tensor *counts);

/* The same without sorting: only equal neighbours merge. */
OPSIFT_API opsift_status opsift_unique_consecutive(const opsift_context *context,
                                                   const opsift_tensor *input, int dim,
                                                   opsift_tensor *values, opsift_tensor *inverse,
                                                   opsift_tensor *counts);

/* ---- Extremes and modes ---------------------------------------------------------------------- */

/* The first largest element along `dim` or OPSIFT_ALL_DIMS, and its int64 index. A NaN is both the
 * largest and the smallest element here. An index into the whole tensor counts in row-major order.
 * `indices` may be NULL, and "first" then means first in memory if the tensor is taken whole. */
OPSIFT_API opsift_status opsift_max(const opsift_context *context, const opsift_tensor *input,
                                    int dim, bool keepdim, opsift_tensor *values,
                                    opsift_tensor *indices);

/* The same for the smallest. */
OPSIFT_API opsift_status opsift_min(const opsift_context *context, const opsift_tensor *input,
                                    int dim, bool keepdim, opsift_tensor *values,
                                    opsift_tensor *indices);

/* The indices alone, of opsift_max() and of opsift_min(). */
OPSIFT_API opsift_status opsift_argmax(const opsift_context *context, const opsift_tensor *input,
                                       int dim, bool keepdim, opsift_tensor *indices);
OPSIFT_API opsift_status opsift_argmin(const opsift_context *context, const opsift_tensor *input,
                                       int dim, bool keepdim, opsift_tensor *indices);

/* The values of both, in one pass. */
OPSIFT_API opsift_status opsift_aminmax(const opsift_context *context, const opsift_tensor *input,
                                        int dim, bool keepdim, opsift_tensor *min,
                                        opsift_tensor *max);

/* The largest element along `dim` up to each position, and its int64 index. Of equal elements the
 * last wins, and a NaN beats every number. */
OPSIFT_API opsift_status opsift_cummax(const opsift_context *context, const opsift_tensor *input,
                                       int dim, opsift_tensor *values, opsift_tensor *indices);

/* The same for the smallest. A NaN beats every number here too. */
OPSIFT_API opsift_status opsift_cummin(const opsift_context *context, const opsift_tensor *input,
                                       int dim, opsift_tensor *values, opsift_tensor *indices);

/* The smallest of the most frequent values along `dim`: its last element, and that one's int64
 * index. A NaN equals nothing, so the result is the last NaN only if there is no number. */
OPSIFT_API opsift_status opsift_mode(const opsift_context *context, const opsift_tensor *input,
                                     int dim, bool keepdim, opsift_tensor *values,
                                     opsift_tensor *indices);

/* ---- Histograms ------------------------------------------------------------------------------ */

/* These allow 2^30 bins. Counts are exact until they are rounded to the result's dtype, and weights
 * are added in row-major order. A NaN, or an element outside the range, is in no bin. The last bin
 * holds its upper edge too. A range whose width in the input's precision is 0, or overflows when
 * multiplied by `bins`, is unsupported. */

/* How many of the floats in `input` lie in each of `bins` equal parts of [min, max]. If the two are
 * equal, the range is that of the elements. The result has the input's dtype. The bins of 16-bit
 * floats are found in float32. */
OPSIFT_API opsift_status opsift_histc(const opsift_context *context, const opsift_tensor *input,
                                      int64_t bins, double min, double max, opsift_tensor *out);

/* The same for float32 and float64, but an element is compared with the `edges`, which are given
 * back too. `range` is two numbers, or NULL for that of the elements. `weight` is NULL, or has the
 * input's dtype and shape. With `density`, each bin is divided by the sum of all and by its width.
 */
OPSIFT_API opsift_status opsift_histogram(const opsift_context *context, const opsift_tensor *input,
                                          int64_t bins, const double *range,
                                          const opsift_tensor *weight, bool density,
                                          opsift_tensor *hist, opsift_tensor *edges);

/* The same between the edges in `bins`, an ascending vector of the input's dtype. */
OPSIFT_API opsift_status opsift_histogram_with_edges(const opsift_context *context,
                                                     const opsift_tensor *input,
                                                     const opsift_tensor *bins,
                                                     const opsift_tensor *weight, bool density,
                                                     opsift_tensor *hist, opsift_tensor *edges);

/* How often each of 0, 1, 2 and so on occurs in a vector of integers, none of them negative: int64,
 * up to the largest, and with at least `minlength` entries. With real `weights` of the same shape,
 * and an input that is not empty, it is their sums: float32 if they are, and otherwise float64. */
OPSIFT_API opsift_status opsift_bincount(const opsift_context *context, const opsift_tensor *input,
                                         const opsift_tensor *weights, int64_t minlength,
                                         opsift_tensor *out);

/* ---- Accumulation ---------------------------------------------------------------------------- */

/* These scatters combine each value with the element that it is sent to. Values that meet there are
 * taken in row-major order, so results have the same bits on any number of threads. Integers wrap,
 * and bools add by OR and multiply by AND. 16-bit floats are added and multiplied in float32, and
 * rounded once at the end; that may change the bits of any NaN in the input. The 8-bit floats are
 * refused. All run only on the CPU. */

typedef enum opsift_reduction {
    OPSIFT_SUM,
    OPSIFT_PROD,
    OPSIFT_MEAN, /* not of bools; that of integers is rounded down */
    OPSIFT_AMAX, /* NaN if any value is NaN; of -0 and +0, the first */
    OPSIFT_AMIN  /* likewise */
} opsift_reduction;

/* As opsift_scatter(), with out[index[i][j]][j] += source[i][j]. */
OPSIFT_API opsift_status opsift_scatter_add(const opsift_context *context,
                                            const opsift_tensor *input, int dim,
                                            const opsift_tensor *index, const opsift_tensor *source,
                                            opsift_tensor *out);

/* The same in place. */
OPSIFT_API opsift_status opsift_scatter_add_(const opsift_context *context,
                                             const opsift_tensor *target, int dim,
                                             const opsift_tensor *index,
                                             const opsift_tensor *source);

/* The same with any reduction. With `include_self`, an element of `input` is the first of its own
 * values. An element that gets no value from `source` stays as it is in either case. */
OPSIFT_API opsift_status opsift_scatter_reduce(
    const opsift_context *context, const opsift_tensor *input, int dim, const opsift_tensor *index,
    const opsift_tensor *source, opsift_reduction reduction, bool include_self, opsift_tensor *out);

/* The same in place. */
OPSIFT_API opsift_status opsift_scatter_reduce_(const opsift_context *context,
                                                const opsift_tensor *target, int dim,
                                                const opsift_tensor *index,
                                                const opsift_tensor *source,
                                                opsift_reduction reduction, bool include_self);

/* `input` with `alpha` times slice i of `source` added to slice index[i] along `dim`. `index` is
 * int32 or int64, 0-d or 1-D, within [0, size). `source` has the input's dtype and shape, but one
 * slice for each index. `alpha` is a number or 0-d tensor, and NULL means 1. For real floats, the
 * product and the sum are rounded only once. `out` may be identical to `input`. */
OPSIFT_API opsift_status opsift_index_add(const opsift_context *context, const opsift_tensor *input,
                                          int dim, const opsift_tensor *index,
                                          const opsift_tensor *source, const opsift_tensor *alpha,
                                          opsift_tensor *out);

/* The same in place. */
OPSIFT_API opsift_status opsift_index_add_(const opsift_context *context,
                                           const opsift_tensor *target, int dim,
                                           const opsift_tensor *index, const opsift_tensor *source,
                                           const opsift_tensor *alpha);

/* Slices as for opsift_index_add(), reduced as by opsift_scatter_reduce(). */
OPSIFT_API opsift_status opsift_index_reduce(
    const opsift_context *context, const opsift_tensor *input, int dim, const opsift_tensor *index,
    const opsift_tensor *source, opsift_reduction reduction, bool include_self, opsift_tensor *out);

/* The same in place. */
OPSIFT_API opsift_status opsift_index_reduce_(const opsift_context *context,
                                              const opsift_tensor *target, int dim,
                                              const opsift_tensor *index,
                                              const opsift_tensor *source,
                                              opsift_reduction reduction, bool include_self);

/* As opsift_index_put_(), but it adds `values`: PyTorch's index_put_ with accumulate=True. They are
 * a number, or have the target's dtype. Even a lone mask counts as its coordinates do, and `target`
 * must not overlap itself. */
OPSIFT_API opsift_status opsift_index_put_add_(const opsift_context *context,
                                               const opsift_tensor *target, int dim,
                                               const opsift_tensor *indices, int count,
                                               const opsift_tensor *values);

/* ---- Counts ---------------------------------------------------------------------------------- */

/* The number of nonzero elements along the `count` distinct dimensions in `dims`, as int64. For
 * bools that is their sum. NULL and 0 stand for all dimensions, and an empty list for none. */
OPSIFT_API opsift_status opsift_count_nonzero_along(const opsift_context *context,
                                                    const opsift_tensor *input, const int64_t *dims,
                                                    int count, bool keepdim, opsift_tensor *out);

/* Whether any of those elements is nonzero. The result is uint8 if the input is, and otherwise
 * bool; a given `out` may be either. */
OPSIFT_API opsift_status opsift_any(const opsift_context *context, const opsift_tensor *input,
                                    const int64_t *dims, int count, bool keepdim,
                                    opsift_tensor *out);

/* Whether all of them are, which is true of none. */
OPSIFT_API opsift_status opsift_all(const opsift_context *context, const opsift_tensor *input,
                                    const int64_t *dims, int count, bool keepdim,
                                    opsift_tensor *out);

/* ---- Searches -------------------------------------------------------------------------------- */

/* These compare exact values, whatever the two dtypes. But as in PyTorch, a number or 0-d tensor of
 * floats is first rounded to the floats beside it, if it is within their range. */

/* For each of `values`, how many entries of `sorted_sequence` rank below it, or with `right` not
 * above it. The result is int64, or int32 with `out_int32`. `sorted_sequence` is a vector, or has a
 * row for each row of `values`. `sorter` is NULL, or holds the int64 indices that sort each row. In
 * a row that is not sorted, the result is where bisection ends. */
OPSIFT_API opsift_status opsift_searchsorted(const opsift_context *context,
                                             const opsift_tensor *sorted_sequence,
                                             const opsift_tensor *values, bool out_int32,
                                             bool right, const opsift_tensor *sorter,
                                             opsift_tensor *out);

/* The same for a vector of `boundaries`. */
OPSIFT_API opsift_status opsift_bucketize(const opsift_context *context, const opsift_tensor *input,
                                          const opsift_tensor *boundaries, bool out_int32,
                                          bool right, opsift_tensor *out);

/* Whether each of `elements` equals one of `test_elements`, or with `invert` none. Either may be a
 * number. A NaN equals nothing. */
OPSIFT_API opsift_status opsift_isin(const opsift_context *context, const opsift_tensor *elements,
                                     const opsift_tensor *test_elements, bool invert,
                                     opsift_tensor *out);

/* ---- Running sums and repeats ---------------------------------------------------------------- */

/* The running sums along `dim` of `input` cast to `dtype`. OPSIFT_NO_DTYPE selects that of a given
 * `out`, or else int64 for bools and integers, or else the input's. Integers wrap. Floats are added
 * in order, and each sum is rounded from a float64, or for the 16-bit floats from a float32. The
 * bits of a NaN are unspecified. `out` may be identical to an `input` of its dtype. */
OPSIFT_API opsift_status opsift_cumsum(const opsift_context *context, const opsift_tensor *input,
                                       int dim, opsift_dtype dtype, opsift_tensor *out);

/* Slice i of `input` along `dim`, repeats[i] times over. With OPSIFT_ALL_DIMS the slices are the
 * elements, in row-major order. `repeats` is a vector of integers, or one for all slices. A NULL
 * `input` stands for 0, 1, 2 and so on: int32 if `repeats` is, and otherwise int64. `output_size`
 * is the result's size along `dim`, which is checked, or -1. */
OPSIFT_API opsift_status opsift_repeat_interleave(const opsift_context *context,
                                                  const opsift_tensor *input,
                                                  const opsift_tensor *repeats, int dim,
                                                  int64_t output_size, opsift_tensor *out);

/* For each element of `input`, a row of `num_classes` zeros with a 1 at that index. Both tensors
 * are int64. With -1 classes, the largest element is the last class. */
OPSIFT_API opsift_status opsift_one_hot(const opsift_context *context, const opsift_tensor *input,
                                        int64_t num_classes, opsift_tensor *out);

#ifdef __cplusplus
}
#endif

#endif /* OPSIFT_H */
