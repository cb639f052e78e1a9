// PyTorch's resources on a GPU, reached without any CUDA header.
#pragma once

#include <opsift.h>

#include <c10/core/Allocator.h>
#include <c10/core/DeviceGuard.h>

#include <vector>

namespace opsift {

// Throws unless this PyTorch was built for CUDA.
void require_cuda();

// While it lives the GPU is current, and the context has its stream and its caching allocator.
class GpuScope {
public:
    GpuScope(c10::Device device, opsift_context &context, std::exception_ptr &exception);

private:
    static void *allocate(void *user, size_t bytes, opsift_device device) noexcept;

    c10::DeviceGuard guard_;
    std::exception_ptr &exception_;
    // The allocator hands a freed block only to later work on the same stream.
    std::vector<c10::DataPtr> scratch_;
};

} // namespace opsift
