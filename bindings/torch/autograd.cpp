#include "autograd.h"

#include <ATen/ops/_pack_padded_sequence.h>
#include <ATen/ops/arange.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/nanquantile_native.h>
#include <ATen/ops/quantile_native.h>
#include <c10/core/InferenceMode.h>
#include <torch/csrc/autograd/autograd.h>
#include <torch/csrc/autograd/custom_function.h>
#include <torch/csrc/autograd/graph_task.h>

namespace opsift {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

// Hides a tensor from `apply`, which would take it for an input.
struct Computed {
    const at::Tensor &tensor;
};

// PyTorch's packing takes neither an empty tensor nor a forward-mode tangent. A mask takes both.
static at::Tensor repacked(const at::Tensor &padded, const at::Tensor &lengths, bool batch_first) {
    if (padded.numel() > 0 && !padded._fw_grad(0).defined())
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

// Thresholds are often taken of parameters and never differentiated, so PyTorch's own parts are
// run only if a backward pass comes. They get a copy, since stock lets the input change meanwhile.
struct Quantile : torch::autograd::Function<Quantile> {
    static at::Tensor forward(AutogradContext *context, const at::Tensor &input, Computed q,
                              Computed result, QuantileOptions options) {
        context->save_for_backward({input.clone(), q.tensor.clone()});
        context->saved_data["skips_nans"] = options.skips_nans;
        context->saved_data["dim"] = options.dim;
        context->saved_data["keepdim"] = options.keepdim;
        context->saved_data["interpolation"] = std::string(options.interpolation);
        return result.tensor;
    }

    static variable_list backward(AutogradContext *context, const variable_list &grads) {
        auto &saved = context->saved_data;
        const variable_list tensors = context->get_saved_variables();
        const bool creates_graph = c10::GradMode::is_enabled();
        const c10::InferenceMode recording(false); // which also enables gradients
        const at::Tensor input = tensors[0].detach().requires_grad_();
        const std::optional<int64_t> dim = saved["dim"].toOptional<int64_t>();
        const bool keepdim = saved["keepdim"].toBool();
        const std::string_view interpolation = saved["interpolation"].toStringView();
        const at::Tensor result =
            saved["skips_nans"].toBool()
                ? at::native::nanquantile(input, tensors[1], dim, keepdim, interpolation)
                : at::native::quantile(input, tensors[1], dim, keepdim, interpolation);
        return {torch::autograd::grad({result}, {input}, grads, creates_graph, creates_graph)[0],
                {},
                {},
                {}};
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

bool is_in_backward_pass() {
    return torch::autograd::get_current_graph_task_id() >= 0;
}

} // namespace opsift
