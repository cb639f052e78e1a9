#include "call/gpu.h"

#include "base/torch_internals.h"

namespace opsift {
namespace {

// It is part of PyTorch's stable C interface, but in a library that we must not link.
using StreamGetter = int32_t(int32_t device_index, void **stream);

StreamGetter *stream_getter() {
    static StreamGetter *const getter = internals::loaded_function<StreamGetter>(
        "libtorch_cuda.so", "aoti_torch_get_current_cuda_stream");
    return getter;
}

} // namespace

void require_cuda() {
    if (!stream_getter())
        throw std::runtime_error("this PyTorch was not built for CUDA");
}

GpuScope::GpuScope(c10::Device device, opsift_context &context, std::exception_ptr &exception)
    : guard_(device), exception_(exception) {
    require_cuda();
    const int32_t status = stream_getter()(device.index(), &context.stream);
    TORCH_CHECK(status == 0, "opsift could not get the current stream of ", device);
    context.memory = {allocate, nullptr, this};
    context.defers_checks = true;
}

void *GpuScope::allocate(void *user, size_t bytes, opsift_device device) noexcept {
    GpuScope &scope = *static_cast<GpuScope *>(user);
    try {
        c10::Allocator *const allocator =
            c10::GetAllocator(device.type == OPSIFT_CPU ? c10::kCPU : c10::kCUDA);
        return scope.scratch_.emplace_back(allocator->allocate(bytes)).get();
    } catch (...) {
        scope.exception_ = std::current_exception();
        return nullptr;
    }
}

} // namespace opsift
