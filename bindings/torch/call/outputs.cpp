#include "call/outputs.h"

#include "base/torch_internals.h"

#include <c10/core/CPUAllocator.h>
#include <opsift.h>

namespace opsift {
namespace {

// PyTorch's own calls posix_memalign(), which is slow for small blocks and faults large ones in.
struct LibraryAllocator final : c10::Allocator {
    c10::DataPtr allocate(size_t bytes) override {
        // The profiler must hear of the memory, and a failure must raise PyTorch's exception.
        void *const data =
            bytes > 0 && !c10::memoryProfilingEnabled() ? opsift_allocate(bytes) : nullptr;
        if (!data)
            return c10::GetDefaultCPUAllocator()->allocate(bytes);
        return {data, data, opsift_release, c10::Device(c10::kCPU)};
    }

    void copy_data(void *to, const void *from, size_t bytes) const override {
        default_copy_data(to, from, bytes);
    }
};

} // namespace

at::Tensor new_cpu_tensor(at::IntArrayRef shape, at::IntArrayRef strides, at::ScalarType type) {
    // Never destroyed, since storages point to it.
    static c10::Allocator *const ours = new LibraryAllocator;
    c10::Allocator *const chosen = c10::GetCPUAllocator();
    return internals::new_cpu_tensor(shape, strides, type,
                                     chosen == c10::GetDefaultCPUAllocator() ? ours : chosen);
}

} // namespace opsift
