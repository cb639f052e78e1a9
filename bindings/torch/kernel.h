// Makes a dispatcher kernel of a function that takes a Call and the overload's own arguments.
#pragma once

#include "comparison.h"
#include "stock.h"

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

// Results that are references name the last arguments, or else the first, which stock has written.
template <class Result, class... Arguments>
Result unbox(Stack &results, Arguments &...arguments) {
    const auto all = std::tie(arguments...);
    constexpr size_t LAST = sizeof...(Arguments) - 1;
    if constexpr (std::is_same_v<Result, OutPair>)
        return {std::get<LAST - 1>(all), std::get<LAST>(all)};
    else if constexpr (!std::is_reference_v<Result>)
        return c10::impl::PopResult<Result>::call(results);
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
            stock_of(*overload, keys)->call(keys, stack);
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

template <auto Serve>
Overload *offer(const char *family, std::string name, unsigned traits = 0) {
    return Kernel<Serve>::overload = add_overload(family, std::move(name), traits, [] {
               return torch::CppFunction(TORCH_FN(Kernel<Serve>::run));
           });
}

// For overloads whose arguments are those of the C function, in the same order.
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
void offer_indexing_operators();
void offer_ordering_operators();

} // namespace opsift
