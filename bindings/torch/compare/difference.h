// Whether our results agree with stock's, allowing for the tie rule and for stock's faults.
#pragma once

#include "base/overload.h"

namespace opsift {

struct Difference {
    // From the most harmless to the worst.
    enum Kind {
        NONE,
        TIES,       // both are right
        CORRECTION, // stock is wrong
        MISMATCH
    } kind = NONE;
    std::string what{};
};

// Stock finds the answers, so use a Bypass.
Difference find_difference(const Overload &overload, const c10::FunctionSchema &schema,
                           const Stack &arguments, const Stack &ours, const Stack &theirs);

} // namespace opsift
