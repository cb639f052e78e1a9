// The overloads that find extremes, each mapped to its function in the C library.
#include "operators/offer.h"

#include <ATen/MemoryOverlap.h>

namespace opsift {
namespace {

using T = const Tensor &;

constexpr unsigned TRAITS = DOUBTS_RARE | COMPARES_VALUES;

// Newer releases raise an error of their own for results that overlap each other.
OutPair aminmax_out(Call &call, T self, Dim dim, bool keepdim, Tensor &min, Tensor &max) {
    const at::MemOverlapStatus overlap = at::get_overlap_status(min, max);
    if (overlap == at::MemOverlapStatus::Full || overlap == at::MemOverlapStatus::Partial)
        call.decline(nullptr, Call::Outcome::PASSED_ON);
    return Into<opsift_aminmax, T, Dim, bool>::two(call, self, dim, keepdim, min, max);
}

template <auto Extreme, auto Index, auto Running>
void offer_direction(const char *family, const char *index_family, const char *running_family) {
    const std::string aten = "aten::";
    offer<fresh_pair<Extreme, T, int64_t, bool>>(family, aten + family + ".dim", TRAITS);
    offer<Into<Extreme, T, int64_t, bool>::two>(family, aten + family + ".dim_" + family, TRAITS);
    offer<fresh<Index, T, Dim, bool>>(index_family, aten + index_family, TRAITS | DOUBTS_BOOL);
    offer<Into<Index, T, Dim, bool>::one>(index_family, aten + index_family + ".out",
                                          TRAITS | DOUBTS_BOOL);
    offer<fresh_pair<Running, T, int64_t>>(running_family, aten + running_family, TRAITS);
    offer<Into<Running, T, int64_t>::two>(running_family, aten + running_family + ".out", TRAITS);
}

} // namespace

void offer_extreme_operators() {
    offer_direction<opsift_max, opsift_argmax, opsift_cummax>("max", "argmax", "cummax");
    offer_direction<opsift_min, opsift_argmin, opsift_cummin>("min", "argmin", "cummin");
    offer<fresh_pair<opsift_aminmax, T, Dim, bool>>("aminmax", "aten::aminmax", TRAITS);
    offer<aminmax_out>("aminmax", "aten::aminmax.out", TRAITS);
}

} // namespace opsift
