#include "stock.h"

#include "overlap.h"

#include <ATen/core/LegacyTypeDispatch.h>
#include <torch/csrc/stable/c/shim.h>

namespace opsift {
namespace {

using Outcome = Call::Outcome;

void count_fallback(Overload &overload, std::string_view reason) {
    const std::lock_guard lock(plugin().mutex);
    auto &fallbacks = overload.counts.fallbacks;
    const auto known = fallbacks.find(reason);
    if (known != fallbacks.end())
        known->second++;
    else
        fallbacks.emplace(reason, 1);
}

// While one lives, stock's work leaves no trace in autograd's graph and hooks, or in a profile.
class Unobserved {
    Bypass bypass_;
    at::AutoDispatchBelowADInplaceOrView below_autograd_;
    at::DisableRecordFunctionGuard unrecorded_;
};

// The arguments, with copies in place of all that the operator may write to.
Stack with_copies(const Stock &stock, const Stack &arguments) {
    const Unobserved unobserved;
    const auto &parameters = stock.handle.schema().arguments();
    Stack copies = arguments;
    for (size_t written = 0; written < arguments.size(); written++) {
        if (!is_written(parameters[written]))
            continue;
        for (size_t i = 0; i < arguments.size(); i++)
            if (arguments[i].isTensor() && copies[i].is(arguments[i]) &&
                arguments[i].toTensor().is_alias_of(arguments[written].toTensor()))
                copies[i] = arguments[i].toTensor().clone();
    }
    return copies;
}

// Runs stock and returns its results. The arguments are held meanwhile: PyTorch 2.10 clears the
// stack before it reads a pair of results that refer to it.
Stack results_of(const Stock &stock, c10::DispatchKeySet keys, const Stack &arguments) {
    Stack stack = arguments;
    stock.call(keys, stack);
    return stack;
}

// A tensor that stock checks as it would `written`, and whose contents do not matter. It is a
// single element where stock accepts an expanded target. Otherwise its memory is left untouched, so
// it costs only the pages that stock writes before it fails.
Tensor stand_in_for(const Tensor &written, const std::string &operator_name) {
    const Unobserved unobserved;
    if (operator_name == "aten::index_fill_" || operator_name == "aten::masked_fill_" ||
        operator_name == "aten::_index_put_impl_")
        return written.new_empty({}).expand(written.sizes());
    return written.new_empty_strided(written.sizes(), written.strides());
}

// Throws what stock would, with the tensors that it writes out of its reach.
void rehearse(const Stock &stock, c10::DispatchKeySet keys, Stack arguments) {
    const c10::FunctionSchema &schema = stock.handle.schema();
    for (size_t i = 0; i < arguments.size(); i++)
        if (is_written(schema.arguments()[i]))
            arguments[i] = stand_in_for(arguments[i].toTensor(), schema.name());
    const Bypass bypass;
    results_of(stock, keys, arguments);
}

// scatter_ refuses an expanded target, and would write all over a stand-in on its way to a bad
// index. gather raises the same exception for the same index, and only reads the target.
void rehearse_scatter(const Stack &arguments) {
    const Unobserved unobserved;
    arguments[0].toTensor().gather(arguments[1].toInt(), arguments[2].toTensor());
}

void refuse_in_strict_mode(const Overload &overload, std::string_view reason) {
    TORCH_CHECK(!plugin().strict, "opsift is in strict mode, and ", overload.name,
                " would go to the stock kernel: ", reason);
}

// Users get PyTorch's own exception. If it finds nothing wrong, it takes the call.
void handle_failure(Overload &overload, const Stock &stock, c10::DispatchKeySet keys,
                    const Call &call, Stack &stack) {
    const std::string message = call.reason();
    const opsift_status status = call.status();
    TORCH_CHECK(status != OPSIFT_ERROR_MEMORY, message);
    TORCH_CHECK(status != OPSIFT_ERROR_VALUE || !(overload.traits & STOCK_TRUSTS_VALUES), message);
    const bool is_strict = plugin().strict; // then the call is refused below, and must not write
    try {
        if (status == OPSIFT_ERROR_INDEX && stock.handle.schema().name() == "aten::scatter_")
            rehearse_scatter(stack);
        if (is_strict || stock.handle.schema().is_mutable())
            rehearse(stock, keys, stack);
        if (!is_strict)
            stock.call(keys, stack);
    } catch (c10::Error &error) {
        if (status == OPSIFT_ERROR_INDEX && error.context().empty())
            error.add_context(message);
        throw;
    }
    refuse_in_strict_mode(overload, message);
    count_fallback(overload, std::string("irregular ") + opsift_status_name(status));
}

double seconds_since(std::chrono::steady_clock::time_point start) {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

// PyTorch's loops are serial within one of its own, whose first task is the calling thread's.
void on_one_thread(const std::function<void()> &work) {
    const auto first_task = [](int64_t begin, int64_t /*end*/, void *context) {
        if (begin == 0)
            (*static_cast<std::function<void()> *>(context))();
    };
    std::function<void()> task = work;
    torch_parallel_for(0, 2, 1, first_task, &task);
}

} // namespace

std::shared_ptr<const Stock> stock_of(const Overload &overload, c10::DispatchKeySet keys) {
    const std::lock_guard lock(plugin().mutex);
    return overload.stock[overload.kernel_backend(backend_of(keys)).number];
}

void hand_to_stock(Overload &overload, c10::DispatchKeySet keys, const Call &call, Stack &stack) {
    const std::shared_ptr<const Stock> stock = stock_of(overload, keys);
    // Its part is served, or counted and refused, in its stead.
    if (overload.traits & THIN && call.outcome() == Outcome::DECLINED) {
        stock->call(keys, stack);
        return;
    }
    if (may_hide_overlap(call) &&
        copy_overlapping_inputs(overload, keys, stock->handle.schema(), stack)) {
        stock->handle.redispatchBoxed(keys, &stack); // to our own kernel
        return;
    }
    if (call.outcome() == Outcome::FAILED) {
        handle_failure(overload, *stock, keys, call, stack);
        return;
    }
    if (call.outcome() == Outcome::DECLINED && plugin().strict) {
        const std::string reason = call.reason();
        rehearse(*stock, keys, stack);
        refuse_in_strict_mode(overload, reason);
    }
    if (call.reason())
        count_fallback(overload, call.reason());
    stock->call(keys, stack);
}

void settle_doubts(Overload &overload, c10::DispatchKeySet keys, const Stack &arguments) {
    unsigned doubts = 0;
    for (const c10::IValue &argument : arguments) {
        if (argument.isTensor() && argument.toTensor().defined())
            doubts |= doubt_about(argument.toTensor().scalar_type());
        else if (argument.isTensorList())
            for (const Tensor &tensor : argument.toTensorVector())
                doubts |= doubt_about(tensor.scalar_type());
    }
    if (doubts & overload.traits)
        rehearse(*stock_of(overload, keys), keys, arguments);
}

Comparison::Comparison(Overload &overload, c10::DispatchKeySet keys, const Stack &arguments)
    : overload_(overload), keys_(keys),
      arguments_(with_copies(*stock_of(overload, keys), arguments)),
      start_(std::chrono::steady_clock::now()) {}

void Comparison::finish(const Stack &results) {
    const double opsift_seconds = seconds_since(start_);
    double stock_seconds = 0;
    const std::shared_ptr<const Stock> stock = stock_of(overload_, keys_);
    const Unobserved unobserved;
    if (stock_is_wrong(stock->handle.schema(), arguments_))
        return;
    std::string difference;
    const auto compare = [&] {
        try {
            const Stack copies = with_copies(*stock, arguments_);
            const auto start = std::chrono::steady_clock::now();
            const Stack stack = results_of(*stock, keys_, copies);
            if (stock_seconds == 0)
                stock_seconds = seconds_since(start);
            difference =
                find_difference(overload_, stock->handle.schema(), arguments_, results, stack);
        } catch (const c10::Error &error) {
            difference = std::string("stock raised: ") + error.what_without_backtrace();
        }
    };
    compare();
    // Where repeated indices meet, stock has a definite answer only on one thread.
    if (!difference.empty())
        on_one_thread(compare);

    const std::lock_guard lock(plugin().mutex);
    Counts &counts = overload_.counts;
    counts.compared++;
    counts.opsift_seconds += opsift_seconds;
    counts.stock_seconds += stock_seconds;
    if (!difference.empty() && counts.mismatches++ == 0)
        counts.first_mismatch = overload_.name + ": " + difference;
}

} // namespace opsift
