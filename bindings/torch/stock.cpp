#include "stock.h"

#include "comparison.h"
#include "overlap.h"

namespace opsift {
namespace {

using Outcome = Call::Outcome;

void count_fallback(const Overload &overload, std::string_view reason) {
    Counter("fallbacks", overload.family, reason).add_call();
}

// A tensor that stock checks as it would `written`, and whose contents do not matter. It is a
// single element where stock accepts an expanded target. Otherwise its memory is left untouched, so
// it costs only the pages that stock writes before it fails.
Tensor stand_in_for(const Tensor &written, const std::string &operator_name) {
    const Unobserved unobserved;
    const bool may_be_expanded = operator_name == "aten::index_fill_" ||
                                 operator_name == "aten::masked_fill_" ||
                                 operator_name == "aten::_index_put_impl_";
    if (may_be_expanded && written.numel() > 0)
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
    stock.results_for(keys, arguments);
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
        if (plugin().compare)
            count_correction(
                overload,
                "an input overlaps the output, and stock may read it after it has overwritten it");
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

} // namespace opsift
