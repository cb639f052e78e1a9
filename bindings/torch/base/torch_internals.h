// The parts of PyTorch's C++ interface that it keeps for itself, and may change in any release. The
// adapter uses them only through this file; python/opsift/_pytorch.py does the same for Python.
//
// Each has been tried on PyTorch 2.10 from conda-forge and 2.16 from PyPI.
#pragma once

#include <ATen/EmptyTensor.h>
#include <ATen/Parallel.h>
#include <ATen/core/LegacyTypeDispatch.h>
#include <ATen/core/Tensor.h>
#include <ATen/core/dispatch/Dispatcher.h>
#include <ATen/ops/_sparse_coo_tensor_with_dims_and_tensors.h>
#include <torch/headeronly/version.h>

#include <dlfcn.h>

// Their headers bring in every operator's, which would add seconds to each user's build.
namespace at::native {
TORCH_API bool resize_output(const Tensor &output, IntArrayRef shape);
} // namespace at::native
namespace torch::autograd {
TORCH_API int get_current_graph_task_id(); // NOLINT(readability-redundant-declaration)
} // namespace torch::autograd

namespace opsift::internals {

// ---- The dispatcher -----------------------------------------------------------------------------

// The dispatcher hands out a kernel only in a wrapper that boxes every call, and on 2.10 nothing
// unwraps it, or shows its functor. An explicit instantiation may name private members, so this one
// leaks those that we need.
inline const c10::KernelFunction &unwrapped(const c10::SafeKernelFunction &wrapper);
inline const c10::OperatorKernel *functor_of(const c10::KernelFunction &kernel);

template <auto Wrapped, auto Boxed, auto Functor>
struct PrivateMembers {
    friend const c10::KernelFunction &unwrapped(const c10::SafeKernelFunction &wrapper) {
        return wrapper.*Wrapped;
    }
    friend const c10::OperatorKernel *functor_of(const c10::KernelFunction &kernel) {
        return (kernel.*Boxed.*Functor).get();
    }
};
template struct PrivateMembers<&c10::SafeKernelFunction::kernel_,
                               &c10::KernelFunction::boxed_kernel_func_,
                               &c10::BoxedKernel::functor_>;

// Registering a kernel hides the one before it, and no public call reaches that one again.
inline c10::KernelFunction current_kernel(const c10::OperatorHandle &handle, c10::DispatchKey key) {
    return unwrapped(handle.getComputedKernelForDispatchKey(key));
}

// All kernels written in Python have the same code, and differ only in their functor.
inline bool is_same_kernel(const c10::KernelFunction &a, const c10::KernelFunction &b) {
    return a._equalsBoxedAndUnboxed(b) && functor_of(a) == functor_of(b);
}

// Where the stock kernel is called boxed, our unboxed one must still return its results.
template <class Result>
Result pop_result(torch::jit::Stack &stack) {
    return c10::impl::PopResult<Result>::call(stack);
}

// While one lives, this thread's calls skip autograd and leave version counters alone.
using BelowAutograd = at::AutoDispatchBelowADInplaceOrView;

// torch.compile and torch.export trace a program under a Python dispatch mode.
inline bool is_in_python_mode() {
    return c10::impl::tls_is_dispatch_key_included(c10::DispatchKey::Python);
}

// ---- What a tensor is, beyond its shape and dtype -----------------------------------------------

// A Python number that was wrapped in a tensor counts for less when dtypes are promoted.
inline bool is_wrapped_number(const at::Tensor &tensor) {
    return tensor.unsafeGetTensorImpl()->is_wrapped_number();
}

// Forward-mode AD uses zeros that have no memory.
inline bool is_zero_tensor(const at::Tensor &tensor) {
    return tensor._is_zerotensor();
}

// Newer releases have no named tensors.
template <class Tensor>
bool has_names(const Tensor &tensor) {
    if constexpr (requires { tensor.has_names(); })
        return tensor.has_names();
    else
        return false;
}

// ---- Autograd -----------------------------------------------------------------------------------

// One load rules out any derivative, where the public questions take two virtual calls.
inline bool may_have_derivative(const at::Tensor &tensor) {
    return tensor.unsafeGetTensorImpl()->autograd_meta() != nullptr;
}

// Whether it carries a derivative of forward-mode AD.
inline bool has_tangent(const at::Tensor &tensor) {
    return tensor._fw_grad(0).defined();
}

// Tells autograd of a write. PyTorch does so above a device's kernel, but a composite kernel is the
// topmost, and must do it itself.
inline void bump_version(const at::Tensor &tensor) {
    if (!c10::impl::tls_is_dispatch_key_excluded(c10::DispatchKey::ADInplaceOrView))
        tensor.unsafeGetTensorImpl()->bump_version();
}

// Strict mode must allow the calls that a backward pass makes by itself.
inline bool is_in_backward_pass() {
    return torch::autograd::get_current_graph_task_id() >= 0;
}

// ---- Outputs ------------------------------------------------------------------------------------

// at::empty_strided() takes no allocator, and would go through the dispatcher again.
inline at::Tensor new_cpu_tensor(at::IntArrayRef shape, at::IntArrayRef strides,
                                 at::ScalarType type, c10::Allocator *allocator) {
    return at::detail::empty_strided_generic(shape, strides, allocator,
                                             c10::DispatchKeySet(c10::DispatchKey::CPU), type);
}

// Resizes an out= argument as stock's kernels do, with their warning.
inline void resize_output(const at::Tensor &output, at::IntArrayRef shape,
                          at::IntArrayRef strides) {
    at::native::resize_output(output, shape);
    output.unsafeGetTensorImpl()->set_sizes_and_strides(shape, strides);
}

// A sparse COO tensor of these very parts. The public way may check them, or warn that it does not.
inline at::Tensor sparse_tensor(const at::Tensor &indices, const at::Tensor &values,
                                at::IntArrayRef shape, bool is_coalesced) {
    return at::_sparse_coo_tensor_with_dims_and_tensors(
        indices.size(0), values.dim() - 1, shape, indices, values,
        values.options().layout(at::kSparse), is_coalesced);
}

// ---- Libraries that we must not link ------------------------------------------------------------

// A function of one of PyTorch's libraries or of what that is linked with, or null. Builds differ
// in their OpenMP runtime, and in whether they have CUDA.
template <class Function>
Function *loaded_function(const char *library_name, const char *name) {
    void *const library = dlopen(library_name, RTLD_LAZY | RTLD_NOLOAD);
    return reinterpret_cast<Function *>(library ? dlsym(library, name) : nullptr);
}

// While one lives, PyTorch's operators stay on this thread. at::set_num_threads() would also resize
// thread pools that the whole process shares.
class OneThread {
public:
    OneThread() {
        set_openmp_threads(1);
    }
    ~OneThread() {
        set_openmp_threads(before_);
    }
    OneThread(const OneThread &) = delete;
    OneThread &operator=(const OneThread &) = delete;

private:
    static void set_openmp_threads(int count) {
        static const auto set =
            loaded_function<void(int)>("libtorch_cpu.so", "omp_set_num_threads");
        if (set)
            set(count);
    }

    int before_ = at::get_num_threads();
};

// ---- Behaviour that differs by release ----------------------------------------------------------

// Whether the rank of a float32 quantile is worked out in float32.
inline constexpr bool ROUNDS_RANKS = TORCH_VERSION_MAJOR == 2 && TORCH_VERSION_MINOR < 14;

// From this length on, builds with FBGEMM sort a vector of integers by radix, which is stable.
inline constexpr int64_t STABLY_SORTED_LEAST_ELEMENTS = 32768;

} // namespace opsift::internals
