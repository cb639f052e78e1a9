#include "compare/stock_faults.h"

#include <ATen/ops/zeros_like.h>

#include <cmath>

namespace opsift {
namespace {

using at::Tensor;
using Schema = c10::FunctionSchema;

Tensor result_of(const Schema &schema, Stack arguments) {
    c10::Dispatcher::singleton().findOp(schema.operator_name())->callBoxed(arguments);
    return arguments[0].toTensor();
}

bool has_nan(const Schema & /*schema*/, const Stack &arguments) {
    return arguments[0].toTensor().isnan().any().item<bool>();
}

bool is_along_expanded_dim(const Schema & /*schema*/, const Stack &arguments) {
    const Tensor &input = arguments[0].toTensor();
    return input.dim() > 0 && input.stride(arguments[1].toInt()) == 0;
}

// Between finite neighbours, stock is wrong if their gap overflows. Otherwise the answer is their
// sum, and stock is wrong if it makes NaN of that.
Tensor spoiled_quantiles(const Schema &schema, const Stack &arguments, const Tensor &result) {
    const auto [lower, higher] = neighbours_of_quantile(schema, arguments);
    const Tensor are_finite = lower.isfinite().logical_and(higher.isfinite());
    const Tensor is_needless_nan =
        result.isnan().logical_and(lower.add(higher).isnan().logical_not());
    return higher.sub(lower).isinf().where(are_finite, is_needless_nan);
}

bool pads_floats_into_integers(const Schema & /*schema*/, const Stack &arguments) {
    const std::vector<Tensor> sequences = arguments[0].toTensorVector();
    const auto is_integer = [](const Tensor &sequence) {
        return c10::isIntegralType(sequence.scalar_type(), /*includeBool=*/false);
    };
    return !sequences.empty() && is_integer(sequences[0]) &&
           !std::all_of(sequences.begin(), sequences.end(), is_integer);
}

// Pads masks of the floats that are out of range, as the call pads the floats themselves.
Tensor elements_out_of_range(const Schema &schema, const Stack &arguments, const Tensor &result) {
    const bool is_signed = c10::isSignedType(result.scalar_type());
    const double end = std::ldexp(1, static_cast<int>(8 * result.element_size()) - is_signed);
    std::vector<Tensor> masks = arguments[0].toTensorVector();
    for (Tensor &sequence : masks) {
        if (c10::isIntegralType(sequence.scalar_type(), /*includeBool=*/true)) {
            sequence = at::zeros_like(sequence, at::kBool);
        } else {
            const Tensor whole = sequence.to(at::kDouble).trunc();
            sequence = whole.ge(is_signed ? -end : 0).logical_and(whole.lt(end)).logical_not();
        }
    }
    Stack stack = arguments;
    stack[0] = masks;
    stack[schema.argumentIndexWithName("padding_value").value()] = 0.0;
    return result_of(schema, std::move(stack));
}

// Adding 1 to this float32 leaves it as it is.
constexpr int64_t STALLED_COUNT = 1 << 24;

bool may_stall(const Schema &schema, const Stack &arguments) {
    const Tensor &input = arguments[0].toTensor();
    const std::optional<int> weight = schema.argumentIndexWithName("weight");
    return input.scalar_type() == at::kFloat && input.numel() > STALLED_COUNT &&
           (!weight || arguments[*weight].isNone());
}

// Each density depends on all counts.
Tensor stalled_counts(const Schema &schema, const Stack &arguments, const Tensor &result) {
    const std::optional<int> density = schema.argumentIndexWithName("density");
    return result.ge(density && arguments[*density].toBool() ? 0 : STALLED_COUNT);
}

// Stock's path for an index of whole rows does not check that they are as wide as the target's.
bool scatters_narrower_rows(const Schema & /*schema*/, const Stack &arguments) {
    constexpr int64_t LEAST_ROW_ELEMENTS = 16;
    const Tensor &self = arguments[0].toTensor(), &index = arguments[2].toTensor();
    const Tensor &source = arguments[3].toTensor();
    const int64_t dim = arguments[1].toInt();
    if (self.dim() < 2 || index.dim() != self.dim() || source.dim() != self.dim() ||
        (dim != 0 && dim != -self.dim()) || index.numel() == 0)
        return false;
    for (int64_t inner = 1; inner < index.dim(); inner++)
        if (index.size(inner) > 1 && index.stride(inner) != 0)
            return false;
    const at::IntArrayRef row = index.sizes().slice(1);
    return self.is_floating_point() && index.stride(0) == 1 && source.is_contiguous() &&
           index.numel() / index.size(0) >= LEAST_ROW_ELEMENTS &&
           row.equals(source.sizes().slice(1)) && !row.equals(self.sizes().slice(1));
}

} // namespace

const StockFault MISSORTS_SLICES_WITH_NAN{
    "stock missorts slices that hold a NaN, and so repeats ordinary ones", has_nan, nullptr};

const StockFault MISCOUNTS_BESIDE_NAN{
    "stock missorts lines that hold a NaN, and so miscounts their values", has_nan, nullptr};

const StockFault READS_PAST_EXPANDED_LINE{
    "stock takes a median along an expanded dimension from the memory that follows",
    is_along_expanded_dim, nullptr};

const StockFault INTERPOLATES_ACROSS_GAP{
    "stock interpolates across the gap between two elements, which may overflow or be infinite",
    is_interpolated_quantile, spoiled_quantiles};

const StockFault CASTS_OUT_OF_RANGE{
    "stock leaves it to the processor what becomes of a float that an integer dtype cannot hold",
    pads_floats_into_integers, elements_out_of_range};

const StockFault STALLS_COUNTS{"stock counts in float32, where adding 1 stops at 16,777,216",
                               may_stall, stalled_counts};

const StockFault WIDENS_SCATTERED_ROWS{
    "stock takes the rows of an expanded index to be as wide as the target's, and so misreads them",
    scatters_narrower_rows, nullptr};

bool is_interpolated_quantile(const Schema &schema, const Stack &arguments) {
    const std::optional<int> interpolation = schema.argumentIndexWithName("interpolation");
    return interpolation && interpolates(arguments[*interpolation].toStringView());
}

Neighbours neighbours_of_quantile(const Schema &schema, const Stack &arguments) {
    const auto neighbour = [&](const char *side) {
        Stack stack = arguments;
        stack[schema.argumentIndexWithName("interpolation").value()] = side;
        return result_of(schema, std::move(stack)).clone(); // both calls may share an out=
    };
    return {neighbour("lower"), neighbour("higher")};
}

} // namespace opsift
