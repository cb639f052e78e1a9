// The way back to the stock kernel: falling back, errors and strict mode.
// It works on boxed arguments, so one piece of code serves every overload.
#pragma once

#include "call/call.h"

namespace opsift {

// Runs stock for a call that we did not serve, and leaves its results on the stack, or throws.
void hand_to_stock(Overload &overload, c10::DispatchKeySet keys, const Call &call, Stack &stack);

// Strict mode serves a doubtful dtype if stock takes it. This throws stock's error if it does not.
void settle_doubts(Overload &overload, c10::DispatchKeySet keys, const Stack &arguments);

} // namespace opsift
