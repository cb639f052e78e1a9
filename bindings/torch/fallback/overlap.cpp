#include "fallback/overlap.h"

#include <ATen/MemoryOverlap.h>

namespace opsift {
namespace {

// Which overlaps of a written tensor and an input stock refuses, of those that it can detect.
enum class Refuses {
    ALL,
    PARTIAL,           // all but the same memory with the same strides
    PARTIAL_ANY_SHAPE, // all but the same memory: it reshapes the output before it looks
    NONE
};

struct Leniency {
    std::string_view operator_name;
    Refuses refuses;
    std::string_view argument = {}; // if it holds only for the pairs that include this one
};

// Every other operator refuses all.
constexpr Leniency LENIENCIES[] = {
    {"aten::all", Refuses::NONE},
    {"aten::aminmax", Refuses::PARTIAL_ANY_SHAPE},
    {"aten::any", Refuses::NONE},
    {"aten::argmax", Refuses::NONE},
    {"aten::argmin", Refuses::NONE},
    {"aten::bucketize", Refuses::NONE},
    {"aten::cummax", Refuses::NONE},
    {"aten::cummin", Refuses::NONE},
    {"aten::cumsum", Refuses::PARTIAL},
    {"aten::gather", Refuses::PARTIAL, "index"},
    {"aten::histc", Refuses::NONE},
    {"aten::histogram", Refuses::NONE},
    {"aten::index_add", Refuses::PARTIAL, "self"},
    {"aten::index_copy", Refuses::PARTIAL, "self"},
    {"aten::index_fill_", Refuses::NONE, "value"},
    {"aten::isin", Refuses::NONE},
    {"aten::index_reduce", Refuses::PARTIAL, "self"},
    {"aten::kthvalue", Refuses::NONE, "indices"},
    {"aten::masked_fill_", Refuses::NONE, "value"},
    {"aten::masked_fill_", Refuses::PARTIAL},
    {"aten::masked_scatter_", Refuses::NONE},
    {"aten::max", Refuses::PARTIAL_ANY_SHAPE},
    {"aten::median", Refuses::PARTIAL_ANY_SHAPE},
    {"aten::min", Refuses::PARTIAL_ANY_SHAPE},
    {"aten::mode", Refuses::PARTIAL_ANY_SHAPE},
    {"aten::msort", Refuses::PARTIAL},
    {"aten::nanmedian", Refuses::PARTIAL_ANY_SHAPE},
    {"aten::nanquantile", Refuses::NONE},
    {"aten::quantile", Refuses::NONE},
    {"aten::scatter", Refuses::PARTIAL, "self"},
    {"aten::searchsorted", Refuses::NONE},
    {"aten::scatter_add", Refuses::PARTIAL, "self"},
    {"aten::scatter_reduce", Refuses::PARTIAL, "self"},
    {"aten::sort", Refuses::NONE, "indices"},
    {"aten::sort", Refuses::PARTIAL},
    {"aten::sum", Refuses::NONE},
    {"aten::topk", Refuses::PARTIAL},
    {"aten::where", Refuses::PARTIAL},
};

Refuses rule_of_stock(const c10::FunctionSchema &schema, const Stack &arguments, size_t written,
                      size_t read) {
    const std::string &written_name = schema.arguments()[written].name();
    const std::string &read_name = schema.arguments()[read].name();
    if (schema.name() == "aten::_index_put_impl_" && !arguments[3].toBool() /* accumulate */ &&
        is_masked_fill(arguments[1].toOptionalTensorList(), arguments[2].toTensor()))
        return read_name == "values" ? Refuses::NONE : Refuses::PARTIAL;
    if (schema.name() == "aten::aminmax" && arguments[1].isNone() /* dim */)
        return Refuses::NONE;
    // Stock sums a cast, which is a copy.
    if (schema.name() == "aten::cumsum" &&
        arguments[written].toTensor().dtype() != arguments[read].toTensor().dtype())
        return Refuses::NONE;
    for (const auto &[operator_name, refuses, argument] : LENIENCIES)
        if (operator_name == schema.name() &&
            (argument.empty() || argument == written_name || argument == read_name))
            return refuses;
    return Refuses::ALL;
}

// Keeps the inputs of one call clear of one tensor that it writes.
class Separation {
public:
    Separation(const Overload &overload, c10::DispatchKeySet keys, Tensor written)
        : overload_(overload), keys_(keys), written_(std::move(written)) {}

    // An argument may be a tensor, a list of them, or anything else.
    bool is_needed_for(const c10::IValue &argument) const {
        const auto items = argument.isList() ? argument.toListRef() : c10::ArrayRef(argument);
        return std::any_of(items.begin(), items.end(),
                           [&](const c10::IValue &item) { return overlaps(item); });
    }

    c10::IValue separated(const c10::IValue &argument, Refuses refuses) const {
        if (!argument.isList())
            return separated_item(argument, refuses);
        auto items = argument.toList().copy(); // the list is the caller's
        for (size_t i = 0; i < items.size(); i++)
            items.set(i, separated_item(items.get(i), refuses));
        return items;
    }

private:
    c10::IValue separated_item(const c10::IValue &item, Refuses refuses) const {
        if (!overlaps(item))
            return item;
        check_as_stock_does(item.toTensor(), refuses);
        return copy_of(item.toTensor());
    }

    void check_as_stock_does(const Tensor &input, Refuses refuses) const {
        const bool is_same_memory = input.const_data_ptr() == written_.const_data_ptr() &&
                                    input.nbytes() == written_.nbytes();
        if (refuses == Refuses::ALL)
            at::assert_no_overlap(written_, input);
        else if (refuses == Refuses::PARTIAL ||
                 (refuses == Refuses::PARTIAL_ANY_SHAPE && !is_same_memory))
            at::assert_no_partial_overlap(written_, input);
    }

    bool overlaps(const c10::IValue &item) const {
        if (!item.isTensor())
            return false;
        Call call(overload_, keys_, 0);
        const std::array pair{written_, item.toTensor()};
        const opsift_tensor *const views = call.list(pair);
        opsift_overlap overlap = OPSIFT_DISJOINT;
        return call.served() && opsift_find_overlap(&views[0], &views[1], &overlap) == OPSIFT_OK &&
               overlap != OPSIFT_DISJOINT;
    }

    // An expanded input stays one, so that the copy takes no more memory than it does.
    Tensor copy_of(const Tensor &input) const {
        Call call(overload_, keys_, 0);
        const Tensor copy =
            call.make(opsift_clone, without_expansion(input), OPSIFT_PRESERVE_FORMAT);
        TORCH_CHECK(call.served(),
                    "opsift cannot copy an input that overlaps the output: ", opsift_last_error());
        return copy.expand(input.sizes());
    }

    const Overload &overload_;
    c10::DispatchKeySet keys_;
    Tensor written_;
};

} // namespace

// An out= that could not be resized fails for memory. What it will overlap is not known yet.
bool may_hide_overlap(const Call &call) {
    return call.status() == OPSIFT_ERROR_VALUE ||
           (call.outcome() == Call::Outcome::DECLINED && call.status() != OPSIFT_ERROR_MEMORY);
}

bool copy_overlapping_inputs(const Overload &overload, c10::DispatchKeySet keys,
                             const c10::FunctionSchema &schema, Stack &arguments) {
    const std::vector<c10::Argument> &parameters = schema.arguments();
    bool has_copies = false;
    for (size_t written = 0; written < parameters.size(); written++) {
        if (!is_written(parameters[written]))
            continue;
        const Separation separation(overload, keys, arguments[written].toTensor());
        for (size_t read = 0; read < parameters.size(); read++) {
            if (is_written(parameters[read]) || !separation.is_needed_for(arguments[read]))
                continue;
            const Refuses refuses = rule_of_stock(schema, arguments, written, read);
            arguments[read] = separation.separated(arguments[read], refuses);
            has_copies = true;
        }
    }
    return has_copies;
}

bool is_masked_fill(const c10::List<std::optional<Tensor>> &indices, const Tensor &values) {
    int masks = 0, others = 0;
    for (const std::optional<Tensor> index : indices)
        if (index && index->defined())
            (index->scalar_type() == at::kBool ? masks : others)++;
    return masks == 1 && others == 0 && values.numel() == 1 && values.is_cpu();
}

} // namespace opsift
