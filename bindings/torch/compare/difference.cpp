#include "compare/difference.h"

#include "call/call.h"
#include "compare/stock_faults.h"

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

bool same_signs_of_zeros(const Tensor &a, const Tensor &b) {
    return !a.is_floating_point() ||
           !a.signbit().ne(b.signbit()).logical_and(a.eq(0)).any().item<bool>();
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
Difference selection_difference(const c10::FunctionSchema &schema, const Stack &arguments,
                                const Stack &ours, const Stack &theirs) {
    const Tensor &indices = ours.back().toTensor(), &stock_indices = theirs.back().toTensor();
    const bool has_stocks_indices = indices.equal(stock_indices);
    if (has_stocks_indices && same_values(ours[0].toTensor(), theirs[0].toTensor()))
        return {};
    const Tensor &input = arguments[0].toTensor();
    const int64_t dim = arguments[schema.argumentIndexWithName("dim").value()].toInt();
    const auto values_of = [&](const Stack &results) {
        return results.size() > 1 ? as_signed(results[0].toTensor())
                                  : as_signed(input).gather(dim, results[0].toTensor());
    };
    Tensor values = values_of(ours), stock_values = values_of(theirs);
    if (!indices_lead_to(as_signed(input), dim, indices, values))
        return {Difference::MISMATCH, "the indices do not lead to the values"};
    const auto in_order = [&](const Tensor &tensor) {
        return tensor.dim() < input.dim() ? tensor : std::get<0>(tensor.sort(dim));
    };
    const std::optional<int> sorted = schema.argumentIndexWithName("sorted");
    const bool is_unsorted = sorted && !arguments[*sorted].toBool();
    if (is_unsorted ? !same_values(in_order(values), in_order(stock_values))
                    : !same_values(values, stock_values))
        return {Difference::MISMATCH, "the values differ"};
    if (!in_order(indices).equal(in_order(stock_indices)))
        return {Difference::TIES, "chose other tied elements"};
    return {Difference::TIES, is_unsorted
                                  ? "put the same elements in another order, as sorted=False allows"
                                  : "put tied elements in another order"};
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

Difference value_difference(const Overload &overload, const c10::FunctionSchema &schema,
                            const Stack &arguments, const Tensor &ours, Tensor theirs) {
    const auto agree = [&] {
        return same_values(ours, theirs) ||
               ((overload.traits & ROUNDS) && differs_by_rounding(schema, arguments, ours, theirs));
    };
    if (agree()) {
        if ((overload.traits & COMPARES_VALUES) && !same_signs_of_zeros(ours, theirs))
            return {Difference::TIES, "chose the zero of the other sign"};
        return {};
    }
    const StockFault *const fault = overload.fault;
    if (fault && fault->wrong_elements && fault->applies(schema, arguments)) {
        theirs = as_signed(ours)
                     .where(fault->wrong_elements(schema, arguments, theirs), as_signed(theirs))
                     .to(ours.scalar_type());
        if (agree())
            return {Difference::CORRECTION, fault->why};
    }
    return {Difference::MISMATCH, c10::str("the values differ, in shape ", ours.sizes())};
}

Stack parts_of(const Tensor &sparse) {
    return {sparse._indices(), sparse._values()};
}

bool asks_for_stable_order(const c10::FunctionSchema &schema, const Stack &arguments) {
    const std::optional<int> stable = schema.argumentIndexWithName("stable");
    return stable && arguments[*stable].isBool() && arguments[*stable].toBool();
}

} // namespace

Difference find_difference(const Overload &overload, const c10::FunctionSchema &schema,
                           const Stack &arguments, const Stack &ours, const Stack &theirs) {
    if (ours[0].toTensor().is_sparse())
        return find_difference(overload, schema, arguments, parts_of(ours[0].toTensor()),
                               parts_of(theirs[0].toTensor()));
    for (size_t i = 0; i < ours.size(); i++) {
        const std::string layout =
            layout_difference(ours[i].toTensor(), theirs[i].toTensor(), !schema.is_mutable());
        if (!layout.empty())
            return {Difference::MISMATCH, c10::str("result ", i, " has ", layout)};
    }
    if ((overload.traits & INDICES_MAY_TIE) && !asks_for_stable_order(schema, arguments))
        return selection_difference(schema, arguments, ours, theirs);
    Difference worst;
    for (size_t i = 0; i < ours.size(); i++) {
        Difference difference =
            value_difference(overload, schema, arguments, ours[i].toTensor(), theirs[i].toTensor());
        if (difference.kind > worst.kind)
            worst = std::move(difference);
    }
    return worst;
}

} // namespace opsift
