// The overloads that order data, each mapped to its function in the C library.
#include "call/outputs.h"
#include "compare/stock_faults.h"
#include "operators/autograd.h"
#include "operators/offer.h"

namespace opsift {
namespace {

using Triple = std::tuple<Tensor, Tensor, Tensor>;

// Stock gives the out= arguments of kthvalue and mode the reduced dimension before it resizes them,
// and squeezes it out at the end. That decides whether it warns, and which shapes the warning
// names. `lacks_dim` says which of them it unsqueezes, and `run` must keep the dimension.
template <class LacksDim, class Run>
OutPair through_kept_dim(Call &call, int64_t dim, LacksDim lacks_dim, Tensor &values,
                         Tensor &indices, Run run) {
    const auto unsqueeze = [&](Tensor &out) {
        const bool lacked_dim = lacks_dim(out);
        if (lacked_dim)
            out.unsqueeze_(dim);
        return lacked_dim;
    };
    const bool values_lacked_dim = unsqueeze(values), indices_lacked_dim = unsqueeze(indices);
    run();
    if (values_lacked_dim || call.served())
        values.squeeze_(dim);
    if (indices_lacked_dim || call.served())
        indices.squeeze_(dim);
    return {values, indices};
}

bool has_dim(const Tensor &tensor, int64_t dim) {
    return dim >= -tensor.dim() && dim < tensor.dim();
}

OutPair kthvalue_out(Call &call, const Tensor &self, int64_t k, int64_t dim, bool keepdim,
                     Tensor &values, Tensor &indices) {
    using Plain = Into<opsift_kthvalue, const Tensor &, int64_t, int64_t, bool>;
    if (keepdim || !has_dim(self, dim))
        return Plain::two(call, self, k, dim, keepdim, values, indices);
    const auto lacks_dim = [&](const Tensor &out) { return out.dim() == self.dim() - 1; };
    return through_kept_dim(call, dim, lacks_dim, values, indices,
                            [&] { Plain::two(call, self, k, dim, true, values, indices); });
}

OutPair mode_out(Call &call, const Tensor &self, int64_t dim, bool keepdim, Tensor &values,
                 Tensor &indices) {
    using Plain = Into<opsift_mode, const Tensor &, int64_t, bool>;
    std::optional<Bypass> silence; // stock resizes the results for a 0-d input with no warning
    if (self.dim() == 0)
        silence.emplace();
    if (keepdim || !has_dim(self, dim) || self.numel() == 0)
        return Plain::two(call, self, dim, keepdim, values, indices);
    dim += dim < 0 ? self.dim() : 0;
    const auto lacks_dim = [&](const Tensor &out) { return out.dim() >= dim; };
    return through_kept_dim(call, dim, lacks_dim, values, indices,
                            [&] { Plain::two(call, self, dim, true, values, indices); });
}

template <auto Median>
Tensor median_of_all(Call &call, const Tensor &self) {
    Tensor result;
    call.run(Median, self, Dim{}, false, Out{result}, nullptr);
    return result;
}

opsift_interpolation interpolation_named(Call &call, std::string_view name) {
    constexpr std::string_view NAMES[] = {"linear", "lower", "higher", "midpoint", "nearest"};
    const auto *const found = std::find(std::begin(NAMES), std::end(NAMES), name);
    call.decline_if(found == std::end(NAMES), "interpolation");
    return static_cast<opsift_interpolation>((found - NAMES) |
                                             (internals::ROUNDS_RANKS ? OPSIFT_ROUNDED_RANK : 0));
}

template <auto Quantile, class Q>
Tensor &quantile_out(Call &call, const Tensor &self, Q q, std::optional<int64_t> dim, bool keepdim,
                     std::string_view interpolation, Tensor &out) {
    if constexpr (!std::is_same_v<Q, double>)
        call.decline_if(q.device() != self.device(), "another device");
    const std::conditional_t<std::is_same_v<Q, double>, Scalar, Q> fractions = q;
    call.run(Quantile, self, fractions, dim, keepdim, interpolation_named(call, interpolation),
             Out{out});
    return out;
}

template <auto Quantile, class Q>
Tensor quantile(Call &call, const Tensor &self, Q q, std::optional<int64_t> dim, bool keepdim,
                std::string_view interpolation) {
    Tensor result;
    if constexpr (!std::is_same_v<Q, double>)
        if (q.requires_grad() && c10::GradMode::is_enabled())
            call.decline("its parts supply the derivative", Call::Outcome::PASSED_ON);
    quantile_out<Quantile, Q>(call, self, q, dim, keepdim, interpolation, result);
    if (!call.needs_backward())
        return result;
    const QuantileOptions options{Quantile == opsift_nanquantile, dim, interpolation};
    if constexpr (std::is_same_v<Q, double>)
        return with_quantile_backward(result, self, self.new_full({}, q), options);
    else
        return with_quantile_backward(result, self, q, options);
}

Pair sort_stable(Call &call, const Tensor &self, std::optional<bool> /*stable*/, int64_t dim,
                 bool descending) {
    return call.make_pair(opsift_sort, self, dim, descending);
}

OutPair sort_stable_out(Call &call, const Tensor &self, std::optional<bool> /*stable*/, int64_t dim,
                        bool descending, Tensor &values, Tensor &indices) {
    call.run(opsift_sort, self, dim, descending, Out{values}, Out{indices});
    return {values, indices};
}

Tensor argsort_stable(Call &call, const Tensor &self, bool /*stable*/, int64_t dim,
                      bool descending) {
    return call.make(opsift_argsort, self, dim, descending);
}

Tensor &msort_out(Call &call, const Tensor &self, Tensor &out) {
    call.run(opsift_sort, self, 0, false, Out{out}, nullptr);
    return out;
}

Tensor msort(Call &call, const Tensor &self) {
    Tensor result;
    msort_out(call, self, result);
    return result;
}

// What was not asked for comes back empty.
template <auto Unique>
Triple unique_along(Call &call, const Tensor &self, Dim dim, bool wants_inverse,
                    bool wants_counts) {
    Tensor values, inverse, counts;
    call.run(Unique, self, dim, Out{values}, Out{inverse, wants_inverse},
             Out{counts, wants_counts});
    for (Tensor *numbers : {&inverse, &counts})
        if (!numbers->defined())
            *numbers = new_cpu_tensor({0}, {1}, at::kLong);
    return {std::move(values), std::move(inverse), std::move(counts)};
}

Triple unique(Call &call, const Tensor &self, bool /*sorted*/, bool wants_inverse,
              bool wants_counts) {
    return unique_along<opsift_unique>(call, self, {}, wants_inverse, wants_counts);
}

Triple unique_dim(Call &call, const Tensor &self, int64_t dim, bool /*sorted*/, bool /*inverse*/,
                  bool /*counts*/) {
    return unique_along<opsift_unique>(call, self, dim, true, true);
}

Triple unique_consecutive(Call &call, const Tensor &self, bool wants_inverse, bool wants_counts,
                          Dim dim) {
    const bool has_slices = dim && (*dim != 0 || self.dim() != 1);
    return unique_along<opsift_unique_consecutive>(call, self, dim, wants_inverse || has_slices,
                                                   wants_counts || has_slices);
}

constexpr unsigned SELECTS = DOUBTS | COMPARES_VALUES | ON_CUDA, SORTS = COMPARES_VALUES;

template <auto Median>
void offer_median(const char *family, unsigned ties) {
    using T = const Tensor &;
    const std::string name = std::string("aten::") + family;
    offer<median_of_all<Median>>(family, name, SELECTS);
    offer<fresh_pair<Median, T, int64_t, bool>>(family, name + ".dim", SELECTS | ties,
                                                &READS_PAST_EXPANDED_LINE);
    offer<Into<Median, T, int64_t, bool>::two>(family, name + ".dim_values", SELECTS | ties,
                                               &READS_PAST_EXPANDED_LINE);
}

template <auto Quantile>
void offer_quantile(const char *family) {
    constexpr unsigned TRAITS = COMPOSITE | COMPARES_VALUES | ROUNDS | ON_CUDA;
    const StockFault *const fault = &INTERPOLATES_ACROSS_GAP;
    const std::string name = std::string("aten::") + family;
    offer<quantile<Quantile, const Tensor &>>(family, name, TRAITS | HAS_BACKWARD, fault);
    offer<quantile<Quantile, double>>(family, name + ".scalar", TRAITS | HAS_BACKWARD, fault);
    offer<quantile_out<Quantile, const Tensor &>>(family, name + ".out", TRAITS, fault);
    offer<quantile_out<Quantile, double>>(family, name + ".scalar_out", TRAITS, fault);
}

} // namespace

void offer_order_operators() {
    using T = const Tensor &;
    constexpr unsigned TIES = INDICES_MAY_TIE;
    offer<fresh_pair<opsift_kthvalue, T, int64_t, int64_t, bool>>("kthvalue", "aten::kthvalue",
                                                                  SELECTS | TIES);
    offer<kthvalue_out>("kthvalue", "aten::kthvalue.values", SELECTS | TIES);
    offer<fresh_pair<opsift_topk, T, int64_t, int64_t, bool, bool>>("topk", "aten::topk",
                                                                    SELECTS | TIES);
    offer<Into<opsift_topk, T, int64_t, int64_t, bool, bool>::two>("topk", "aten::topk.values",
                                                                   SELECTS | TIES);
    offer_median<opsift_median>("median", 0);
    offer_median<opsift_nanmedian>("nanmedian", TIES); // in a row of only NaNs
    offer_quantile<opsift_quantile>("quantile");
    offer_quantile<opsift_nanquantile>("nanquantile");

    offer<fresh_pair<opsift_sort, T, int64_t, bool>>("sort", "aten::sort", SORTS | TIES);
    offer<sort_stable>("sort", "aten::sort.stable", SORTS | TIES);
    offer<sort_stable_out>("sort", "aten::sort.values_stable", SORTS | TIES);
    offer<fresh<opsift_argsort, T, int64_t, bool>>("sort", "aten::argsort",
                                                   SORTS | TIES | COMPOSITE | THIN);
    offer<argsort_stable>("sort", "aten::argsort.stable", SORTS | TIES | COMPOSITE | THIN);
    offer<msort>("sort", "aten::msort", SORTS | COMPOSITE | THIN);
    offer<msort_out>("sort", "aten::msort.out", SORTS | COMPOSITE | THIN);

    constexpr unsigned COUNTS = DOUBTS_RARE | COMPARES_VALUES | TIES;
    offer<fresh_pair<opsift_mode, T, int64_t, bool>>("mode", "aten::mode", COUNTS,
                                                     &MISCOUNTS_BESIDE_NAN);
    offer<mode_out>("mode", "aten::mode.values", COUNTS, &MISCOUNTS_BESIDE_NAN);

    offer<unique>("unique", "aten::_unique2", SORTS);
    offer<unique_dim>("unique", "aten::unique_dim", SORTS, &MISSORTS_SLICES_WITH_NAN);
    offer<unique_consecutive>("unique_consecutive", "aten::unique_consecutive", SORTS);
}

} // namespace opsift
