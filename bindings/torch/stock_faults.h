// Where stock is wrong, and why. opsift gives the right answer there, so --compare must not hold
// the difference against it. docs/promise.md lists the same faults for users.
#pragma once

#include "overload.h"

namespace opsift {

struct StockFault {
    const char *why;
    bool (*applies)(const c10::FunctionSchema &schema, const Stack &arguments);
    // A mask of the elements that are wrong in stock's `result`. If it is null, the fault spoils
    // the whole result or reads outside a tensor, and stock must not be shown the call.
    at::Tensor (*wrong_elements)(const c10::FunctionSchema &schema, const Stack &arguments,
                                 const at::Tensor &result);
};

// The fault that a call may run into, or null.
const StockFault *find_stock_fault(const c10::FunctionSchema &schema, const Stack &arguments);

// The elements that an interpolated quantile lies between. Stock finds them, so use a Bypass.
struct Neighbours {
    at::Tensor lower, higher;
};

Neighbours neighbours_of_quantile(const c10::FunctionSchema &schema, const Stack &arguments);

bool is_interpolated_quantile(const c10::FunctionSchema &schema, const Stack &arguments);

} // namespace opsift
