// The overloads that move data, each mapped to its function in the C library.
#include "kernel.h"

#include <ATen/MemoryOverlap.h>

namespace opsift {
namespace {

Tensor stack(Call &call, at::TensorList tensors, int64_t dim) {
    return call.make(opsift_stack, call.list(tensors), tensors.size(), dim);
}

Tensor &stack_out(Call &call, at::TensorList tensors, int64_t dim, Tensor &out) {
    call.run(opsift_stack, call.list(tensors), tensors.size(), dim, Out{out});
    return out;
}

std::tuple<Tensor, Tensor> pack(Call &call, const Tensor &input, const Tensor &lengths,
                                bool batch_first) {
    return call.make_pair(opsift_pack_padded_sequence, input, lengths, batch_first);
}

std::tuple<Tensor, Tensor> pad_packed(Call &call, const Tensor &data, const Tensor &batch_sizes,
                                      bool batch_first, const Scalar &padding,
                                      int64_t total_length) {
    return call.make_pair(opsift_pad_packed_sequence, data, batch_sizes, batch_first, padding,
                          total_length);
}

void warn_of_byte_condition(const Call &call, const Tensor &condition) {
    if (call.served() && condition.scalar_type() == at::kByte)
        TORCH_WARN_ONCE("where received a uint8 condition tensor. That is deprecated: use bool.");
}

template <class A, class B>
Tensor where(Call &call, const Tensor &condition, const A &a, const B &b) {
    if constexpr (std::is_same_v<A, Scalar> || std::is_same_v<B, Scalar>)
        if (c10::get_default_dtype_as_scalartype() != at::kFloat)
            call.decline(nullptr, Call::Outcome::PASSED_ON);
    Tensor result = call.make(opsift_where, condition, a, b);
    warn_of_byte_condition(call, condition);
    return result;
}

Tensor &where_out(Call &call, const Tensor &condition, const Tensor &a, const Tensor &b,
                  Tensor &out) {
    call.run(opsift_where, condition, a, b, Out{out});
    warn_of_byte_condition(call, condition);
    return out;
}

Tensor nonzero(Call &call, const Tensor &self) {
    return call.make(opsift_nonzero, self);
}

Tensor &nonzero_out(Call &call, const Tensor &self, Tensor &out) {
    call.run(opsift_nonzero, self, Out{out});
    return out;
}

Tensor count_nonzero(Call &call, const Tensor &self, at::IntArrayRef dims) {
    call.decline_if(!dims.empty(), "along a dim");
    return call.make(opsift_count_nonzero, self);
}

void warn_of_expanded_target(const Call &call, const char *name, const Tensor &self) {
    if (call.served() && at::has_internal_overlap(self) == at::MemOverlap::Yes)
        TORCH_WARN("Use of ", name,
                   " on expanded tensors is deprecated: clone() the tensor first.");
}

// PyTorch refuses a complex value for a real tensor here, even if its imaginary part is 0.
bool is_complex(const Scalar &value) {
    return value.isComplex();
}

bool is_complex(const Tensor &value) {
    return value.is_complex();
}

template <class Value>
Tensor index_fill(Call &call, const Tensor &self, int64_t dim, const Tensor &index,
                  const Value &value) {
    call.decline_if(is_complex(value) && !self.is_complex(), "complex value");
    return call.make(opsift_index_fill, self, dim, index, value);
}

template <class Value>
Tensor &index_fill_(Call &call, Tensor &self, int64_t dim, const Tensor &index,
                    const Value &value) {
    call.decline_if(is_complex(value) && !self.is_complex(), "complex value");
    call.run(opsift_index_fill_, Target{self}, dim, index, value);
    warn_of_expanded_target(call, "index_fill_", self);
    return self;
}

} // namespace

void offer_moving_operators() {
    offer<stack>("stack", "aten::stack");
    offer<stack_out>("stack", "aten::stack.out");
    offer<pack>("pack_padded_sequence", "aten::_pack_padded_sequence", STOCK_TRUSTS_VALUES);
    offer<pad_packed>("pad_packed_sequence", "aten::_pad_packed_sequence",
                      COMPOSITE | STOCK_TRUSTS_VALUES);

    offer<where<Tensor, Tensor>>("where", "aten::where.self", DOUBTS_RARE);
    offer<where<Tensor, Scalar>>("where", "aten::where.ScalarOther",
                                 DOUBTS_RARE | COMPOSITE | THIN);
    offer<where<Scalar, Tensor>>("where", "aten::where.ScalarSelf", DOUBTS_RARE | COMPOSITE | THIN);
    offer<where<Scalar, Scalar>>("where", "aten::where.Scalar", COMPOSITE | THIN);
    offer<where_out>("where", "aten::where.self_out", DOUBTS_RARE);
    offer<nonzero>("nonzero", "aten::nonzero", DOUBTS_RARE | COMPARES_VALUES);
    offer<nonzero_out>("nonzero", "aten::nonzero.out", DOUBTS_RARE | COMPARES_VALUES);
    offer<count_nonzero>("count_nonzero", "aten::count_nonzero.dim_IntList",
                         DOUBTS_RARE | COMPARES_VALUES);

    offer<index_fill<Scalar>>("index_fill", "aten::index_fill.int_Scalar", DOUBTS_RARE);
    offer<index_fill<Tensor>>("index_fill", "aten::index_fill.int_Tensor", DOUBTS_RARE);
    offer<index_fill_<Scalar>>("index_fill", "aten::index_fill_.int_Scalar", DOUBTS_RARE);
    offer<index_fill_<Tensor>>("index_fill", "aten::index_fill_.int_Tensor", DOUBTS_RARE);
}

} // namespace opsift
