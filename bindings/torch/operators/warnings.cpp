#include "operators/warnings.h"

#include <ATen/MemoryOverlap.h>
#include <ATen/ops/searchsorted.h>
#include <ATen/ops/where.h>
#include <ATen/ops/zeros.h>

namespace opsift {
namespace {

// While one lives, calls go straight to stock and leave no trace but their warnings.
class OnlyWarnings {
    c10::WarningHandler *const users_handler_ = c10::WarningUtils::get_warning_handler();
    Bypass bypass_; // which silences warnings, so the next member undoes that
    c10::WarningUtils::WarningHandlerGuard audible_{users_handler_};
    internals::BelowAutograd below_autograd_;
    at::DisableRecordFunctionGuard unrecorded_;
};

// Spares a loop the stand-in call for a warning that stock gives once in a process.
bool is_due(std::atomic<bool> &was_given) {
    return c10::WarningUtils::get_warnAlways() || !was_given.exchange(true);
}

Tensor stand_in(at::ScalarType type) {
    return at::zeros({1}, type);
}

} // namespace

void warn_if_expanded(const Call &call, Write write, const Tensor &target) {
    if (!call.served() || at::has_internal_overlap(target) != at::MemOverlap::Yes)
        return;
    const OnlyWarnings scope;
    const Tensor value = stand_in(at::kFloat), expanded = stand_in(at::kFloat).expand({2});
    const Tensor index = stand_in(at::kLong), mask = stand_in(at::kBool).expand({2});
    using Indices = c10::List<std::optional<Tensor>>;
    switch (write) {
    case Write::INDEX_FILL: expanded.index_fill_(0, index, 0); break;
    case Write::MASKED_FILL: expanded.masked_fill_(mask, 0); break;
    case Write::INDEX_PUT: expanded.index_put_(Indices{index}, value); break;
    case Write::INDEX_PUT_AS_MASKED_FILL: expanded.index_put_(Indices{mask}, value); break;
    }
}

void warn_if_byte_condition(const Call &call, const Tensor &condition) {
    static std::atomic<bool> was_given{false};
    if (!call.served() || condition.scalar_type() != at::kByte || !is_due(was_given))
        return;
    const OnlyWarnings scope;
    const Tensor bytes = stand_in(at::kByte);
    at::where(bytes, bytes, bytes);
}

void warn_of_beta_index_reduce(const Call &call) {
    static std::atomic<bool> was_given{false};
    if (!call.served() || !is_due(was_given))
        return;
    const OnlyWarnings scope;
    stand_in(at::kFloat).index_reduce_(0, stand_in(at::kLong), stand_in(at::kFloat), "amax");
}

void warn_if_imaginary_part_is_lost(const Call &call, const Tensor &source, at::ScalarType type) {
    static std::atomic<bool> was_given{false};
    // A bool tells whether either part is nonzero.
    if (!call.served() || !source.is_complex() || c10::isComplexType(type) || type == at::kBool ||
        source.numel() == 0 || !is_due(was_given))
        return;
    const OnlyWarnings scope;
    stand_in(at::kFloat).copy_(stand_in(at::kComplexFloat));
}

void warn_if_search_copies(const Tensor &boundaries, const Tensor &values, const Tensor *sorter) {
    const unsigned strided = (boundaries.is_contiguous() ? 0U : 1U) |
                             (!values.defined() || values.is_contiguous() ? 0U : 2U) |
                             (!sorter || sorter->is_contiguous() ? 0U : 4U);
    static std::array<std::atomic<bool>, 8> was_given{};
    if (!strided || !is_due(was_given.at(strided)))
        return;
    const OnlyWarnings scope;
    const auto pair = [&](unsigned bit) {
        return strided & bit ? stand_in(at::kLong).expand({2}) : at::zeros({2}, at::kLong);
    };
    at::searchsorted(pair(1), pair(2), false, false, std::nullopt, pair(4));
}

} // namespace opsift
