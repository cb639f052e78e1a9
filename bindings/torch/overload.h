// The PyTorch overloads that the plug-in can take over, and what it knows about each.
#pragma once

#include "ledger.h"
#include "plugin.h"

#include <ATen/core/LegacyTypeDispatch.h>
#include <ATen/core/Tensor.h>
#include <ATen/core/dispatch/Dispatcher.h>
#include <torch/library.h>

#include <atomic>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

namespace opsift {

using torch::jit::Stack;

enum Trait : unsigned {
    // Dtypes that some releases of PyTorch refuse here, so that only it can tell what should
    // happen.
    DOUBTS_BOOL = 1U << 0,
    DOUBTS_WIDE_UNSIGNED = 1U << 1,
    DOUBTS_FLOAT8 = 1U << 2,
    DOUBTS_COMPLEX32 = 1U << 3,
    DOUBTS_RARE = DOUBTS_WIDE_UNSIGNED | DOUBTS_FLOAT8 | DOUBTS_COMPLEX32,
    DOUBTS = DOUBTS_BOOL | DOUBTS_RARE,

    COMPARES_VALUES = 1U << 4,
    // PyTorch composes it of other operators, and gets its derivative from those. Our kernel is
    // called on every device, and above autograd.
    COMPOSITE = 1U << 5,
    // The stock kernel overlooks some bad values, and may corrupt memory on them.
    STOCK_TRUSTS_VALUES = 1U << 6,
    // Stock may pick other indices among equal values.
    INDICES_MAY_TIE = 1U << 7,
    // A composite whose work is all in one part that we serve, so passing it on loses nothing.
    THIN = 1U << 8,
    // A composite whose kernel attaches a backward of its own.
    HAS_BACKWARD = 1U << 9,
    // Its last bit depends on the processor.
    ROUNDS = 1U << 10,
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

// The kernel that was in place before ours.
struct Stock {
    c10::OperatorHandle handle;
    c10::SafeKernelFunction kernel;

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
    torch::CppFunction (*make_shortcut)() = nullptr; // for the autograd key of the CPU
    // For each backend. A kernel that is registered but not enabled passes its calls to stock.
    std::atomic<bool> is_enabled[2]{};
    std::unique_ptr<torch::Library> registration[2]; // destroying it restores stock
    std::shared_ptr<const Stock> stock[2];           // guarded by Plugin::mutex
    Counter served{"served", family};
    std::atomic<unsigned> turn{0}; // in the order in which compared calls go first

    // A composite operator has one kernel for all backends, which counts as the CPU's.
    const Backend &kernel_backend(const Backend &backend) const {
        return traits & COMPOSITE ? CPU : backend;
    }
};

Overload *add_overload(const char *family, std::string name, unsigned traits,
                       torch::CppFunction (*make_kernel)());

struct Plugin {
    std::vector<Overload *> overloads;
    std::atomic<bool> strict{false}, compare{false};
    FindPythonThread *find_python_thread = nullptr;
    DescribeCaller *describe_caller = nullptr;
    std::mutex mutex;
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
    at::AutoDispatchBelowADInplaceOrView below_autograd_;
    at::DisableRecordFunctionGuard unrecorded_;
};

} // namespace opsift
