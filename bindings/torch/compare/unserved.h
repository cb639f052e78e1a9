// --compare: times the operators that opsift does not serve, to show where the rest of a program's
// time goes. One that another calls counts towards that one, whose name the user knows.
#pragma once

#include "base/ledger.h"

namespace opsift {

// In every thread. Only one thread at a time may call this.
void time_unserved_operators(bool is_wanted);

// Time that this thread has just spent on a call of ours, perhaps within such an operator.
void leave_out_of_unserved_time(Clock::duration time);

} // namespace opsift
