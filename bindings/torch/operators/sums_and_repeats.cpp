// cumsum, and the overloads that expand counts and labels.
#include "operators/offer.h"

namespace opsift {
namespace {

using at::ScalarType;
using SumDtype = std::optional<ScalarType>;
using OutputSize = std::optional<c10::SymInt>;

// Stock refuses the rarer dtypes as sums, and is as fast on complex numbers. It also has its own
// way with a float that an integer cannot hold.
bool is_our_sum(ScalarType from, ScalarType to) {
    if (c10::isComplexType(from) || c10::isComplexType(to) || doubt_about(to))
        return false;
    return c10::isFloatingType(to) || !c10::isFloatingType(from);
}

bool sums_reals(const Tensor &self, int64_t /*dim*/, SumDtype dtype) {
    return dtype ? is_our_sum(self.scalar_type(), *dtype) : !self.is_complex();
}

bool sums_reals_into(const Tensor &self, int64_t /*dim*/, SumDtype /*dtype*/, const Tensor &out) {
    return is_our_sum(self.scalar_type(), out.scalar_type());
}

bool sums_reals_in_place(const Tensor &self) {
    return is_our_sum(self.scalar_type(), self.scalar_type());
}

opsift_dtype chosen_dtype(Call &call, SumDtype dtype) {
    const opsift_dtype chosen = dtype ? library_dtype(*dtype) : OPSIFT_NO_DTYPE;
    call.decline_if(dtype && !chosen, "dtype");
    return chosen;
}

Tensor cumsum(Call &call, const Tensor &self, int64_t dim, SumDtype dtype) {
    return call.make(opsift_cumsum, self, dim, chosen_dtype(call, dtype));
}

Tensor &cumsum_out(Call &call, const Tensor &self, int64_t dim, SumDtype dtype, Tensor &out) {
    call.run(opsift_cumsum, self, dim, chosen_dtype(call, dtype), Out{out});
    return out;
}

Tensor &cumsum_(Call &call, Tensor &self, int64_t dim, SumDtype dtype) {
    call.run(opsift_cumsum, Target{self}, dim, chosen_dtype(call, dtype), Out{self});
    return self;
}

// Only some releases take narrower counts, and there the positions wrap.
bool are_wide_counts(const Tensor &repeats) {
    return repeats.scalar_type() == at::kLong || repeats.scalar_type() == at::kInt;
}

bool has_wide_counts(const Tensor & /*self*/, const Tensor &repeats) {
    return are_wide_counts(repeats);
}

// The library takes -1 for none, so a negative size that was given becomes another.
int64_t expected_size(Call &call, const OutputSize &size) {
    const std::optional<int64_t> known = size ? size->maybe_as_int() : -1;
    if (!known)
        call.decline(nullptr, Call::Outcome::PASSED_ON);
    return size && known == -1 ? -2 : known.value_or(-1);
}

// NOLINTBEGIN(performance-unnecessary-value-param): the dispatcher fixes these signatures
Tensor repeat_positions(Call &call, const Tensor &repeats, OutputSize size) {
    return call.make(opsift_repeat_interleave, nullptr, repeats, 0, expected_size(call, size));
}

Tensor repeat_by_counts(Call &call, const Tensor &self, const Tensor &repeats, Dim dim,
                        OutputSize size) {
    return call.make(opsift_repeat_interleave, self, repeats, dim, expected_size(call, size));
}

Tensor repeat_evenly(Call &call, const Tensor &self, c10::SymInt repeats, Dim dim,
                     OutputSize size) {
    return call.make(opsift_repeat_interleave, self, Scalar(repeats), dim,
                     expected_size(call, size));
}
// NOLINTEND(performance-unnecessary-value-param)

} // namespace

void offer_sum_and_repeat_operators() {
    // Flush-denormal mode changes sums too, and our threads do not share it.
    constexpr unsigned SUMS = DOUBTS_RARE | COMPARES_VALUES;
    offer<cumsum, sums_reals>("cumsum", "aten::cumsum", SUMS);
    offer<cumsum_out, sums_reals_into>("cumsum", "aten::cumsum.out", SUMS);
    offer<cumsum_, sums_reals_in_place>("cumsum", "aten::cumsum_", SUMS);

    constexpr unsigned REPEATS = DOUBTS_RARE | COMPOSITE | THIN;
    const char *const family = "repeat_interleave";
    offer<repeat_positions, are_wide_counts>(family, "aten::repeat_interleave.Tensor",
                                             STOCK_TRUSTS_VALUES);
    offer<repeat_by_counts, has_wide_counts>(family, "aten::repeat_interleave.self_Tensor",
                                             REPEATS | STOCK_TRUSTS_VALUES);
    offer<repeat_evenly>(family, "aten::repeat_interleave.self_int", REPEATS);
    offer<fresh<opsift_one_hot, const Tensor &, int64_t>>("one_hot", "aten::one_hot", COMPOSITE);
}

} // namespace opsift
