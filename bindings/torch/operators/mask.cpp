// The overloads that take a mask, each mapped to its function in the C library.
#include "operators/offer.h"
#include "operators/warnings.h"

namespace opsift {
namespace {

template <class A, class B>
Tensor where(Call &call, const Tensor &condition, const A &a, const B &b) {
    if constexpr (std::is_same_v<A, Scalar> || std::is_same_v<B, Scalar>)
        if (c10::get_default_dtype_as_scalartype() != at::kFloat)
            call.decline(nullptr, Call::Outcome::PASSED_ON);
    Tensor result = call.make(opsift_where, condition, a, b);
    warn_if_byte_condition(call, condition);
    return result;
}

Tensor &where_out(Call &call, const Tensor &condition, const Tensor &a, const Tensor &b,
                  Tensor &out) {
    call.run(opsift_where, condition, a, b, Out{out});
    warn_if_byte_condition(call, condition);
    return out;
}

template <class Value>
Tensor &masked_fill_(Call &call, Tensor &self, const Tensor &mask, const Value &value) {
    call.run(opsift_masked_fill_, Target{self}, mask, value);
    warn_if_expanded(call, Write::MASKED_FILL, self);
    return self;
}

} // namespace

void offer_mask_operators() {
    using T = const Tensor &;
    constexpr unsigned MOVES = DOUBTS_RARE | ON_CUDA;
    constexpr unsigned NUMBERS = MOVES | COMPOSITE | THIN;
    offer<where<Tensor, Tensor>>("where", "aten::where.self", MOVES);
    offer<where<Tensor, Scalar>>("where", "aten::where.ScalarOther", NUMBERS);
    offer<where<Scalar, Tensor>>("where", "aten::where.ScalarSelf", NUMBERS);
    offer<where<Scalar, Scalar>>("where", "aten::where.Scalar", NUMBERS);
    offer<where_out>("where", "aten::where.self_out", MOVES);

    constexpr unsigned TESTS = MOVES | COMPARES_VALUES;
    offer<fresh<opsift_nonzero, T>>("nonzero", "aten::nonzero", TESTS);
    offer<Into<opsift_nonzero, T>::one>("nonzero", "aten::nonzero.out", TESTS);

    offer<fresh<opsift_masked_select, T, T>>("masked_select", "aten::masked_select", MOVES);
    offer<Into<opsift_masked_select, T, T>::one>("masked_select", "aten::masked_select.out", MOVES);
    offer<fresh<opsift_masked_fill, T, T, const Scalar &>>("masked_fill",
                                                           "aten::masked_fill.Scalar", MOVES);
    offer<fresh<opsift_masked_fill, T, T, T>>("masked_fill", "aten::masked_fill.Tensor", MOVES);
    offer<masked_fill_<Scalar>>("masked_fill", "aten::masked_fill_.Scalar",
                                MOVES | TAKES_EXPANDED_TARGET);
    offer<masked_fill_<Tensor>>("masked_fill", "aten::masked_fill_.Tensor",
                                MOVES | TAKES_EXPANDED_TARGET);
    offer<fresh<opsift_masked_scatter, T, T, T>>("masked_scatter", "aten::masked_scatter",
                                                 DOUBTS_RARE);
    offer<in_place<opsift_masked_scatter_, T, T>>("masked_scatter", "aten::masked_scatter_",
                                                  DOUBTS_RARE);
}

} // namespace opsift
