// Memory for fresh CPU outputs.
#pragma once

#include <ATen/core/Tensor.h>

namespace opsift {

at::Tensor new_cpu_tensor(at::IntArrayRef shape, at::IntArrayRef strides, at::ScalarType type);

} // namespace opsift
