#include "operators/autograd.h"

#include "compare/comparison.h"
#include "compare/stock_faults.h"

#include <ATen/ops/_pack_padded_sequence.h>
#include <ATen/ops/arange.h>
#include <ATen/ops/cat.h>
#include <torch/csrc/autograd/custom_function.h>

namespace opsift {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

// Hides a tensor from `apply`, which would take it for an input.
struct Computed {
    const at::Tensor &tensor;
};

// PyTorch's packing takes neither an empty tensor nor a forward-mode tangent. A mask takes both.
static at::Tensor repacked(const at::Tensor &padded, const at::Tensor &lengths, bool batch_first) {
    if (padded.numel() > 0 && !internals::has_tangent(padded))
        return std::get<0>(at::_pack_padded_sequence(padded, lengths, batch_first));
    const at::Tensor by_step = batch_first ? padded.transpose(0, 1) : padded;
    const at::Tensor steps = at::arange(by_step.size(0), lengths.options()).unsqueeze(1);
    return by_step.index(c10::List<std::optional<at::Tensor>>{steps.lt(lengths)});
}

struct PadPackedSequence : torch::autograd::Function<PadPackedSequence> {
    static at::Tensor forward(AutogradContext *context, const at::Tensor &data, Computed padded,
                              Computed lengths, bool batch_first) {
        context->saved_data["lengths"] = lengths.tensor.clone();
        context->saved_data["rows"] = data.size(0);
        context->saved_data["batch_first"] = batch_first;
        return padded.tensor;
    }

    static variable_list backward(AutogradContext *context, variable_list grads) {
        auto &saved = context->saved_data;
        std::vector<int64_t> shape = grads[0].sizes().slice(1).vec();
        at::Tensor grad =
            repacked(grads[0], saved["lengths"].toTensor(), saved["batch_first"].toBool());
        // Rows that the batch sizes do not reach took no part.
        shape[0] = saved["rows"].toInt() - grad.size(0);
        if (shape[0] > 0)
            grad = at::cat({grad, grad.new_zeros(shape)});
        return {grad, {}, {}, {}};
    }
};

struct PadSequence : torch::autograd::Function<PadSequence> {
    static at::Tensor forward(AutogradContext *context, at::TensorList sequences, Computed padded,
                              bool batch_first, bool pads_left) {
        std::vector<int64_t> lengths;
        for (const at::Tensor &sequence : sequences)
            lengths.push_back(sequence.size(0));
        context->saved_data["lengths"] = std::move(lengths);
        context->saved_data["batch_first"] = batch_first;
        context->saved_data["pads_left"] = pads_left;
        return padded.tensor;
    }

    // The engine itself undoes any cast and broadcast. It would keep a view as a leaf's gradient.
    static variable_list backward(AutogradContext *context, variable_list grads) {
        auto &saved = context->saved_data;
        const std::vector<int64_t> lengths = saved["lengths"].toIntVector();
        const bool pads_left = saved["pads_left"].toBool();
        variable_list results = grads[0].unbind(saved["batch_first"].toBool() ? 0 : 1);
        for (size_t i = 0; i < lengths.size(); i++) {
            const int64_t first = pads_left ? results[i].size(0) - lengths[i] : 0;
            results[i] =
                results[i].narrow(0, first, lengths[i]).clone(at::MemoryFormat::Contiguous);
        }
        results.resize(results.size() + 3);
        return results;
    }
};

// The whole ranks that get a gradient, and the share of each. A weight of 0 would make NaN of an
// infinite gradient, so only linear interpolation has one, as in stock.
static std::pair<at::Tensor, at::Tensor> share_out(const at::Tensor &grad, const at::Tensor &ranks,
                                                   std::string_view interpolation) {
    if (!interpolates(interpolation))
        return {ranks, grad};
    const at::Tensor weight =
        interpolation == "linear" ? ranks.frac().to(grad.scalar_type()) : grad.new_full({}, 0.5);
    return {at::cat({ranks.floor(), ranks.ceil()}),
            at::cat({grad.mul(weight.neg().add(1)), grad.mul(weight)})};
}

// Whether an entry at one of `places` in the sorted lines has an equal beside it.
static bool has_ties_at(const at::Tensor &sorted, const at::Tensor &places) {
    const Checking checking;
    const auto equals_neighbour = [&](int64_t step) {
        const at::Tensor beside = places.add(step).clamp(0, sorted.size(-1) - 1);
        const at::Tensor is_equal = sorted.gather(-1, beside).eq(sorted.gather(-1, places));
        return is_equal.logical_and(beside.ne(places)).any().item<bool>();
    };
    return equals_neighbour(-1) || equals_neighbour(1);
}

// Thresholds are often taken of parameters and never differentiated, so the elements that they came
// from are found only if a backward pass comes. It gets a copy, as the input may change meanwhile.
struct Quantile : torch::autograd::Function<Quantile> {
    static at::Tensor forward(AutogradContext *context, const at::Tensor &input, Computed q,
                              Computed result, QuantileOptions options) {
        context->save_for_backward({input.clone(), q.tensor.clone()});
        context->saved_data["skips_nans"] = options.skips_nans;
        context->saved_data["dim"] = options.dim;
        context->saved_data["interpolation"] = std::string(options.interpolation);
        return result.tensor;
    }

    static variable_list backward(AutogradContext *context, const variable_list &grads) {
        auto &saved = context->saved_data;
        const variable_list tensors = context->get_saved_variables();
        const at::Tensor &input = tensors[0];
        const std::optional<int64_t> dim =
            input.dim() > 0 ? saved["dim"].toOptional<int64_t>() : std::nullopt;
        const auto [sorted, order] = (dim ? input.movedim(*dim, -1) : input.flatten())
                                         .sort(std::optional<bool>(true), -1, false);

        // A quantile of the places in sorted order is the place that the quantile came from. Its
        // rank is rounded as that of the result was, and float32 counts exactly up to 2^24.
        const int64_t length = sorted.size(-1);
        const at::Tensor q = tensors[1].reshape(-1).to(
            internals::ROUNDS_RANKS && length <= 1 << 24 ? input.scalar_type() : at::kDouble);
        const at::Tensor places = at::arange(length, q.options()).masked_fill(sorted.isnan(), NAN);
        const std::string_view interpolation = saved["interpolation"].toStringView();
        const at::Tensor ranks =
            (saved["skips_nans"].toBool()
                 ? places.nanquantile(q, -1, false, interpolation).nan_to_num(0)
                 : places.quantile(q, -1, false, interpolation).nan_to_num(length - 1));

        const auto [ends, shares] =
            share_out(grads[0].reshape(ranks.sizes()), ranks, interpolation);
        const at::Tensor end_places = ends.to(at::kLong).movedim(0, -1);
        // The result has no indices, so only here can a choice among ties show.
        if (plugin().compare && has_ties_at(sorted, end_places))
            count_tie(
                saved["skips_nans"].toBool() ? "nanquantile" : "quantile",
                "gave the gradient to one of several equal elements, and stock may pick another");
        const at::Tensor sources = order.gather(-1, end_places);
        const at::Tensor lines =
            shares.new_zeros(sorted.sizes()).scatter_add(-1, sources, shares.movedim(0, -1));
        return {dim ? lines.movedim(-1, *dim) : lines.reshape(input.sizes()), {}, {}, {}};
    }
};

at::Tensor with_quantile_backward(const at::Tensor &result, const at::Tensor &input,
                                  const at::Tensor &q, const QuantileOptions &options) {
    return Quantile::apply(input, Computed{q}, Computed{result}, options);
}

at::Tensor with_unpacking_backward(const at::Tensor &padded, const at::Tensor &data,
                                   const at::Tensor &lengths, bool batch_first) {
    return PadPackedSequence::apply(data, Computed{padded}, Computed{lengths}, batch_first);
}

at::Tensor with_padding_backward(const at::Tensor &padded, at::TensorList sequences,
                                 bool batch_first, bool pads_left) {
    return PadSequence::apply(sequences, Computed{padded}, batch_first, pads_left);
}

} // namespace opsift
