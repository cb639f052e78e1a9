// The overloads that accumulate into a dense tensor. index_put, which may too, is in index.cpp.
#include "compare/stock_faults.h"
#include "operators/offer.h"
#include "operators/stock_sums.h"
#include "operators/warnings.h"

namespace opsift {
namespace {

using T = const Tensor &;

// ---- Which calls are ours -----------------------------------------------------------------------

// With an expanded index, stock touches only the rows that get values, where a mean or a 16-bit sum
// makes us pass over all. The float32 copy for the latter must also be small beside the source.
bool fills_enough_rows(T self, T index, int64_t values_per_cell) {
    return index.dim() < 2 || index.stride(-1) != 0 ||
           index.numel() / values_per_cell >= self.numel();
}

// Stock counts in the tensor's own dtype, where a large count wraps or stalls.
bool counts_alike(T self, T index) {
    constexpr int64_t LARGEST_EXACT_FLOAT = 1 << 24;
    const auto is_exact = [](int64_t size) { return size < LARGEST_EXACT_FLOAT; };
    return self.element_size() == 8 ||
           (self.element_size() == 4 &&
            std::all_of(index.sizes().begin(), index.sizes().end(), is_exact));
}

// In a scatter, and only there, stock too works on 16-bit floats in float32.
bool is_our_scatter_add(T self, int64_t /*dim*/, T index) {
    constexpr int64_t VALUES_PER_WIDENED_CELL = 8;
    return !is_flushed(self) && (!at::isReducedFloatingType(self.scalar_type()) ||
                                 fills_enough_rows(self, index, VALUES_PER_WIDENED_CELL));
}

bool is_our_scatter_reduce(T self, int64_t dim, T index, T /*source*/, std::string_view reduce) {
    if (reduce == "mean")
        return computes_alike(self) && counts_alike(self, index) &&
               fills_enough_rows(self, index, 1);
    if (reduce == "sum" || (reduce == "prod" && !self.is_complex()))
        return is_our_scatter_add(self, dim, index);
    return !self.is_complex() && !is_flushed(self);
}

// Stock's loop for a vector rounds the product, and then the sum. It turns some 16-bit calls into
// scatter_add_, which we then serve.
bool is_our_index_add(T self, int64_t /*dim*/, T /*index*/, T /*source*/, const Scalar &alpha) {
    return computes_alike(self) && !alpha.isSymbolic() &&
           (scales_exactly(self, alpha) || (self.dim() > 1 && stock_fuses_index_add()));
}

bool is_our_index_reduce(T self, int64_t /*dim*/, T index, T /*source*/, std::string_view reduce) {
    if (reduce == "amax" || reduce == "amin")
        return !self.is_complex() && !is_flushed(self);
    return computes_alike(self) &&
           (reduce == "prod" || (reduce == "mean" && counts_alike(self, index)));
}

bool is_our_embedding_backward(T gradient, T indices, const c10::SymInt &rows,
                               const c10::SymInt & /*padding_row*/, bool scales_by_frequency) {
    return !scales_by_frequency && gradient.is_floating_point() && computes_alike(gradient) &&
           gradient.dim() > 0 && gradient.numel() == indices.numel() * gradient.size(-1) &&
           rows.maybe_as_int() > 0;
}

// ---- Serving them -------------------------------------------------------------------------------

opsift_reduction reduction_named(Call &call, std::string_view name) {
    constexpr std::pair<std::string_view, opsift_reduction> NAMES[] = {
        {"sum", OPSIFT_SUM},   {"prod", OPSIFT_PROD}, {"mean", OPSIFT_MEAN}, {"amax", OPSIFT_AMAX},
        {"amin", OPSIFT_AMIN}, {"max", OPSIFT_AMAX},  {"min", OPSIFT_AMIN}};
    for (const auto &[known, reduction] : NAMES)
        if (known == name)
            return reduction;
    call.decline("another reduction");
    return OPSIFT_SUM;
}

// The three forms of scatter_reduce or index_reduce.
template <auto Function, auto InPlace>
struct Reducer {
    static Tensor &into(Call &call, T self, int64_t dim, T index, T source, std::string_view reduce,
                        bool include_self, Tensor &out) {
        call.run(Function, self, dim, index, source, reduction_named(call, reduce), include_self,
                 Out{out});
        warn(call);
        return out;
    }

    static Tensor fresh(Call &call, T self, int64_t dim, T index, T source, std::string_view reduce,
                        bool include_self) {
        Tensor result;
        into(call, self, dim, index, source, reduce, include_self, result);
        return result;
    }

    static Tensor &in_place(Call &call, Tensor &self, int64_t dim, T index, T source,
                            std::string_view reduce, bool include_self) {
        call.run(InPlace, Target{self}, dim, index, source, reduction_named(call, reduce),
                 include_self);
        warn(call);
        return self;
    }

    static void warn(const Call &call) {
        if (Function == opsift_index_reduce)
            warn_of_beta_index_reduce(call);
    }
};

// NOLINTBEGIN(performance-unnecessary-value-param): the signature is the dispatcher's
Tensor embedding_backward(Call &call, T gradient, T indices, c10::SymInt rows,
                          c10::SymInt padding_row, bool /*scales_by_frequency*/) {
    const Unobserved unobserved;
    const int64_t count = rows.expect_int(), width = gradient.size(-1);
    // Making this a tensor of PyTorch's would take much of a tiny call's time.
    double zero = 0;
    const std::array<int64_t, 2> shape{count, width}, strides{};
    opsift_tensor zeros{};
    zeros.data = &zero;
    zeros.dtype = library_dtype(gradient.scalar_type());
    zeros.ndim = 2;
    zeros.shape = shape.data();
    zeros.strides = strides.data();
    Tensor result = call.make(opsift_index_add, &zeros, 0, indices.reshape(-1),
                              gradient.reshape({indices.numel(), width}), nullptr);
    const int64_t padding = padding_row.expect_int();
    if (call.served() && padding >= 0 && padding < count)
        result.select(0, padding).zero_();
    return result;
}
// NOLINTEND(performance-unnecessary-value-param)

} // namespace

void offer_accumulate_operators() {
    using S = const Scalar &;
    const StockFault *const fault = &WIDENS_SCATTERED_ROWS;
    offer<fresh<opsift_scatter_add, T, int64_t, T, T>, is_our_scatter_add>(
        "scatter_add", "aten::scatter_add", DOUBTS_RARE, fault);
    offer<Into<opsift_scatter_add, T, int64_t, T, T>::one, is_our_scatter_add>(
        "scatter_add", "aten::scatter_add.out", DOUBTS_RARE, fault);
    offer<in_place<opsift_scatter_add_, int64_t, T, T>, is_our_scatter_add>(
        "scatter_add", "aten::scatter_add_", DOUBTS_RARE | FAILS_LIKE_GATHER, fault);

    offer<fresh<opsift_index_add, T, int64_t, T, T, S>, is_our_index_add>(
        "index_add", "aten::index_add", DOUBTS_RARE);
    offer<Into<opsift_index_add, T, int64_t, T, T, S>::one, is_our_index_add>(
        "index_add", "aten::index_add.out", DOUBTS_RARE);
    offer<in_place<opsift_index_add_, int64_t, T, T, S>, is_our_index_add>(
        "index_add", "aten::index_add_", DOUBTS_RARE | FAILS_AT_BAD_SLICE);

    constexpr unsigned REDUCES = DOUBTS | COMPARES_VALUES;
    using Elements = Reducer<opsift_scatter_reduce, opsift_scatter_reduce_>;
    offer<Elements::fresh, is_our_scatter_reduce>("scatter_reduce", "aten::scatter_reduce.two",
                                                  REDUCES, fault);
    offer<Elements::into, is_our_scatter_reduce>("scatter_reduce", "aten::scatter_reduce.two_out",
                                                 REDUCES, fault);
    offer<Elements::in_place, is_our_scatter_reduce>("scatter_reduce", "aten::scatter_reduce_.two",
                                                     REDUCES | FAILS_LIKE_GATHER, fault);

    using Slices = Reducer<opsift_index_reduce, opsift_index_reduce_>;
    offer<Slices::fresh, is_our_index_reduce>("index_reduce", "aten::index_reduce", REDUCES);
    offer<Slices::into, is_our_index_reduce>("index_reduce", "aten::index_reduce.out", REDUCES);
    offer<Slices::in_place, is_our_index_reduce>("index_reduce", "aten::index_reduce_",
                                                 REDUCES | RAISES_OWN_INDEX_ERROR);

    offer<embedding_backward, is_our_embedding_backward>("embedding_backward",
                                                         "aten::embedding_dense_backward", 0);
}

} // namespace opsift
