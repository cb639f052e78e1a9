// Derivatives for the composite operators whose parts would make a slow backward pass.
#pragma once

#include <ATen/core/Tensor.h>

namespace opsift {

// Each returns `padded` as the differentiable result of its inputs.
at::Tensor with_unpacking_backward(const at::Tensor &padded, const at::Tensor &data,
                                   const at::Tensor &lengths, bool batch_first);
at::Tensor with_padding_backward(const at::Tensor &padded, at::TensorList sequences,
                                 bool batch_first, bool pads_left);

struct QuantileOptions {
    bool skips_nans;
    std::optional<int64_t> dim;
    std::string_view interpolation;
};

at::Tensor with_quantile_backward(const at::Tensor &result, const at::Tensor &input,
                                  const at::Tensor &q, const QuantileOptions &options);

} // namespace opsift
