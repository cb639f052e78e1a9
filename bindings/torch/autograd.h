// Derivatives for the composite operators whose parts would make a slow backward pass.
#pragma once

#include <ATen/core/Tensor.h>

namespace opsift {

// Each returns `padded` as the differentiable result of its inputs.
at::Tensor with_unpacking_backward(const at::Tensor &padded, const at::Tensor &data,
                                   const at::Tensor &lengths, bool batch_first);
at::Tensor with_padding_backward(const at::Tensor &padded, at::TensorList sequences,
                                 bool batch_first, bool pads_left);

bool is_in_backward_pass();

} // namespace opsift
