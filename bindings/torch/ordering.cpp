// The overloads that order data, each mapped to its function in the C library.
#include "kernel.h"

namespace opsift {
namespace {

using Pair = std::tuple<Tensor, Tensor>;
using OutPair = std::tuple<Tensor &, Tensor &>;

Pair kthvalue(Call &call, const Tensor &self, int64_t k, int64_t dim, bool keepdim) {
    return call.make_pair(opsift_kthvalue, self, k, dim, keepdim);
}

OutPair kthvalue_out(Call &call, const Tensor &self, int64_t k, int64_t dim, bool keepdim,
                     Tensor &values, Tensor &indices) {
    call.run(opsift_kthvalue, self, k, dim, keepdim, Out{values}, Out{indices});
    return {values, indices};
}

} // namespace

void offer_ordering_operators() {
    constexpr unsigned SELECTS = DOUBTS | COMPARES_VALUES | INDICES_MAY_TIE;
    offer<kthvalue>("kthvalue", "aten::kthvalue", SELECTS);
    offer<kthvalue_out>("kthvalue", "aten::kthvalue.values", SELECTS);
}

} // namespace opsift
