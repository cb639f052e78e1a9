// Makes a dispatcher kernel of a function that takes a Call and the overload's own arguments.
#pragma once

#include "compare/comparison.h"
#include "fallback/fallback.h"

namespace opsift {

template <class... Values>
Stack box(const Values &...values) {
    Stack stack;
    stack.reserve(sizeof...(Values));
    (stack.emplace_back(values), ...);
    return stack;
}

template <class... Values>
Stack box(const std::tuple<Values...> &values) {
    return std::apply([](const auto &...each) { return box(each...); }, values);
}

// Turns stock's boxed results into the overload's own type. An overload that returns references
// returns the tensors that it wrote: `self` if it works in place, and else its out= arguments.
template <class Result, class... Arguments>
Result unbox(Stack &results, Arguments &...arguments) {
    const auto all = std::tie(arguments...);
    constexpr size_t LAST = sizeof...(Arguments) - 1;
    if constexpr (std::is_same_v<Result, OutPair>)
        return {std::get<LAST - 1>(all), std::get<LAST>(all)};
    else if constexpr (!std::is_reference_v<Result>)
        return internals::pop_result<Result>(results);
    else if constexpr (std::is_same_v<decltype(std::get<0>(all)), Tensor &>)
        return std::get<0>(all);
    else
        return std::get<LAST>(all);
}

// Calls `test` with as many of the leading arguments as it takes.
template <class... Parameters, class... Arguments>
bool passes(bool (*test)(Parameters...), const Arguments &...arguments) {
    const auto call = [&]<size_t... LEADING>(std::index_sequence<LEADING...>) {
        return test(std::get<LEADING>(std::tie(arguments...))...);
    };
    return call(std::index_sequence_for<Parameters...>());
}

inline bool every_call() {
    return true;
}

template <auto Serve, auto IsOurs>
struct Kernel;

template <class Result, class... Arguments, Result (*Serve)(Call &, Arguments...), auto IsOurs>
struct Kernel<Serve, IsOurs> {
    static inline Overload *overload = nullptr;

    static Result run(c10::DispatchKeySet keys, Arguments... arguments) {
        const Backend &backend = backend_of(keys);
        // A composite kernel also meets traced tensors, which may not even know their sizes.
        if (overload->is_enabled[backend.number] &&
            (!(overload->traits & COMPOSITE) || is_plain(keys, backend.kernel)) &&
            passes(IsOurs, arguments...) && !Bypass::active)
            return serve(keys, arguments...);
        const Stock &stock = *overload->stock_for(keys);
        return stock.kernel.call<Result, Arguments...>(stock.handle, keys, arguments...);
    }

    // Its frame is large, and a call that is passed on must not carry that into stock.
    C10_NOINLINE static Result serve(c10::DispatchKeySet keys, Arguments... arguments) {
        unsigned doubts = overload->traits & DOUBTS;
        if (C10_UNLIKELY(plugin().strict) && doubts) {
            settle_doubts(*overload, keys, box(arguments...));
            doubts = 0;
        }
        Call call(*overload, keys, doubts);
        std::unique_ptr<Comparison> comparison;
        if (C10_UNLIKELY(plugin().compare) && call.served() && &backend_of(keys) == &CPU &&
            !Comparison::is_under_way)
            comparison = std::make_unique<Comparison>(*overload, keys, box(arguments...));
        if (Result result = Serve(call, arguments...); C10_LIKELY(call.served())) {
            overload->served.add_call();
            if (comparison)
                comparison->finish(box(result));
            return result;
        }
        if (comparison)
            comparison->abandon();
        Stack stack = box(arguments...);
        hand_to_stock(*overload, keys, call, stack);
        return unbox<Result>(stack, arguments...);
    }
};

// Lets `Serve` take over the dispatcher's overload `name`, as one of a family that users know by
// the name `family`. `Serve` takes a Call and then exactly the overload's C++ arguments.
//
// `IsOurs` is a cheap test of the first of those arguments, as many as it takes. A call that fails
// it is stock's by design: it goes there unboxed and uncounted, in strict mode too.
template <auto Serve, auto IsOurs = every_call>
void offer(const char *family, std::string name, unsigned traits,
           const StockFault *fault = nullptr) {
    using Offered = Kernel<Serve, IsOurs>;
    const auto make_kernel = [] { return torch::CppFunction(TORCH_FN(Offered::run)); };
    Offered::overload = new Overload{family, std::move(name), traits, make_kernel, fault};
    // Half the overloads let stock go first on their first compared call.
    Offered::overload->turn = plugin().overloads.size() % 2;
    plugin().overloads.push_back(Offered::overload);
}

// Ready-made functions to offer, for overloads whose arguments are those of the C function in the
// same order: with fresh results, in place, and with out= arguments.
template <auto Function, class... Arguments>
Tensor fresh(Call &call, Arguments... arguments) {
    return call.make(Function, arguments...);
}

template <auto Function, class... Arguments>
Pair fresh_pair(Call &call, Arguments... arguments) {
    return call.make_pair(Function, arguments...);
}

template <auto Function, class... Arguments>
Tensor &in_place(Call &call, Tensor &self, Arguments... arguments) {
    call.run(Function, Target{self}, arguments...);
    return self;
}

template <auto Function, class... Arguments>
struct Into {
    static Tensor &one(Call &call, Arguments... arguments, Tensor &out) {
        call.run(Function, arguments..., Out{out});
        return out;
    }
    static OutPair two(Call &call, Arguments... arguments, Tensor &first, Tensor &second) {
        call.run(Function, arguments..., Out{first}, Out{second});
        return {first, second};
    }
};

// Each file of operators lists its own.
void offer_copy_operators();
void offer_layout_operators();
void offer_mask_operators();
void offer_index_operators();
void offer_order_operators();
void offer_extreme_operators();
void offer_count_operators();
void offer_search_operators();
void offer_sum_and_repeat_operators();
void offer_accumulate_operators();
void offer_sparse_operators();

} // namespace opsift
