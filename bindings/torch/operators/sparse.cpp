// Sums of the entries of a sparse COO tensor. With each entry's coordinates as one row-major
// position, both are an index_add.
#include "operators/offer.h"
#include "operators/stock_sums.h"

#include <ATen/ops/full.h>

namespace opsift {
namespace {

bool has_plain_entries(const Tensor &sparse) {
    return sparse.sparse_dim() > 0 && sparse.numel() > 0 && computes_alike(sparse) &&
           sparse.scalar_type() != at::kBool && !doubt_about(sparse.scalar_type());
}

Tensor positions_of_entries(const Tensor &sparse) {
    const Tensor indices = sparse._indices();
    Tensor positions = indices.select(0, 0);
    for (int64_t dim = 1; dim < sparse.sparse_dim(); dim++)
        positions = indices.select(0, dim).add(positions, sparse.size(dim));
    return positions;
}

// The shape of `rows` entries' values.
at::DimVector shape_of_values(const Tensor &sparse, int64_t rows) {
    at::DimVector shape(sparse.sizes().slice(sparse.sparse_dim() - 1));
    shape[0] = rows;
    return shape;
}

Tensor coalesce(Call &call, const Tensor &self) {
    const Unobserved unobserved;
    const int64_t count = self._nnz();
    if (count < 2 || !has_plain_entries(self) ||
        (self.is_floating_point() && !stock_coalesces_in_order(count))) {
        call.decline(nullptr, Call::Outcome::PASSED_ON);
        return {};
    }
    Tensor distinct, places;
    call.run(opsift_unique, positions_of_entries(self), Dim(), Out{distinct}, Out{places}, nullptr);
    if (!call.served())
        return {};
    // Stock copies the first value of each place. Only -0 leaves every value as it is when added.
    const Tensor start = at::full({}, -0.0, self.scalar_type());
    const Tensor values =
        call.make(opsift_index_add, start.expand(shape_of_values(self, distinct.numel())), 0,
                  places, self._values(), nullptr);
    Tensor indices = distinct.unsqueeze(0);
    if (self.sparse_dim() > 1) { // with stock's strides, which leave room for all entries
        indices = distinct.new_empty({self.sparse_dim(), count}).narrow(1, 0, distinct.numel());
        call.run(opsift_index_copy_, Target{indices}, 1, places, self._indices());
    }
    return call.served() ? internals::sparse_tensor(indices, values, self.sizes(), true) : Tensor();
}

bool has_contiguous_values(const Tensor &sparse) {
    const Unobserved unobserved;
    return sparse._values().is_contiguous();
}

// Stock adds in input order only if all is contiguous, and coalesces first if not. For single
// elements that are coalesced, it rounds each product.
bool is_our_addition(const Tensor &dense, const Tensor &sparse, const Scalar &alpha,
                     const Tensor &out) {
    const auto is_dense = [&](const Tensor &tensor) {
        return tensor.layout() == at::kStrided && tensor.is_cpu() && !tensor.is_nested() &&
               tensor.scalar_type() == sparse.scalar_type();
    };
    if (!sparse.is_sparse() || !sparse.is_cpu() || !is_dense(dense) || !is_dense(out) ||
        dense.sizes() != sparse.sizes() || !has_plain_entries(sparse) ||
        !(out.is_same(dense) ? out.is_contiguous() : out.numel() == 0) || !dense.is_contiguous() ||
        alpha.isSymbolic() || alpha.isComplex() || alpha.isBoolean() || alpha.equal(0))
        return false;
    return has_contiguous_values(sparse) &&
           (scales_exactly(dense, alpha) ||
            ((sparse.dense_dim() > 0 || (!sparse.is_coalesced() && sparse._nnz() > 1)) &&
             stock_fuses_sparse_add()));
}

Tensor &add_to_dense(Call &call, const Tensor &dense, const Tensor &sparse, const Scalar &alpha,
                     Tensor &out) {
    const Unobserved unobserved;
    const at::DimVector rows = shape_of_values(sparse, -1);
    if (!out.is_same(dense))
        out.resize_(dense.sizes());
    Tensor out_rows = out.view(rows);
    call.run(opsift_index_add, dense.view(rows), 0, positions_of_entries(sparse), sparse._values(),
             alpha, Out{out_rows});
    return out;
}

} // namespace

// Stock's add and add_ call add.out.
void offer_sparse_operators() {
    offer<coalesce>("sparse", "aten::_coalesce", SPARSE);
    offer<add_to_dense, is_our_addition>("sparse", "aten::add.out", SPARSE);
}

} // namespace opsift
