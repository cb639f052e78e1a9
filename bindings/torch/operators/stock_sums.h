// Where stock's sums of floats have the bits of the C library's. Stock's rounding depends on the
// path that it takes, and a call on which the two would differ is stock's by design.
#pragma once

#include "call/call.h"

namespace opsift {

// Whether single sums and products of this dtype come out alike: all do but those of 16-bit floats,
// which stock rounds at every step, and of complex numbers, whose products it may fuse.
bool computes_alike(const Tensor &tensor);

// In flush-denormal mode, floats would be flushed on this thread but not on the library's.
inline bool is_flushed(const Tensor &tensor) {
    return (tensor.is_floating_point() || tensor.is_complex()) && denormals_are_flushed();
}

// Whether multiplying the elements of `tensor` by `alpha` never rounds.
bool scales_exactly(const Tensor &tensor, const Scalar &alpha);

// Whether index_put with accumulate rounds as we do, and takes the values in row-major order.
bool puts_as_stock_does(const Tensor &self, const c10::List<std::optional<Tensor>> &indices,
                        const Tensor &values);

// These depend on the processor and on how PyTorch was built, so each tries stock once.

// Whether index_add of slices, and the addition of a sparse tensor, round x + alpha * y only once.
bool stock_fuses_index_add();
bool stock_fuses_sparse_add();

// Whether coalesce adds `count` values in input order. Its sort is stable only for long lines.
bool stock_coalesces_in_order(int64_t count);

} // namespace opsift
