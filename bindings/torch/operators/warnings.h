// The warnings that stock gives for calls that we serve. Their wording varies by release, and users
// filter on it. So stock itself is made to give them, by a call of the same kind on tiny tensors.
#pragma once

#include "call/call.h"

namespace opsift {

// Each does nothing unless the call was served, and stock would have warned.

enum class Write {
    INDEX_FILL,
    MASKED_FILL,
    INDEX_PUT,
    INDEX_PUT_AS_MASKED_FILL // which warns under both names
};

void warn_if_expanded(const Call &call, Write write, const Tensor &target);

void warn_if_byte_condition(const Call &call, const Tensor &condition);

void warn_of_beta_index_reduce(const Call &call);

// For a `source` that was cast to `type`.
void warn_if_imaginary_part_is_lost(const Call &call, const Tensor &source, at::ScalarType type);

// For a served search of at least one value. Stock copies each tensor that is not contiguous.
void warn_if_search_copies(const Tensor &boundaries, const Tensor &values, const Tensor *sorter);

inline void warn_if_search_copies(const Tensor &boundaries, const Scalar & /*value*/,
                                  const Tensor *sorter) {
    warn_if_search_copies(boundaries, Tensor(), sorter);
}

} // namespace opsift
