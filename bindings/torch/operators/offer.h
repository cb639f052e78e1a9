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

template <auto Serve>
struct Kernel;

template <class Result, class... Arguments, Result (*Serve)(Call &, Arguments...)>
struct Kernel<Serve> {
    static inline Overload *overload = nullptr;

    static Result run(c10::DispatchKeySet keys, Arguments... arguments) {
        if (C10_UNLIKELY(!overload->is_enabled[backend_of(keys).number] || Bypass::active)) {
            Stack stack = box(arguments...);
            overload->stock_for(keys)->call(keys, stack);
            return unbox<Result>(stack, arguments...);
        }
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
template <auto Serve>
void offer(const char *family, std::string name, unsigned traits,
           const StockFault *fault = nullptr) {
    const auto make_kernel = [] { return torch::CppFunction(TORCH_FN(Kernel<Serve>::run)); };
    Kernel<Serve>::overload = new Overload{family, std::move(name), traits, make_kernel, fault};
    // Half the overloads let stock go first on their first compared call.
    Kernel<Serve>::overload->turn = plugin().overloads.size() % 2;
    plugin().overloads.push_back(Kernel<Serve>::overload);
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
void offer_layout_operators();
void offer_mask_operators();
void offer_index_operators();
void offer_order_operators();

} // namespace opsift
