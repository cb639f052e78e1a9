// Makes a dispatcher kernel of a function that takes a Call and the overload's own arguments.
#pragma once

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

// Results that are references already name the arguments that stock wrote.
template <class Result>
void take_results(Stack &stack, std::add_lvalue_reference_t<Result> result) {
    if constexpr (std::is_same_v<Result, Tensor>) {
        result = std::move(stack[0]).toTensor();
    } else if constexpr (!std::is_reference_v<Result>) {
        if constexpr (!std::is_reference_v<std::tuple_element_t<0, Result>>) {
            auto next = stack.begin();
            std::apply([&](auto &...each) { ((each = std::move(*next++).toTensor()), ...); },
                       result);
        }
    }
}

template <auto Serve>
struct Kernel;

template <class Result, class... Arguments, Result (*Serve)(Call &, Arguments...)>
struct Kernel<Serve> {
    static inline Overload *overload = nullptr;

    static Result run(c10::DispatchKeySet keys, Arguments... arguments) {
        unsigned doubts = overload->traits & DOUBTS;
        if (C10_UNLIKELY(plugin().strict) && doubts && !Bypass::active) {
            settle_doubts(*overload, keys, box(arguments...));
            doubts = 0;
        }
        Call call(*overload, keys, doubts);
        std::unique_ptr<Comparison> comparison;
        if (C10_UNLIKELY(plugin().compare) && call.served() && &backend_of(keys) == &CPU)
            comparison = std::make_unique<Comparison>(*overload, keys, box(arguments...));
        Result result = Serve(call, arguments...);
        if (C10_LIKELY(call.served())) {
            overload->served.fetch_add(1, std::memory_order_relaxed);
            if (comparison)
                comparison->finish(box(result));
        } else {
            Stack stack = box(arguments...);
            hand_to_stock(*overload, keys, call, stack);
            take_results<Result>(stack, result);
        }
        return result;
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
