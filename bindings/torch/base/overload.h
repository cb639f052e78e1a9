// The PyTorch overloads that the plug-in can take over, and what it knows about each.
#pragma once

#include "base/ledger.h"
#include "base/torch_internals.h"

#include <ATen/core/Tensor.h>
#include <ATen/core/dispatch/Dispatcher.h>
#include <torch/library.h>

#include <atomic>
#include <memory>
#include <string>
#include <vector>

namespace opsift {

using torch::jit::Stack;

// What offer() is told of an overload.
enum Trait : unsigned {
    // Some releases of PyTorch refuse these dtypes here and others take them, so such a call is
    // left
    // to stock. Strict mode asks stock first, and serves the call if stock accepts it.
    DOUBTS_BOOL = 1U << 0,
    DOUBTS_WIDE_UNSIGNED = 1U << 1,
    DOUBTS_FLOAT8 = 1U << 2,
    DOUBTS_COMPLEX32 = 1U << 3,
    DOUBTS_RARE = DOUBTS_WIDE_UNSIGNED | DOUBTS_FLOAT8 | DOUBTS_COMPLEX32,
    DOUBTS = DOUBTS_BOOL | DOUBTS_RARE,

    // The CUDA back end has kernels for its usual calls.
    ON_CUDA = 1U << 4,
    // It compares floats, which in flush-denormal mode only stock can do as stock does.
    COMPARES_VALUES = 1U << 5,

    // PyTorch composes it of other operators, and gets its derivative from those. Our kernel is
    // called on every device, and above autograd.
    COMPOSITE = 1U << 6,
    // A composite whose work is all in one part that we serve, so passing it on loses nothing.
    THIN = 1U << 7,
    // A composite whose kernel attaches a backward of its own.
    HAS_BACKWARD = 1U << 8,

    // For a bad call we ask stock for its exception, with stand-ins for what it would write.
    // Stock overlooks some bad values and may corrupt memory on them, so it is not asked.
    STOCK_TRUSTS_VALUES = 1U << 9,
    // Stock writes to an expanded target, so one element will do as the stand-in.
    TAKES_EXPANDED_TARGET = 1U << 10,
    // It takes (self, dim, index), and raises for a bad index just what gather raises.
    FAILS_LIKE_GATHER = 1U << 11,
    // It takes (self, dim, index), and writes slices until it meets an index outside [0, size).
    FAILS_AT_BAD_SLICE = 1U << 12,

    // How --compare judges the results. With neither of these, they must equal stock's.
    // Its last result is indices along `dim`, and stock may pick others among equal values.
    INDICES_MAY_TIE = 1U << 13,
    // It interpolates, so its last bit depends on the processor.
    ROUNDS = 1U << 14,

    // It is the kernel for sparse COO tensors on the CPU.
    SPARSE = 1U << 24,
    // Stock would raise IndexError for a bad index, but only after costly work. So it is not asked.
    RAISES_OWN_INDEX_ERROR = 1U << 25,
};

// Where stock is wrong, and why. opsift gives the right answer there, so --compare must not hold
// the difference against it.
struct StockFault {
    const char *why;
    bool (*applies)(const c10::FunctionSchema &schema, const Stack &arguments);
    // A mask of the elements that are wrong in stock's `result`. If it is null, the fault spoils
    // the whole result or reads outside a tensor, and stock must not be shown the call.
    at::Tensor (*wrong_elements)(const c10::FunctionSchema &schema, const Stack &arguments,
                                 const at::Tensor &result);
};

struct Backend {
    const char *name; // as users give it
    c10::DispatchKey kernel;
    size_t number;
};

inline constexpr Backend CPU{"cpu", c10::DispatchKey::CPU, 0};
inline constexpr Backend CUDA{"cuda", c10::DispatchKey::CUDA, 1};

inline const Backend &backend_of(c10::DispatchKeySet keys) {
    return keys.has_backend(c10::BackendComponent::CUDABit) ? CUDA : CPU;
}

inline bool is_written(const c10::Argument &parameter) {
    return parameter.alias_info() && parameter.alias_info()->isWrite();
}

// The kernel that was in place before ours. It is never freed, so calling it takes no lock.
struct Stock {
    c10::OperatorHandle handle;
    c10::KernelFunction kernel;

    void call(c10::DispatchKeySet keys, Stack &stack) const {
        kernel.callBoxed(handle, keys, &stack);
    }

    // The arguments are held meanwhile: PyTorch 2.10 clears the stack before it reads a pair of
    // results that refer to it.
    Stack results_for(c10::DispatchKeySet keys, const Stack &arguments) const {
        Stack stack = arguments;
        call(keys, stack);
        return stack;
    }
};

struct Overload {
    const char *family = nullptr; // as users name it
    std::string name;             // as the dispatcher does, such as "aten::where.self"
    unsigned traits = 0;
    torch::CppFunction (*make_kernel)() = nullptr;
    const StockFault *fault = nullptr;
    // For each backend. A kernel that is registered but not enabled passes its calls to stock.
    std::atomic<bool> is_enabled[2]{};
    std::unique_ptr<torch::Library> registration[2]{}; // destroying it restores stock
    std::atomic<const Stock *> stock[2]{};
    Counter served{"served", family};
    std::atomic<unsigned> turn{0}; // in the order in which compared calls go first

    // A composite operator has one kernel for all backends, which counts as the CPU's.
    const Backend &kernel_backend(const Backend &backend) const {
        return traits & COMPOSITE ? CPU : backend;
    }

    const Stock *stock_for(c10::DispatchKeySet keys) const {
        return stock[kernel_backend(backend_of(keys)).number];
    }

    // Counts a call in which opsift avoids a fault of stock's.
    void count_correction(std::string_view why) const {
        Counter("corrections", family, why).add(1);
    }
};

struct Plugin {
    std::vector<Overload *> overloads;
    std::atomic<bool> strict{false}, compare{false};
    // plugin.h describes these two.
    void *(*find_python_thread)() = nullptr;
    void (*describe_caller)(char *text, size_t capacity) = nullptr;
};

// Never destroyed, since other threads may still be in a kernel at exit.
inline Plugin &plugin() {
    static Plugin *const instance = new Plugin;
    return *instance;
}

// While one lives, this thread's calls go straight to stock, uncounted and with no warnings.
class Bypass {
public:
    Bypass() : was_active_(active) {
        active = true;
    }
    ~Bypass() {
        active = was_active_;
    }
    Bypass(const Bypass &) = delete;
    Bypass &operator=(const Bypass &) = delete;

    static inline thread_local bool active = false;

private:
    struct Silence : c10::WarningHandler {
        void process(const c10::Warning & /*warning*/) override {}
    } silence_;
    c10::WarningUtils::WarningHandlerGuard guard_{&silence_};
    bool was_active_;
};

// While one lives, stock's work leaves no trace in autograd's graph and hooks, or in a profile.
class Unobserved {
    Bypass bypass_;
    internals::BelowAutograd below_autograd_;
    at::DisableRecordFunctionGuard unrecorded_;
};

} // namespace opsift
