#include "operators/stock_sums.h"

#include <ATen/MemoryOverlap.h>
#include <ATen/ops/arange.h>
#include <ATen/ops/full.h>
#include <ATen/ops/zeros.h>

namespace opsift {
namespace {

// Whether the strides fall from each dimension to the next, among those that have any.
bool runs_row_major(const Tensor &tensor) {
    int64_t inner = 0;
    for (int64_t dim = tensor.dim() - 1; dim >= 0; dim--) {
        if (tensor.size(dim) == 1 || tensor.stride(dim) == 0)
            continue;
        if (tensor.stride(dim) <= inner)
            return false;
        inner = tensor.stride(dim);
    }
    return true;
}

// With f = 1 + e, the sum f * f - 1 keeps its last term, e * e, only if the product is not rounded.
// Short rows and long ones are tried, since they may take different loops.
bool fuses(void (*add_row)(const Tensor &cells, const Tensor &row, double alpha)) {
    const Unobserved unobserved;
    for (const auto &[type, e] :
         {std::pair{at::kFloat, 0x1p-13}, std::pair{at::kDouble, 0x1p-27}}) {
        for (const int64_t length : {1, 3, 127}) {
            const Tensor cells = at::full({1, length}, -1, type);
            add_row(cells, at::full({1, length}, 1 + e, type), 1 + e);
            if (!cells.equal(at::full({1, length}, 2 * e + e * e, type)))
                return false;
        }
    }
    return true;
}

} // namespace

bool computes_alike(const Tensor &tensor) {
    const at::ScalarType type = tensor.scalar_type();
    return type == at::kFloat || type == at::kDouble ? !denormals_are_flushed()
                                                     : at::isIntegralType(type, true);
}

bool scales_exactly(const Tensor &tensor, const Scalar &alpha) {
    return !tensor.is_floating_point() || alpha.equal(1) || alpha.equal(-1);
}

// Stock goes through the dimensions in the memory order of its operands. That matters only if the
// indices have several dimensions.
bool puts_as_stock_does(const Tensor &self, const c10::List<std::optional<Tensor>> &indices,
                        const Tensor &values) {
    if (at::has_internal_overlap(self) == at::MemOverlap::Yes)
        return false;
    if (!self.is_floating_point() && !self.is_complex())
        return true;
    if (at::toRealValueType(self.scalar_type()) != at::kFloat &&
        at::toRealValueType(self.scalar_type()) != at::kDouble)
        return false;
    bool are_vectors = true, are_row_major = runs_row_major(self) && runs_row_major(values);
    for (const std::optional<Tensor> index : indices) {
        if (index && index->defined() && index->scalar_type() != at::kBool) {
            are_vectors &= index->dim() <= 1;
            are_row_major &= runs_row_major(*index);
        }
    }
    return (are_vectors || are_row_major || values.numel() == 1) && !denormals_are_flushed();
}

// The trial is itself a call that asks this question.
bool stock_fuses_index_add() {
    if (Bypass::active)
        return false;
    static const bool answer = fuses([](const Tensor &cells, const Tensor &row, double alpha) {
        cells.index_add_(0, at::zeros({1}, at::kLong), row, alpha);
    });
    return answer;
}

bool stock_fuses_sparse_add() {
    if (Bypass::active)
        return false;
    static const bool answer = fuses([](const Tensor &cells, const Tensor &row, double alpha) {
        cells.add_(internals::sparse_tensor(at::zeros({1, 1}, at::kLong), row, cells.sizes(), true),
                   alpha);
    });
    return answer;
}

bool stock_coalesces_in_order(int64_t count) {
    if (count < internals::STABLY_SORTED_LEAST_ELEMENTS)
        return false;
    static const bool answer = [] {
        const Unobserved unobserved;
        const internals::OneThread one_thread;
        const Tensor positions = at::arange(internals::STABLY_SORTED_LEAST_ELEMENTS, at::kLong);
        return std::get<1>(at::zeros(positions.sizes(), at::kLong).sort(0)).equal(positions);
    }();
    return answer;
}

} // namespace opsift
