// Everything that involves the stock kernel: falling back, errors, strict mode and comparison.
// It works on boxed arguments, so one piece of code serves every overload.
#pragma once

#include "call.h"

#include <chrono>

namespace opsift {

std::shared_ptr<const Stock> stock_of(const Overload &overload, c10::DispatchKeySet keys);

// Runs stock for a call that we did not serve, and leaves its results on the stack, or throws.
void hand_to_stock(Overload &overload, c10::DispatchKeySet keys, const Call &call, Stack &stack);

// Strict mode serves a doubtful dtype if stock takes it. This throws stock's error if it does not.
void settle_doubts(Overload &overload, c10::DispatchKeySet keys, const Stack &arguments);

// Holds a served call to what stock makes of the same arguments.
class Comparison {
public:
    Comparison(Overload &overload, c10::DispatchKeySet keys, const Stack &arguments);
    void finish(const Stack &results);

private:
    Overload &overload_;
    c10::DispatchKeySet keys_;
    Stack arguments_; // as they were before the call
    std::chrono::steady_clock::time_point start_;
};

// Whether stock must not be shown these arguments: it missorts slices that have a NaN, and takes a
// median along an expanded dimension from the memory that follows.
bool stock_is_wrong(const c10::FunctionSchema &schema, const Stack &arguments);

// Why `ours` is not a right answer given stock's, or empty if it is.
std::string find_difference(const Overload &overload, const c10::FunctionSchema &schema,
                            const Stack &arguments, const Stack &ours, const Stack &theirs);

} // namespace opsift
