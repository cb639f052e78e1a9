// Whether our results agree with stock's, allowing for the tie rule and for stock's faults.
#include "stock.h"
#include "stock_faults.h"

#include <cfloat>

namespace opsift {
namespace {

// Zeros of either sign are equal here, and so are all NaNs: which is kept depends on ties.
bool same_values(const Tensor &a, const Tensor &b) {
    if (c10::isFloat8Type(a.scalar_type()))
        return a.view(at::kByte).equal(b.view(at::kByte));
    if (a.scalar_type() == at::kComplexHalf)
        return same_values(a.to(at::kComplexFloat), b.to(at::kComplexFloat));
    return a.equal(b) || a.eq(b).logical_or(a.ne(a).logical_and(b.ne(b))).all().item<bool>();
}

std::string layout_difference(const Tensor &ours, const Tensor &theirs, bool is_fresh) {
    if (ours.scalar_type() != theirs.scalar_type())
        return c10::str("dtype ", ours.scalar_type(), ", but stock has ", theirs.scalar_type());
    if (ours.sizes() != theirs.sizes())
        return c10::str("shape ", ours.sizes(), ", but stock has ", theirs.sizes());
    for (int64_t dim = 0; is_fresh && ours.numel() > 0 && dim < ours.dim(); dim++)
        if (ours.size(dim) > 1 && ours.stride(dim) != theirs.stride(dim))
            return c10::str("strides ", ours.strides(), ", but stock has ", theirs.strides());
    return {};
}

// Few stock operators take the wide unsigned dtypes.
Tensor as_signed(const Tensor &tensor) {
    return doubt_about(tensor.scalar_type()) == DOUBTS_WIDE_UNSIGNED ? tensor.to(at::kLong)
                                                                     : tensor;
}

// Indices are right if they are distinct and lead to the values.
bool indices_lead_to(const Tensor &input, int64_t dim, Tensor indices, Tensor values) {
    if (indices.dim() < input.dim()) {
        indices = indices.unsqueeze(dim);
        values = values.unsqueeze(dim);
    }
    if (input.dim() == 0 || indices.numel() == 0)
        return indices.eq(0).all().item<bool>();
    const Tensor steps = std::get<0>(indices.sort(dim)).diff(1, dim);
    return steps.ne(0).all().item<bool>() && same_values(input.gather(dim, indices), values);
}

// With no values among the results, those that the indices lead to stand in for them.
std::string selection_difference(const c10::FunctionSchema &schema, const Stack &arguments,
                                 const Stack &ours, const Stack &theirs) {
    const Tensor &input = arguments[0].toTensor();
    const int64_t dim = arguments[schema.argumentIndexWithName("dim").value()].toInt();
    const auto values_of = [&](const Stack &results) {
        return results.size() > 1 ? as_signed(results[0].toTensor())
                                  : as_signed(input).gather(dim, results[0].toTensor());
    };
    Tensor values = values_of(ours), stock_values = values_of(theirs);
    if (!indices_lead_to(as_signed(input), dim, ours.back().toTensor(), values))
        return "the indices do not lead to the values";
    const std::optional<int> sorted = schema.argumentIndexWithName("sorted");
    if (sorted && !arguments[*sorted].toBool()) {
        values = std::get<0>(values.sort(dim));
        stock_values = std::get<0>(stock_values.sort(dim));
    }
    return same_values(values, stock_values) ? "" : "the values differ";
}

// Stock fuses a quantile's multiplication and addition only on some processors. The extra rounding
// is relative to the two elements, and not to a result that may lie near 0 between them.
bool differs_by_rounding(const c10::FunctionSchema &schema, const Stack &arguments,
                         const Tensor &ours, const Tensor &theirs) {
    if (!is_interpolated_quantile(schema, arguments))
        return false;
    const auto [lower, higher] = neighbours_of_quantile(schema, arguments);
    const auto magnitude = [](const Tensor &end) { return end.abs().nan_to_num(0, 0); };
    const bool is_float = ours.scalar_type() == at::kFloat;
    const Tensor bound = magnitude(lower)
                             .maximum(magnitude(higher))
                             .clamp_min(is_float ? FLT_MIN : DBL_MIN)
                             .mul(2 * (is_float ? FLT_EPSILON : DBL_EPSILON));
    return same_values(theirs.where(ours.sub(theirs).abs().le(bound), ours), theirs);
}

bool values_agree(const Overload &overload, const c10::FunctionSchema &schema,
                  const Stack &arguments, const Tensor &ours, Tensor theirs) {
    if (same_values(ours, theirs))
        return true;
    const StockFault *const fault = find_stock_fault(schema, arguments);
    if (fault && fault->wrong_elements)
        theirs = as_signed(ours)
                     .where(fault->wrong_elements(schema, arguments, theirs), as_signed(theirs))
                     .to(ours.scalar_type());
    return same_values(ours, theirs) ||
           ((overload.traits & ROUNDS) && differs_by_rounding(schema, arguments, ours, theirs));
}

bool asks_for_stable_order(const c10::FunctionSchema &schema, const Stack &arguments) {
    const std::optional<int> stable = schema.argumentIndexWithName("stable");
    return stable && arguments[*stable].isBool() && arguments[*stable].toBool();
}

} // namespace

bool stock_is_wrong(const c10::FunctionSchema &schema, const Stack &arguments) {
    const StockFault *const fault = find_stock_fault(schema, arguments);
    return fault && !fault->wrong_elements;
}

std::string find_difference(const Overload &overload, const c10::FunctionSchema &schema,
                            const Stack &arguments, const Stack &ours, const Stack &theirs) {
    const bool may_tie =
        (overload.traits & INDICES_MAY_TIE) && !asks_for_stable_order(schema, arguments);
    for (size_t i = 0; i < ours.size(); i++) {
        const Tensor &result = ours[i].toTensor(), &expected = theirs[i].toTensor();
        std::string difference = layout_difference(result, expected, !schema.is_mutable());
        if (difference.empty() && !may_tie &&
            !values_agree(overload, schema, arguments, result, expected))
            difference = c10::str("values that differ, in shape ", result.sizes());
        if (!difference.empty())
            return c10::str("result ", i, " has ", difference);
    }
    return may_tie ? selection_difference(schema, arguments, ours, theirs) : "";
}

} // namespace opsift
