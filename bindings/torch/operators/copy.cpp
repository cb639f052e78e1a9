// copy_ and to. They lie on every program's path, and inside most of stock's own operators, where
// most calls run at the speed of memory already. So only those that measure faster here are ours.
//
// Stock's `to` allocates its result and calls copy_. We take `to` itself only where the result is
// so large that it gains from the library's allocator.
#include "operators/offer.h"

namespace opsift {
namespace {

using at::ScalarType;

// A smaller copy takes stock a few microseconds, on one thread.
constexpr int64_t COPY_LEAST_ELEMENTS = 32768;
// malloc() tends to give blocks of this size back to the system, and the next must be faulted in.
constexpr int64_t CAST_RESULT_LEAST_BYTES = 2 << 20;
// Stock starts its inner loop afresh for each contiguous run, which outweighs one of this length.
constexpr int64_t COPY_SHORT_RUN_ELEMENTS = 16;
// Strided elements that are wider than this keep both sides waiting for memory.
constexpr size_t COPY_NARROW_ELEMENT_BYTES = 4;

bool is_usual_float(ScalarType type) {
    return type == at::kFloat || type == at::kDouble || type == at::kHalf || type == at::kBFloat16;
}

bool is_usual_real(ScalarType type) {
    return is_usual_float(type) || c10::isIntegralType(type, /*includeBool=*/true);
}

// Whether stock gives one result on every processor and path, the bits of a NaN aside.
bool is_cast_defined(ScalarType to, ScalarType from) {
    if (!is_usual_real(to) || !is_usual_real(from))
        return false;
    if (to == at::kBool && from == at::kBool) // a byte above 1 may stay, or become 1
        return false;
    // Some releases round once, and others twice.
    if (from == at::kDouble && (to == at::kHalf || to == at::kBFloat16))
        return false;
    if (!is_usual_float(from))
        return true;
    // A float may lie outside an integer's range.
    return (is_usual_float(to) || to == at::kBool) && !denormals_are_flushed();
}

// Stock has an instruction for casts between float16 and float32, which the library computes. And
// it takes small integers to bfloat16 in one pass, where the library makes two.
bool is_cast_faster_in_stock(ScalarType to, ScalarType from) {
    return (to == at::kHalf && from == at::kFloat) || (to == at::kFloat && from == at::kHalf) ||
           (to == at::kBFloat16 && c10::isIntegralType(from, /*includeBool=*/false) &&
            from != at::kLong);
}

bool may_take_cast(ScalarType to, ScalarType from) {
    return is_cast_defined(to, from) && !is_cast_faster_in_stock(to, from);
}

// Whether stock casts even contiguous elements one at a time, or in narrower vectors than ours.
bool is_cast_slow_in_stock(ScalarType to, ScalarType from) {
    return to != from && (to == at::kHalf || to == at::kBFloat16 || from == at::kHalf ||
                          (is_usual_float(to) && (from == at::kBool || from == at::kLong)));
}

// Whether each element is a value of its own in the CPU's memory, and means what its bits say.
bool is_plain_memory(const Tensor &tensor) {
    if (!tensor.is_cpu() || tensor.is_neg() || internals::is_zero_tensor(tensor) ||
        internals::has_names(tensor))
        return false;
    for (int64_t dim = 0; dim < tensor.dim(); dim++)
        if (tensor.stride(dim) == 0 && tensor.size(dim) > 1)
            return false;
    return true;
}

// The dimension that has this stride and more than one element, or -1.
int64_t dim_of_stride(const Tensor &tensor, int64_t stride) {
    for (int64_t dim = 0; dim < tensor.dim(); dim++)
        if (tensor.stride(dim) == stride && tensor.size(dim) > 1)
            return dim;
    return -1;
}

// How many elements at a time follow each other in the memory of both tensors.
int64_t shared_run(const Tensor &a, const Tensor &b) {
    int64_t run = 1;
    for (int64_t dim = dim_of_stride(a, run); dim >= 0 && b.stride(dim) == run;
         dim = dim_of_stride(a, run))
        run *= a.size(dim);
    return run;
}

// We gain on slow casts, on short runs and on transpositions.
bool is_faster_copy(const Tensor &target, const Tensor &source) {
    const int64_t inner = dim_of_stride(target, 1), run = shared_run(target, source);
    if (run > COPY_SHORT_RUN_ELEMENTS)
        return is_cast_slow_in_stock(target.scalar_type(), source.scalar_type());
    const bool is_narrow =
        std::max(target.itemsize(), source.itemsize()) <= COPY_NARROW_ELEMENT_BYTES;
    if (run > 1)
        return is_narrow;
    const bool transposes = inner >= 0 && dim_of_stride(source, 1) >= 0;
    // Short rows with gaps between them cannot be stored in vectors.
    return transposes && (is_narrow || target.scalar_type() == source.scalar_type()) &&
           (target.size(inner) > COPY_SHORT_RUN_ELEMENTS || target.is_non_overlapping_and_dense());
}

// Within a parallel region of stock's, the thread's stack may be small and already deep.
bool is_copy_ours(const Tensor &target, const Tensor &source) {
    return target.numel() >= COPY_LEAST_ELEMENTS && source.defined() &&
           target.sizes() == source.sizes() &&
           may_take_cast(target.scalar_type(), source.scalar_type()) &&
           is_faster_copy(target, source) && is_plain_memory(target) && is_plain_memory(source) &&
           !target.is_alias_of(source) && !at::in_parallel_region();
}

Tensor &copy_in_place(Call &call, Tensor &self, const Tensor &source, bool /*non_blocking*/) {
    call.run(opsift_copy, source, Target{self});
    return self;
}

bool is_cast_ours(const Tensor &self, std::optional<ScalarType> dtype,
                  std::optional<at::Layout> layout, std::optional<at::Device> device,
                  std::optional<bool> pin_memory, bool /*non_blocking*/,
                  std::optional<at::MemoryFormat> format) {
    const ScalarType from = self.scalar_type(), to = dtype.value_or(from);
    return self.numel() >= COPY_LEAST_ELEMENTS && may_take_cast(to, from) &&
           self.numel() >= CAST_RESULT_LEAST_BYTES / static_cast<int64_t>(c10::elementSize(to)) &&
           layout.value_or(at::kStrided) == at::kStrided && (!device || device->is_cpu()) &&
           !pin_memory.value_or(false) &&
           format.value_or(at::MemoryFormat::Preserve) == at::MemoryFormat::Preserve &&
           dim_of_stride(self, 1) >= 0 && is_plain_memory(self) && !at::in_parallel_region();
}

Tensor cast_to_new(Call &call, const Tensor &self, std::optional<ScalarType> dtype,
                   std::optional<at::Layout> /*layout*/, std::optional<at::Device> /*device*/,
                   std::optional<bool> /*pin_memory*/, bool /*non_blocking*/,
                   std::optional<at::MemoryFormat> /*format*/) {
    return call.make(opsift_cast, self, library_dtype(dtype.value_or(self.scalar_type())));
}

} // namespace

void offer_copy_operators() {
    offer<copy_in_place, is_copy_ours>("copy", "aten::copy_", 0);
    offer<cast_to_new, is_cast_ours>("copy", "aten::_to_copy", 0);
}

} // namespace opsift
