#include "compare/unserved.h"

#include "base/torch_internals.h"

#include <ATen/Parallel.h>
#include <ATen/record_function.h>

namespace opsift {
namespace {

thread_local bool is_in_operator = false;
thread_local Clock::duration time_left_out;

struct OutermostOperator : at::ObserverContext {
    Work work;
    bool is_traced = internals::is_in_python_mode();
};

// What the threads of a parallel operator call is within that operator's time. The profiler's
// hook also hears of regions, whose names have no namespace.
std::unique_ptr<at::ObserverContext> on_operator_start(const at::RecordFunction &call) {
    if (is_in_operator || at::in_parallel_region() || !std::strstr(call.name(), "::"))
        return nullptr;
    is_in_operator = true;
    time_left_out = {};
    return std::make_unique<OutermostOperator>();
}

void on_operator_end(const at::RecordFunction &call, at::ObserverContext *context) {
    // Around a call of ours, up to this much is only the way through the dispatcher. It takes
    // longer after a large call, which has emptied the caches.
    constexpr std::chrono::microseconds DISPATCH_TIME(50);
    if (!context)
        return;
    is_in_operator = false;
    const OutermostOperator &outermost = *static_cast<OutermostOperator *>(context);
    const Clock::time_point end = Clock::now();
    const Clock::duration own_time = end - outermost.work.start() - time_left_out;
    if (outermost.is_traced ||
        (time_left_out.count() > 0 && own_time < DISPATCH_TIME + time_left_out / 10))
        return;
    const CriticalShare share = outermost.work.end(own_time);
    Counter("unserved calls", call.name()).add(1);
    Counter("unserved time", call.name()).add_time(own_time, share);
    static const Counter overhead("overhead");
    overhead.add_time(Clock::now() - end, share);
}

} // namespace

void time_unserved_operators(bool is_wanted) {
    static std::optional<at::CallbackHandle> observer;
    if (is_wanted && !observer)
        observer =
            at::addGlobalCallback(at::RecordFunctionCallback(on_operator_start, on_operator_end)
                                      .scopes({at::RecordScope::FUNCTION}));
    else if (!is_wanted && observer)
        at::removeCallback(*std::exchange(observer, std::nullopt));
}

void leave_out_of_unserved_time(Clock::duration time) {
    time_left_out += time;
}

} // namespace opsift
