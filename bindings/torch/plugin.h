// What the adapter exports. The Python package calls it through ctypes.
// Returned strings stay valid until the calling thread's next call here.
#pragma once

#include <opsift.h>

namespace opsift {
extern "C" {

// A JSON list of the operator families: the names in `stats()`, `only` and `exclude`.
OPSIFT_API const char *opsift_torch_operators();

// Serves exactly the comma-separated `operators` on the comma-separated `devices`, whatever was
// served before. With `strict`, a valid call that would go to the stock kernel raises. With
// `compare`, stock also runs on each served CPU call. Returns null, or an error message with the
// earlier choice still in effect. Other threads may be running operators.
OPSIFT_API const char *opsift_torch_enable(const char *operators, const char *devices, bool strict,
                                           bool compare);

// Takes the kernels that are not enabled out of PyTorch's dispatcher, where they only pass calls
// on. No other thread may be running an operator.
OPSIFT_API void opsift_torch_unregister_idle();

// Counts since loading, for each family that has been called, as JSON:
//   {"kthvalue": {"served": 12, "fallbacks": {"conjugate view": 1},
//                 "compared": 12, "mismatches": 0, "first_mismatch": "",
//                 "opsift_seconds": 0.01, "stock_seconds": 0.5}}
// The times cover the compared calls.
OPSIFT_API const char *opsift_torch_stats();
}
} // namespace opsift
