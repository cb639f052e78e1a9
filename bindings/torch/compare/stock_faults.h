// The faults of stock's that an overload may be offered with. docs/promise.md lists them for users.
#pragma once

#include "base/overload.h"

namespace opsift {

extern const StockFault MISSORTS_SLICES_WITH_NAN, READS_PAST_EXPANDED_LINE, INTERPOLATES_ACROSS_GAP,
    MISCOUNTS_BESIDE_NAN, CASTS_OUT_OF_RANGE;

extern const StockFault STALLS_COUNTS, WIDENS_SCATTERED_ROWS;
extern const StockFault MISPLACES_VALUES, MISJUDGES_MEMBERS; // in search_faults.cpp

inline bool interpolates(std::string_view interpolation) {
    return interpolation == "linear" || interpolation == "midpoint";
}

// The elements that an interpolated quantile lies between. Stock finds them, so use a Bypass.
struct Neighbours {
    at::Tensor lower, higher;
};

Neighbours neighbours_of_quantile(const c10::FunctionSchema &schema, const Stack &arguments);

bool is_interpolated_quantile(const c10::FunctionSchema &schema, const Stack &arguments);

} // namespace opsift
