#include "call/call.h"

#include "call/outputs.h"
#include "call/threads.h"

#include <ATen/MemoryOverlap.h>
#include <ATen/ops/empty_strided.h>
#include <c10/core/GradMode.h>

namespace opsift {
namespace {

using at::ScalarType;

constexpr std::pair<ScalarType, opsift_dtype> DTYPES[] = {
    {ScalarType::Bool, OPSIFT_BOOL},
    {ScalarType::Byte, OPSIFT_UINT8},
    {ScalarType::UInt16, OPSIFT_UINT16},
    {ScalarType::UInt32, OPSIFT_UINT32},
    {ScalarType::UInt64, OPSIFT_UINT64},
    {ScalarType::Char, OPSIFT_INT8},
    {ScalarType::Short, OPSIFT_INT16},
    {ScalarType::Int, OPSIFT_INT32},
    {ScalarType::Long, OPSIFT_INT64},
    {ScalarType::Half, OPSIFT_FLOAT16},
    {ScalarType::BFloat16, OPSIFT_BFLOAT16},
    {ScalarType::Float, OPSIFT_FLOAT32},
    {ScalarType::Double, OPSIFT_FLOAT64},
    {ScalarType::ComplexHalf, OPSIFT_COMPLEX32},
    {ScalarType::ComplexFloat, OPSIFT_COMPLEX64},
    {ScalarType::ComplexDouble, OPSIFT_COMPLEX128},
    {ScalarType::Float8_e4m3fn, OPSIFT_FLOAT8_E4M3FN},
    {ScalarType::Float8_e4m3fnuz, OPSIFT_FLOAT8_E4M3FNUZ},
    {ScalarType::Float8_e5m2, OPSIFT_FLOAT8_E5M2},
    {ScalarType::Float8_e5m2fnuz, OPSIFT_FLOAT8_E5M2FNUZ},
    {ScalarType::Float8_e8m0fnu, OPSIFT_FLOAT8_E8M0FNU},
};

constexpr struct DtypeTables {
    std::array<opsift_dtype, static_cast<size_t>(ScalarType::NumOptions)> ours{};
    std::array<ScalarType, OPSIFT_DTYPE_COUNT> theirs{};

    constexpr DtypeTables() {
        for (const auto &pair : DTYPES) {
            ours[static_cast<size_t>(pair.first)] = pair.second;
            theirs[pair.second] = pair.first;
        }
    }
} dtype_tables;

} // namespace

bool denormals_are_flushed() {
    const volatile float smallest = std::numeric_limits<float>::denorm_min();
    return smallest == 0;
}

opsift_dtype library_dtype(ScalarType type) {
    return dtype_tables.ours[static_cast<size_t>(type)];
}

Tensor without_expansion(const Tensor &tensor) {
    at::DimVector stored(tensor.sizes());
    for (int64_t dim = 0; dim < tensor.dim(); dim++)
        if (tensor.stride(dim) == 0)
            stored[dim] = std::min<int64_t>(stored[dim], 1);
    return tensor.as_strided(stored, tensor.strides());
}

unsigned doubt_about(ScalarType type) {
    const opsift_dtype dtype = library_dtype(type);
    if (dtype >= OPSIFT_UINT16 && dtype <= OPSIFT_UINT64)
        return DOUBTS_WIDE_UNSIGNED;
    if (dtype >= OPSIFT_FLOAT8_E4M3FN)
        return DOUBTS_FLOAT8;
    if (dtype == OPSIFT_COMPLEX32)
        return DOUBTS_COMPLEX32;
    return dtype == OPSIFT_BOOL ? unsigned{DOUBTS_BOOL} : 0;
}

// NOLINTNEXTLINE(cppcoreguidelines-pro-type-member-init): views are set as they are used
Call::Call(const Overload &overload, c10::DispatchKeySet keys, unsigned doubts)
    : traits_(overload.traits), doubts_(doubts) {
    context_.outputs = {create_output, nullptr, this};
    context_.threads = threads_for_call();
    tracks_derivatives_ = (traits_ & COMPOSITE) && keys.has_any(c10::autograd_dispatch_keyset);
}

void Call::decline(const char *reason, Outcome outcome) {
    if (outcome_ == Outcome::SERVED) {
        outcome_ = outcome;
        reason_ = reason;
    }
}

void Call::record(opsift_status status) {
    if (exception_)
        std::rethrow_exception(exception_);
    status_ = status;
    if (status != OPSIFT_OK)
        decline(opsift_last_error(),
                status == OPSIFT_ERROR_UNSUPPORTED ? Outcome::DECLINED : Outcome::FAILED);
}

void Call::describe_gpu(const Tensor &tensor, opsift_tensor &view) {
    decline_if(!tensor.defined() || !tensor.is_cuda(), "another device");
    if (!served())
        return;
    view.device = {OPSIFT_CUDA, tensor.device().index()};
    if (!gpu_)
        gpu_ = std::make_unique<GpuScope>(tensor.device(), context_, exception_);
}

void Call::describe_layout(const Tensor &tensor, opsift_tensor &view) {
    view = {};
    if (C10_UNLIKELY(!tensor.defined() || !tensor.is_cpu()))
        describe_gpu(tensor, view);
    if (!served())
        return;
    if (tracks_derivatives_ && internals::may_have_derivative(tensor)) {
        needs_backward_ |= tensor.requires_grad() && c10::GradMode::is_enabled();
        if ((needs_backward_ && !(traits_ & HAS_BACKWARD)) || internals::has_tangent(tensor))
            decline(traits_ & THIN ? nullptr : "its parts supply the derivative",
                    Outcome::PASSED_ON);
    }
    view.dtype = library_dtype(tensor.scalar_type());
    decline_if(tensor.is_conj(), "conjugate view");
    decline_if(tensor.is_neg(), "negative view");
    decline_if(internals::is_zero_tensor(tensor), "zero tensor");
    decline_if(internals::has_names(tensor), "named tensor");
    if (!view.dtype || (doubts_ && (doubts_ & doubt_about(tensor.scalar_type()))))
        decline(c10::toString(tensor.scalar_type()));
    decline_if((traits_ & COMPARES_VALUES) && view.dtype >= OPSIFT_FLOAT16 &&
                   denormals_are_flushed(),
               "flush-denormal mode");
    view.ndim = static_cast<int>(tensor.dim());
    view.shape = tensor.sizes().data();
    view.strides = tensor.strides().data();
}

void Call::describe_input(const Tensor &tensor, opsift_tensor &view) {
    describe_layout(tensor, view);
    if (!served())
        return;
    // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): the library only reads inputs
    view.data = const_cast<void *>(tensor.const_data_ptr());
    view.owner = const_cast<Tensor *>(&tensor); // NOLINT(cppcoreguidelines-pro-type-const-cast)
    view.is_number = internals::is_wrapped_number(tensor);
}

const opsift_tensor *Call::describe(const Tensor &tensor) {
    describe_input(tensor, views_.at(used_));
    return &views_[used_++];
}

const opsift_tensor *Call::describe(const Scalar &scalar) {
    opsift_tensor &view = views_.at(used_);
    view = {};
    view.data = numbers_[used_++].data();
    view.is_number = true;
    view.dtype = library_dtype(scalar.type());
    if (scalar.isSymbolic())
        decline(nullptr, Outcome::PASSED_ON);
    else
        std::memcpy(view.data, scalar.data_ptr(), opsift_dtype_size(view.dtype));
    return &view;
}

const opsift_tensor *Call::describe(Target target) {
    opsift_tensor &view = views_.at(used_++);
    describe_layout(target.tensor, view);
    if (served())
        view.data = target.tensor.mutable_data_ptr();
    return &view;
}

opsift_tensor *Call::describe(Out out) {
    if (!out.is_wanted)
        return nullptr;
    if (out.tensor.defined()) {
        describe(Target{out.tensor});
        if (served() && (traits_ & COMPOSITE))
            internals::bump_version(out.tensor);
    } else {
        views_.at(used_++) = {};
    }
    views_[used_ - 1].owner = &out.tensor;
    return &views_[used_ - 1];
}

bool Call::shares_storage_with_input(const Tensor &output) const {
    const auto shares = [&](const opsift_tensor &view) {
        const auto *const tensor = static_cast<const Tensor *>(view.owner);
        return tensor && tensor != &output && tensor->defined() && tensor->is_alias_of(output);
    };
    return std::any_of(views_.begin(), views_.begin() + used_, shares) ||
           std::any_of(list_.begin(), list_.end(), shares);
}

bool Call::create_output(void *user, opsift_tensor *view) noexcept {
    Call &call = *static_cast<Call *>(user);
    Tensor &tensor = *static_cast<Tensor *>(view->owner);
    const at::IntArrayRef shape(view->shape, view->ndim), strides(view->strides, view->ndim);
    try {
        if (!tensor.defined() && view->device.type == OPSIFT_CUDA) {
            const at::Device gpu(at::kCUDA, static_cast<at::DeviceIndex>(view->device.index));
            tensor = at::empty_strided(shape, strides,
                                       at::device(gpu).dtype(dtype_tables.theirs[view->dtype]));
        } else if (!tensor.defined()) {
            tensor = new_cpu_tensor(shape, strides, dtype_tables.theirs[view->dtype]);
        } else if (call.shares_storage_with_input(tensor)) {
            call.decline("out= must be resized, and shares its storage");
            return false;
        } else if (at::has_internal_overlap(tensor) == at::MemOverlap::Yes) {
            call.decline("out= must be resized, and is expanded"); // some operators refuse it
            return false;
        } else {
            internals::resize_output(tensor, shape, strides);
        }
        view->data = tensor.mutable_data_ptr();
        view->shape = tensor.sizes().data();
        view->strides = tensor.strides().data();
        return true;
    } catch (...) {
        call.exception_ = std::current_exception();
        return false;
    }
}

} // namespace opsift
