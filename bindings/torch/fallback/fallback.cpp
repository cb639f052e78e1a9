#include "fallback/fallback.h"

#include "fallback/overlap.h"

namespace opsift {
namespace {

using Outcome = Call::Outcome;

constexpr const char *OVERLAP_FAULT =
    "an input overlaps the output, and stock may read it after it has overwritten it";

void count_fallback(const Overload &overload, std::string_view reason) {
    Counter("fallbacks", overload.family, reason).add_call();
}

// A tensor that stock checks as it would `written`, and whose contents do not matter. It is a
// single element where stock accepts an expanded target. Otherwise its memory is left untouched, so
// it costs only the pages that stock writes before it fails.
Tensor stand_in_for(const Tensor &written, const Overload &overload) {
    const Unobserved unobserved;
    if ((overload.traits & TAKES_EXPANDED_TARGET) && written.numel() > 0)
        return written.new_empty({}).expand(written.sizes());
    return written.new_empty_strided(written.sizes(), written.strides());
}

// Throws what stock would, with the tensors that it writes out of its reach.
void rehearse(const Overload &overload, const Stock &stock, c10::DispatchKeySet keys,
              Stack arguments) {
    const c10::FunctionSchema &schema = stock.handle.schema();
    for (size_t i = 0; i < arguments.size(); i++)
        if (is_written(schema.arguments()[i]))
            arguments[i] = stand_in_for(arguments[i].toTensor(), overload);
    const Bypass bypass;
    stock.results_for(keys, arguments);
}

// scatter_ refuses an expanded target, and would write all over a stand-in on its way to a bad
// index. gather raises the same exception for the same index, and only reads the target.
void rehearse_as_gather(const Stack &arguments) {
    const Unobserved unobserved;
    arguments[0].toTensor().gather(arguments[1].toInt(), arguments[2].toTensor());
}

// index_copy_ refuses an expanded target too, but its exception is its own. With the first bad
// index in place of every index, it raises that before it writes to the stand-in.
Stack with_only_bad_index(Stack arguments) {
    const Unobserved unobserved;
    const Tensor self = arguments[0].toTensor(), index = arguments[2].toTensor();
    const int64_t size = self.dim() > 0 ? self.size(arguments[1].toInt()) : 1;
    const Tensor bad = index.masked_select(index.lt(0).logical_or(index.ge(size)));
    if (bad.numel() > 0)
        arguments[2] = bad[0].expand(index.sizes());
    return arguments;
}

void refuse_in_strict_mode(const Overload &overload, std::string_view reason) {
    TORCH_CHECK(!plugin().strict, "opsift is in strict mode, and ", overload.name,
                " would go to the stock kernel: ", reason);
}

// The C library has refused the call. Stock is asked, so that users get PyTorch's own exception. If
// stock finds nothing wrong, it runs the call.
void handle_failure(Overload &overload, const Stock &stock, c10::DispatchKeySet keys,
                    const Call &call, Stack &stack) {
    const std::string message = call.reason();
    const opsift_status status = call.status();
    TORCH_CHECK(status != OPSIFT_ERROR_MEMORY, message);
    TORCH_CHECK(status != OPSIFT_ERROR_VALUE || !(overload.traits & STOCK_TRUSTS_VALUES), message);
    TORCH_CHECK_INDEX(status != OPSIFT_ERROR_INDEX || !(overload.traits & RAISES_OWN_INDEX_ERROR),
                      message);
    const bool is_strict = plugin().strict; // then the call is refused below, and must not write
    try {
        if (status == OPSIFT_ERROR_INDEX && (overload.traits & FAILS_LIKE_GATHER))
            rehearse_as_gather(stack);
        if (status == OPSIFT_ERROR_INDEX && (overload.traits & FAILS_AT_BAD_SLICE))
            rehearse(overload, stock, keys, with_only_bad_index(stack));
        if (is_strict || stock.handle.schema().is_mutable())
            rehearse(overload, stock, keys, stack);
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

// Stock's sparse kernels trust their indices, so a bad one is not shown to them. They also add in
// the order that their sort leaves ties in, so that sort must be stock's too.
void hand_sparse_to_stock(Overload &overload, const Stock &stock, c10::DispatchKeySet keys,
                          const Call &call, Stack &stack) {
    TORCH_CHECK_INDEX(call.status() != OPSIFT_ERROR_INDEX, call.reason());
    TORCH_CHECK(call.status() != OPSIFT_ERROR_MEMORY, call.reason());
    if (call.reason()) {
        refuse_in_strict_mode(overload, call.reason());
        count_fallback(overload, call.reason());
    }
    const Bypass bypass;
    stock.call(keys, stack);
}

} // namespace

void hand_to_stock(Overload &overload, c10::DispatchKeySet keys, const Call &call, Stack &stack) {
    const Stock *const stock = overload.stock_for(keys);
    if (overload.traits & SPARSE) {
        hand_sparse_to_stock(overload, *stock, keys, call, stack);
        return;
    }
    // Stock's composite will call an overload that we serve too. That one counts the fallback, or
    // raises in strict mode, so this one need not.
    if (overload.traits & THIN && call.outcome() == Outcome::DECLINED) {
        stock->call(keys, stack);
        return;
    }
    if (may_hide_overlap(call) &&
        copy_overlapping_inputs(overload, keys, stock->handle.schema(), stack)) {
        stock->handle.redispatchBoxed(keys, &stack); // to our own kernel
        if (plugin().compare)
            overload.count_correction(OVERLAP_FAULT);
        return;
    }
    if (call.outcome() == Outcome::FAILED) {
        handle_failure(overload, *stock, keys, call, stack);
        return;
    }
    if (call.outcome() == Outcome::DECLINED && plugin().strict) {
        const std::string reason = call.reason();
        rehearse(overload, *stock, keys, stack);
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
        rehearse(overload, *overload.stock_for(keys), keys, arguments);
}

} // namespace opsift
