// One call of the C library on PyTorch's tensors.
#pragma once

#include "base/overload.h"
#include "call/gpu.h"

#include <opsift.h>

#include <algorithm>
#include <array>
#include <climits>

namespace opsift {

using at::Scalar;
using at::Tensor;

// Marks a tensor that is written in place.
struct Target {
    const Tensor &tensor;
};

// Marks an `out=` argument, or an undefined tensor that is to receive a fresh result.
struct Out {
    Tensor &tensor;
    bool is_wanted = true;
};

using Pair = std::tuple<Tensor, Tensor>;
using OutPair = std::tuple<Tensor &, Tensor &>;
using Dim = std::optional<int64_t>; // none stands for all

class Call {
public:
    enum class Outcome {
        SERVED,
        DECLINED,  // a call of ours that stock must take
        PASSED_ON, // stock's by design, so that strict mode has no objection
        FAILED     // the C library found fault with it
    };

    Call(const Overload &overload, c10::DispatchKeySet keys, unsigned doubts);

    // Converts the arguments and, unless one of them stands in the way, calls the function.
    template <class... Parameters, class... Arguments>
    void run(opsift_status (*function)(const opsift_context *, Parameters...),
             Arguments &&...arguments) {
        [&](Parameters... converted) {
            if (outcome_ == Outcome::SERVED)
                record(function(&context_, converted...));
        }(convert<Parameters>(std::forward<Arguments>(arguments))...);
    }

    // The same, with one or two fresh outputs appended to the arguments.
    template <class Function, class... Arguments>
    Tensor make(Function function, Arguments &&...arguments) {
        Tensor result;
        run(function, std::forward<Arguments>(arguments)..., Out{result});
        return result;
    }

    template <class Function, class... Arguments>
    Pair make_pair(Function function, Arguments &&...arguments) {
        Pair results;
        run(function, std::forward<Arguments>(arguments)..., Out{std::get<0>(results)},
            Out{std::get<1>(results)});
        return results;
    }

    // A list of tensors as an array. There is room for one list in a call.
    template <class Tensors>
    const opsift_tensor *list(const Tensors &tensors) {
        list_.resize_for_overwrite(tensors.size());
        opsift_tensor *next = list_.data();
        for (const Tensor &tensor : tensors)
            describe_input(tensor, *next++);
        return list_.data();
    }

    void decline(const char *reason, Outcome outcome = Outcome::DECLINED);

    void decline_if(bool condition, const char *reason) {
        if (condition)
            decline(reason);
    }

    // Whether an input of a served call requires a gradient that nothing above us will supply.
    bool needs_backward() const {
        return served() && needs_backward_;
    }

    Outcome outcome() const {
        return outcome_;
    }
    bool served() const {
        return outcome_ == Outcome::SERVED;
    }
    const char *reason() const {
        return reason_;
    }
    opsift_status status() const {
        return status_;
    }

private:
    template <class Parameter, class Argument>
    Parameter convert(Argument &&argument) {
        using Plain = std::decay_t<Argument>;
        if constexpr (std::is_same_v<Parameter, int>)
            return narrow(Dim(argument));
        else if constexpr (std::is_class_v<Plain>)
            return describe(argument);
        else
            return argument;
    }

    static int narrow(Dim value) {
        return value ? static_cast<int>(std::clamp<int64_t>(*value, -INT_MAX, INT_MAX))
                     : OPSIFT_ALL_DIMS;
    }

    const opsift_tensor *describe(const Tensor &tensor);
    const opsift_tensor *describe(const Scalar &scalar);
    const opsift_tensor *describe(Target target);
    opsift_tensor *describe(Out out);
    void describe_layout(const Tensor &tensor, opsift_tensor &view);
    void describe_input(const Tensor &tensor, opsift_tensor &view);
    void describe_gpu(const Tensor &tensor, opsift_tensor &view);
    void record(opsift_status status);

    static bool create_output(void *user, opsift_tensor *view) noexcept;
    bool shares_storage_with_input(const Tensor &output) const;

    static constexpr int MOST_TENSORS = 12;

    unsigned traits_, doubts_;
    bool tracks_derivatives_ = false, needs_backward_ = false;
    Outcome outcome_ = Outcome::SERVED;
    const char *reason_ = nullptr;
    opsift_status status_ = OPSIFT_OK;
    std::exception_ptr exception_; // kept while the C library unwinds
    opsift_context context_{};
    std::unique_ptr<GpuScope> gpu_;
    int used_ = 0;
    std::array<opsift_tensor, MOST_TENSORS> views_;
    std::array<std::array<double, 2>, MOST_TENSORS> numbers_;
    c10::SmallVector<opsift_tensor, MOST_TENSORS> list_;
};

// Whether nothing but autograd stands between these keys and the kernel of that backend.
inline bool is_plain(c10::DispatchKeySet keys, c10::DispatchKey backend) {
    return (keys & c10::after_ADInplaceOrView_keyset).highestPriorityTypeId() == backend;
}

// Whether this thread is in flush-denormal mode.
bool denormals_are_flushed();

// OPSIFT_NO_DTYPE if the library has no such dtype.
opsift_dtype library_dtype(at::ScalarType type);

// A view in which each expanded dimension has size 1.
Tensor without_expansion(const Tensor &tensor);

// The doubt that a dtype falls under, or 0.
unsigned doubt_about(at::ScalarType type);

} // namespace opsift
