// The overloads that make histograms and counts, each mapped to its function in the C library.
#include "compare/stock_faults.h"
#include "operators/offer.h"

namespace opsift {
namespace {

using OptionalTensor = std::optional<Tensor>;
using Range = std::optional<at::ArrayRef<double>>;
using Dims = at::OptionalIntArrayRef;
using Dtype = std::optional<at::ScalarType>;

// ---- Histograms ---------------------------------------------------------------------------------

const opsift_tensor *if_given(Call &call, const OptionalTensor &tensor) {
    return tensor && tensor->defined() ? call.list(c10::ArrayRef<Tensor>(*tensor)) : nullptr;
}

// Stock rounds each step towards a bin to 16 bits, and the C library does not.
void decline_16_bit_floats(Call &call, const Tensor &self) {
    if (self.scalar_type() == at::kHalf || self.scalar_type() == at::kBFloat16)
        call.decline(c10::toString(self.scalar_type()));
}

Tensor &histc_out(Call &call, const Tensor &self, int64_t bins, const Scalar &min,
                  const Scalar &max, Tensor &out) {
    decline_16_bit_floats(call, self);
    call.decline_if(min.isComplex() || max.isComplex(), "a complex range");
    if (call.served())
        call.run(opsift_histc, self, bins, min.toDouble(), max.toDouble(), Out{out});
    return out;
}

Tensor histc(Call &call, const Tensor &self, int64_t bins, const Scalar &min, const Scalar &max) {
    Tensor result;
    histc_out(call, self, bins, min, max, result);
    return result;
}

// The last bit of each density depends on the order in which the bins are summed, so stock does it.
void make_densities(const Call &call, Tensor &hist, const Tensor &edges) {
    if (!call.served())
        return;
    const Unobserved unobserved;
    hist.div_(hist.sum().item()).div_(edges.diff());
}

OutPair even_histogram_out(Call &call, const Tensor &self, int64_t bins, Range range,
                           const OptionalTensor &weight, bool density, Tensor &hist,
                           Tensor &edges) {
    decline_16_bit_floats(call, self);
    call.decline_if(range && range->size() != 2, "range");
    call.run(opsift_histogram, self, bins, range ? range->data() : nullptr, if_given(call, weight),
             false, Out{hist}, Out{edges});
    if (density)
        make_densities(call, hist, edges);
    return {hist, edges};
}

Pair even_histogram(Call &call, const Tensor &self, int64_t bins, Range range,
                    const OptionalTensor &weight, bool density) {
    Pair results;
    auto &[hist, edges] = results;
    even_histogram_out(call, self, bins, range, weight, density, hist, edges);
    return results;
}

OutPair histogram_out(Call &call, const Tensor &self, const Tensor &bins,
                      const OptionalTensor &weight, bool density, Tensor &hist, Tensor &edges) {
    decline_16_bit_floats(call, self);
    call.run(opsift_histogram_with_edges, self, bins, if_given(call, weight), false, Out{hist},
             Out{edges});
    if (density)
        make_densities(call, hist, edges);
    return {hist, edges};
}

Pair histogram(Call &call, const Tensor &self, const Tensor &bins, const OptionalTensor &weight,
               bool density) {
    Pair results;
    auto &[hist, edges] = results;
    histogram_out(call, self, bins, weight, density, hist, edges);
    return results;
}

Tensor bincount(Call &call, const Tensor &self, const OptionalTensor &weights,
                c10::SymInt minlength) { // NOLINT(performance-unnecessary-value-param)
    return call.make(opsift_bincount, self, if_given(call, weights), minlength.expect_int());
}

// ---- Counts -------------------------------------------------------------------------------------

// No list stands for all dimensions, and an empty one for none.
template <auto Reduce>
Tensor &over_dims_out(Call &call, const Tensor &self, Dims dims, bool keepdim, Tensor &out) {
    // Stock would first cast the elements to uint8, and so take 0.5 and 256 for zeros.
    call.decline_if(out.defined() && out.scalar_type() == at::kByte &&
                        self.scalar_type() != at::kByte && self.scalar_type() != at::kBool,
                    "out= of uint8");
    const int64_t none = 0;
    const int64_t *const list = !dims ? nullptr : dims->empty() ? &none : dims->data();
    call.run(Reduce, self, list, static_cast<int64_t>(dims ? dims->size() : 0), keepdim, Out{out});
    return out;
}

template <auto Reduce>
Tensor over_dims(Call &call, const Tensor &self, Dims dims, bool keepdim) {
    Tensor result;
    over_dims_out<Reduce>(call, self, dims, keepdim, result);
    return result;
}

template <auto Reduce>
Tensor &along_dim_out(Call &call, const Tensor &self, int64_t dim, bool keepdim, Tensor &out) {
    return over_dims_out<Reduce>(call, self, at::IntArrayRef(dim), keepdim, out);
}

template <auto Reduce>
Tensor along_dim(Call &call, const Tensor &self, int64_t dim, bool keepdim) {
    return over_dims<Reduce>(call, self, at::IntArrayRef(dim), keepdim);
}

template <auto Reduce>
Tensor &of_all_out(Call &call, const Tensor &self, Tensor &out) {
    return over_dims_out<Reduce>(call, self, std::nullopt, false, out);
}

template <auto Reduce>
Tensor of_all(Call &call, const Tensor &self) {
    return over_dims<Reduce>(call, self, std::nullopt, false);
}

template <auto Reduce>
void offer_test(const char *family) {
    constexpr unsigned TRAITS = DOUBTS_RARE | COMPARES_VALUES;
    const std::string name = std::string("aten::") + family;
    offer<of_all<Reduce>>(family, name, TRAITS);
    offer<of_all_out<Reduce>>(family, name + ".all_out", TRAITS);
    offer<along_dim<Reduce>>(family, name + ".dim", TRAITS);
    offer<along_dim_out<Reduce>>(family, name + ".out", TRAITS);
    offer<over_dims<Reduce>>(family, name + ".dims", TRAITS);
    offer<over_dims_out<Reduce>>(family, name + ".dims_out", TRAITS);
}

Tensor count_nonzero(Call &call, const Tensor &self, at::IntArrayRef dims) {
    call.decline_if(!dims.empty() && !self.is_cpu(), "along a dim");
    return dims.empty() ? call.make(opsift_count_nonzero, self)
                        : over_dims<opsift_count_nonzero_along>(call, self, dims, false);
}

bool counts_bools(const Tensor &self, Dims /*dims*/, bool /*keepdim*/, Dtype dtype) {
    return self.scalar_type() == at::kBool && dtype.value_or(at::kLong) == at::kLong;
}

bool counts_bools_into(const Tensor &self, Dims dims, bool keepdim, Dtype dtype,
                       const Tensor &out) {
    return counts_bools(self, dims, keepdim, dtype) && out.scalar_type() == at::kLong;
}

// For a sum, an empty list stands for all dimensions too.
Tensor &sum_out(Call &call, const Tensor &self, Dims dims, bool keepdim, Dtype /*dtype*/,
                Tensor &out) {
    return over_dims_out<opsift_count_nonzero_along>(
        call, self, dims && dims->empty() ? Dims() : dims, keepdim, out);
}

Tensor sum(Call &call, const Tensor &self, Dims dims, bool keepdim, Dtype dtype) {
    Tensor result;
    sum_out(call, self, dims, keepdim, dtype, result);
    return result;
}

} // namespace

void offer_count_operators() {
    constexpr unsigned BINS = DOUBTS_RARE | COMPARES_VALUES;
    const StockFault *const fault = &STALLS_COUNTS;
    offer<histc>("histc", "aten::histc", BINS, fault);
    offer<histc_out>("histc", "aten::histc.out", BINS, fault);
    offer<even_histogram>("histogram", "aten::histogram.bin_ct", BINS, fault);
    offer<even_histogram_out>("histogram", "aten::histogram.bin_ct_out", BINS, fault);
    offer<histogram>("histogram", "aten::histogram.bins_tensor", BINS, fault);
    offer<histogram_out>("histogram", "aten::histogram.bins_tensor_out", BINS, fault);
    offer<bincount>("bincount", "aten::bincount", BINS);

    offer<count_nonzero>("count_nonzero", "aten::count_nonzero.dim_IntList",
                         DOUBTS_RARE | COMPARES_VALUES | ON_CUDA);
    // The sum of a whole tensor calls the first of these.
    offer<sum, counts_bools>("sum", "aten::sum.dim_IntList", 0);
    offer<sum_out, counts_bools_into>("sum", "aten::sum.IntList_out", 0);
    offer_test<opsift_any>("any");
    offer_test<opsift_all>("all");
}

} // namespace opsift
