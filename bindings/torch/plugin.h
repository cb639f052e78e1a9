// What the adapter exports. The Python package calls it through ctypes.
// Returned strings stay valid until the calling thread's next call here.
#pragma once

#include <opsift.h>

namespace opsift {

// Python's state of the calling thread, or null if it is not one of Python's.
using FindPythonThread = void *();

// Writes the file and line that the calling thread has reached in the user's program. It takes the
// GIL itself.
using DescribeCaller = void(char *text, size_t capacity);

extern "C" {

// Call it once, before the others. `shared_ledger` is an open file that holds a Ledger, or -1.
// The program has waited `setup_seconds` for the adapter to load, and perhaps to compile.
OPSIFT_API void opsift_torch_start(int shared_ledger, FindPythonThread *find_python_thread,
                                   DescribeCaller *describe_caller, double setup_seconds);

// The operator families, separated by commas: the names in `stats()`, `only` and `exclude`.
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

// This process's Ledger.
OPSIFT_API const void *opsift_torch_ledger();

// Sets its counts to 0. The shared ledger keeps its own.
OPSIFT_API void opsift_torch_reset_ledger();
}
} // namespace opsift
