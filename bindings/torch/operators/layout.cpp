// The overloads that copy, join, pack and pad, each mapped to its function in the C library.
#include "compare/stock_faults.h"
#include "operators/autograd.h"
#include "operators/offer.h"
#include "operators/warnings.h"

namespace opsift {
namespace {

Tensor clone(Call &call, const Tensor &self, std::optional<at::MemoryFormat> given) {
    // Complex derivatives make conjugate views of their own, which strict mode must not forbid.
    if (self.is_conj() && internals::is_in_backward_pass())
        call.decline("conjugate view", Call::Outcome::PASSED_ON);
    const at::MemoryFormat format = given.value_or(at::MemoryFormat::Preserve);
    if (format == at::MemoryFormat::Preserve)
        return call.make(opsift_clone, self, OPSIFT_PRESERVE_FORMAT);
    if (format == at::MemoryFormat::Contiguous)
        return call.make(opsift_clone, self, OPSIFT_CONTIGUOUS_FORMAT);
    call.decline_if(self.dim() != (format == at::MemoryFormat::ChannelsLast ? 4 : 5),
                    "memory format");
    return call.make(opsift_clone, self, OPSIFT_CHANNELS_LAST);
}

template <auto Join, class Tensors>
Tensor join(Call &call, Tensors tensors, int64_t dim) {
    return call.make(Join, call.list(tensors), tensors.size(), dim);
}

template <auto Join, class Tensors>
Tensor &join_out(Call &call, Tensors tensors, int64_t dim, Tensor &out) {
    call.run(Join, call.list(tensors), tensors.size(), dim, Out{out});
    return out;
}

Pair pack(Call &call, const Tensor &input, const Tensor &lengths, bool batch_first) {
    return call.make_pair(opsift_pack_padded_sequence, input, lengths, batch_first);
}

Tensor pack_backward(Call &call, const Tensor &grad, c10::SymIntArrayRef input_size,
                     const Tensor &batch_sizes, bool batch_first) {
    const std::optional<at::IntArrayRef> shape = c10::asIntArrayRefSlowOpt(input_size);
    Tensor result;
    if (!shape || shape->size() < 2) {
        call.decline(nullptr, Call::Outcome::PASSED_ON);
        return result;
    }
    call.run(opsift_pad_packed_sequence, grad, batch_sizes, batch_first, nullptr,
             (*shape)[batch_first ? 1 : 0], Out{result}, nullptr);
    call.decline_if(call.served() && result.sizes() != *shape, "a batch with no rows");
    return result;
}

// Stock would corrupt memory on bad batch sizes, so it gets none even in a call that is its own.
// Unpacking rows of no elements runs the checks alone.
void check_batch_sizes(const Tensor &batch_sizes) {
    if (batch_sizes.scalar_type() != at::kLong ||
        !is_plain(batch_sizes.key_set(), c10::DispatchKey::CPU))
        return;
    const int64_t no_features[] = {int64_t{1} << 40, 0};
    opsift_tensor data{}, sizes{}, out{};
    data.dtype = OPSIFT_UINT8;
    data.ndim = 2;
    data.shape = no_features;
    sizes.data = const_cast<void *>(batch_sizes.const_data_ptr());
    sizes.dtype = OPSIFT_INT64;
    sizes.ndim = static_cast<int>(batch_sizes.dim());
    sizes.shape = batch_sizes.sizes().data();
    sizes.strides = batch_sizes.strides().data();
    const opsift_status status =
        opsift_pad_packed_sequence(nullptr, &data, &sizes, false, nullptr, 0, &out, nullptr);
    opsift_free(&out);
    TORCH_CHECK(status != OPSIFT_ERROR_VALUE, opsift_last_error());
}

Pair pad_packed(Call &call, const Tensor &data, const Tensor &batch_sizes, bool batch_first,
                const Scalar &padding, int64_t total_length) {
    auto [padded, lengths] = call.make_pair(opsift_pad_packed_sequence, data, batch_sizes,
                                            batch_first, padding, total_length);
    if (call.needs_backward())
        padded = with_unpacking_backward(padded, data, lengths, batch_first);
    else if (!call.served() && call.outcome() != Call::Outcome::FAILED)
        check_batch_sizes(batch_sizes);
    return {std::move(padded), std::move(lengths)};
}

Tensor pad_sequence(Call &call, at::TensorList sequences, bool batch_first, double padding,
                    std::string_view side) {
    call.decline_if(side != "right" && side != "left", "padding side");
    // The engine cannot make a complex gradient real.
    for (const Tensor &sequence : sequences)
        call.decline_if(sequence.requires_grad() && sequences[0].is_complex() &&
                            !sequence.is_complex(),
                        "a real sequence among complex ones");
    Tensor padded =
        call.make(opsift_pad_sequence, call.list(sequences), sequences.size(), batch_first,
                  Scalar(padding), side == "left" ? OPSIFT_LEFT : OPSIFT_RIGHT);
    for (const Tensor &sequence : sequences)
        if (sequence.is_complex())
            warn_if_imaginary_part_is_lost(call, sequence, sequences[0].scalar_type());
    if (call.needs_backward())
        return with_padding_backward(padded, sequences, batch_first, side == "left");
    return padded;
}

} // namespace

void offer_layout_operators() {
    using Stacked = at::TensorList;
    using Concatenated = const at::ITensorListRef &;
    offer<clone>("clone", "aten::clone", ON_CUDA);
    offer<join<opsift_stack, Stacked>>("stack", "aten::stack", ON_CUDA);
    offer<join_out<opsift_stack, Stacked>>("stack", "aten::stack.out", ON_CUDA);
    offer<join<opsift_cat, Concatenated>>("cat", "aten::cat", ON_CUDA);
    offer<join_out<opsift_cat, Concatenated>>("cat", "aten::cat.out", ON_CUDA);

    constexpr unsigned PACKS = STOCK_TRUSTS_VALUES | ON_CUDA;
    offer<pack>("pack_padded_sequence", "aten::_pack_padded_sequence", PACKS);
    offer<pack_backward>("pack_padded_sequence", "aten::_pack_padded_sequence_backward",
                         PACKS | COMPOSITE);
    offer<pad_packed>("pad_packed_sequence", "aten::_pad_packed_sequence",
                      PACKS | COMPOSITE | HAS_BACKWARD);
    offer<pad_sequence>("pad_sequence", "aten::pad_sequence", COMPOSITE | HAS_BACKWARD | ON_CUDA,
                        &CASTS_OUT_OF_RANGE);
}

} // namespace opsift
