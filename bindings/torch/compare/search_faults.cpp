// Where stock's searchsorted, bucketize and isin are wrong. Their first two arguments are the
// tensors or numbers that they compare.
#include "compare/stock_faults.h"

#include <ATen/ScalarOps.h>
#include <ATen/ops/_unique2.h>
#include <ATen/ops/result_type.h>

namespace opsift {
namespace {

using at::Tensor;
using Schema = c10::FunctionSchema;

Tensor operand_at(const Stack &arguments, size_t i) {
    return arguments[i].isTensor() ? arguments[i].toTensor()
                                   : at::native::wrapped_scalar_tensor(arguments[i].toScalar());
}

bool is_changed_by_cast(const Tensor &operand, at::ScalarType type) {
    const Tensor cast = operand.to(type);
    const Tensor differs = cast.to(operand.scalar_type())
                               .ne(operand)
                               .logical_or(cast.to(at::kDouble).ne(operand.to(at::kDouble)));
    return differs.logical_and(operand.eq(operand)).any().item<bool>();
}

// opsift too rounds a single float to the floats beside it, unless it overflows.
bool is_rounded_alike(const Tensor &operand, const Tensor &other) {
    return operand.dim() == 0 && operand.is_floating_point() && other.is_floating_point() &&
           operand.to(other.scalar_type()).isfinite().item<bool>();
}

// Stock casts both operands to one dtype, which may not hold them.
bool casts_inexactly(const Tensor &a, const Tensor &b) {
    const at::ScalarType common = at::result_type(a, b);
    const auto is_spoiled = [&](const Tensor &operand, const Tensor &other) {
        return operand.scalar_type() != common && !is_rounded_alike(operand, other) &&
               is_changed_by_cast(operand, common);
    };
    return is_spoiled(a, b) || is_spoiled(b, a);
}

bool misplaces_values(const Schema &schema, const Stack &arguments) {
    const size_t place = schema.name() == "aten::bucketize" ? 1 : 0;
    const Tensor boundaries = operand_at(arguments, place);
    return boundaries.isnan().any().item<bool>() ||
           casts_inexactly(boundaries, operand_at(arguments, 1 - place));
}

bool has_repeats(const Tensor &tensor) {
    return std::get<0>(at::_unique2(tensor)).numel() < tensor.numel();
}

// Whether stock rounds a single element depends on how many test elements there are.
bool misjudges_members(const Schema & /*schema*/, const Stack &arguments) {
    const Tensor elements = operand_at(arguments, 0), tests = operand_at(arguments, 1);
    const bool assumes_unique = arguments[2].toBool();
    return casts_inexactly(elements, tests) || (assumes_unique && has_repeats(elements)) ||
           (elements.dim() == 0 && is_changed_by_cast(elements, tests.scalar_type()) &&
            is_rounded_alike(elements, tests));
}

} // namespace

const StockFault MISPLACES_VALUES{
    "stock's search is derailed by a NaN among the boundaries, or by a dtype that rounds or wraps",
    misplaces_values, nullptr};

const StockFault MISJUDGES_MEMBERS{
    "stock compares through a dtype that rounds or wraps, or assumes that repeats are unique",
    misjudges_members, nullptr};

} // namespace opsift
