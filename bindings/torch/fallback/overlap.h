// Calls that write to memory which they also read. The C library refuses them. Stock raises where
// both tensors are dense, and otherwise reads what it has just overwritten.
#pragma once

#include "call/call.h"

namespace opsift {

// Whether a call that was not served is worth a look. One that is left to stock for another reason,
// such as its dtype, would go wrong there too.
bool may_hide_overlap(const Call &call);

// Throws stock's error for an overlap that stock would detect. Otherwise it replaces each argument
// that overlaps a written one by a copy, and returns whether there was any: the call may then be
// made again.
bool copy_overlapping_inputs(const Overload &overload, c10::DispatchKeySet keys,
                             const c10::FunctionSchema &schema, Stack &arguments);

// Whether stock hands `self[indices] = values` to masked_fill_, whose checks and warnings apply.
bool is_masked_fill(const c10::List<std::optional<Tensor>> &indices, const Tensor &values);

} // namespace opsift
