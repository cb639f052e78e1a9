// A way past autograd for a list of tensors that need no derivative. Autograd's kernel would copy
// the list, which for small tensors takes longer than joining them.
#pragma once

#include <ATen/core/LegacyTypeDispatch.h>
#include <ATen/core/Tensor.h>
#include <c10/core/GradMode.h>
#include <torch/library.h>

#include <algorithm>

namespace opsift {

inline bool needs_derivative(const at::Tensor &tensor) {
    return tensor.unsafeGetTensorImpl()->autograd_meta() &&
           ((tensor.requires_grad() && c10::GradMode::is_enabled()) ||
            tensor._fw_grad(0).defined());
}

template <class Operator, class Tensors>
at::Tensor join_past_autograd(c10::DispatchKeySet keys, Tensors tensors, int64_t dim) {
    using c10::DispatchKey;
    // Stock's kernel stays registered for the other backends.
    if (std::any_of(tensors.begin(), tensors.end(), needs_derivative))
        return Operator::redispatch(
            (keys & c10::after_autograd_keyset).add(DispatchKey::AutogradOther), tensors, dim);
    const at::AutoDispatchBelowADInplaceOrView below;
    return Operator::redispatch(keys & c10::after_autograd_keyset, tensors, dim);
}

template <class Operator, class Tensors>
torch::CppFunction make_shortcut() {
    return torch::CppFunction(TORCH_FN((join_past_autograd<Operator, Tensors>)));
}

} // namespace opsift
