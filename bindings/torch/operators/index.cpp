// The overloads that take indices, each mapped to its function in the C library.
#include "fallback/overlap.h"
#include "operators/offer.h"
#include "operators/stock_sums.h"
#include "operators/warnings.h"

namespace opsift {
namespace {

// PyTorch refuses a complex value for a real tensor here, even if its imaginary part is 0.
void decline_complex(Call &call, const Tensor &self, const Scalar &value) {
    call.decline_if(value.isComplex() && !self.is_complex(), "complex value");
}

void decline_complex(Call &call, const Tensor &self, const Tensor &value) {
    call.decline_if(value.is_complex() && !self.is_complex(), "complex value");
}

template <class Value>
Tensor index_fill(Call &call, const Tensor &self, int64_t dim, const Tensor &index,
                  const Value &value) {
    decline_complex(call, self, value);
    return call.make(opsift_index_fill, self, dim, index, value);
}

template <class Value>
Tensor &index_fill_(Call &call, Tensor &self, int64_t dim, const Tensor &index,
                    const Value &value) {
    decline_complex(call, self, value);
    call.run(opsift_index_fill_, Target{self}, dim, index, value);
    warn_if_expanded(call, Write::INDEX_FILL, self);
    return self;
}

Tensor gather(Call &call, const Tensor &self, int64_t dim, const Tensor &index,
              bool /*sparse_grad*/) {
    return call.make(opsift_gather, self, dim, index);
}

Tensor &gather_out(Call &call, const Tensor &self, int64_t dim, const Tensor &index,
                   bool /*sparse_grad*/, Tensor &out) {
    call.run(opsift_gather, self, dim, index, Out{out});
    return out;
}

using Indices = c10::List<std::optional<Tensor>>;

// The indices as the C library takes them, with a zeroed entry for each `:`.
class Subscript {
public:
    Subscript(Call &call, const Tensor &self, const Indices &indices) {
        call.decline_if(static_cast<int64_t>(indices.size()) > self.dim(), "too many indices");
        c10::SmallVector<size_t, USUAL_COUNT> places;
        for (size_t i = 0; i < indices.size(); i++) {
            std::optional<Tensor> index = indices.get(i);
            if (index && index->defined()) {
                call.decline_if(index->scalar_type() == at::kByte, "uint8 mask");
                tensors_.push_back(std::move(*index));
                places.push_back(i);
            }
        }
        const opsift_tensor *described = call.list(tensors_);
        for (const size_t place : places) {
            entries_.resize(place);
            entries_.push_back(*described++);
        }
    }

    const opsift_tensor *data() const {
        return entries_.data();
    }
    size_t size() const {
        return entries_.size();
    }

private:
    static constexpr unsigned USUAL_COUNT = 4;

    c10::SmallVector<Tensor, USUAL_COUNT> tensors_; // the entries point to these
    c10::SmallVector<opsift_tensor, USUAL_COUNT> entries_;
};

Tensor &index_out(Call &call, const Tensor &self, const Indices &indices, Tensor &out) {
    const Subscript subscript(call, self, indices);
    call.run(opsift_index, self, 0, subscript.data(), subscript.size(), Out{out});
    return out;
}

Tensor index(Call &call, const Tensor &self, const Indices &indices) {
    Tensor result;
    index_out(call, self, indices, result);
    return result;
}

bool is_our_put(const Tensor &self, const Indices &indices, const Tensor &values, bool accumulate) {
    return !accumulate || puts_as_stock_does(self, indices, values);
}

Tensor &index_put(Call &call, Tensor &self, const Indices &indices, const Tensor &values,
                  bool accumulate, bool /*unsafe*/) {
    const Subscript subscript(call, self, indices);
    call.run(accumulate ? opsift_index_put_add_ : opsift_index_put_, Target{self}, 0,
             subscript.data(), subscript.size(), values);
    if (!self.is_contiguous())
        warn_if_expanded(call,
                         is_masked_fill(indices, values) ? Write::INDEX_PUT_AS_MASKED_FILL
                                                         : Write::INDEX_PUT,
                         self);
    return self;
}

template <class Source>
void offer_scatter(const char *name, const char *out_name, const char *in_place_name) {
    using T = const Tensor &;
    offer<fresh<opsift_scatter, T, int64_t, T, Source>>("scatter", name, DOUBTS_RARE);
    offer<Into<opsift_scatter, T, int64_t, T, Source>::one>("scatter", out_name, DOUBTS_RARE);
    offer<in_place<opsift_scatter_, int64_t, T, Source>>("scatter", in_place_name,
                                                         DOUBTS_RARE | FAILS_LIKE_GATHER);
}

} // namespace

void offer_index_operators() {
    using T = const Tensor &;
    constexpr unsigned MOVES = DOUBTS_RARE | ON_CUDA;
    offer<index_fill<Scalar>>("index_fill", "aten::index_fill.int_Scalar", MOVES);
    offer<index_fill<Tensor>>("index_fill", "aten::index_fill.int_Tensor", MOVES);
    offer<index_fill_<Scalar>>("index_fill", "aten::index_fill_.int_Scalar",
                               MOVES | TAKES_EXPANDED_TARGET);
    offer<index_fill_<Tensor>>("index_fill", "aten::index_fill_.int_Tensor",
                               MOVES | TAKES_EXPANDED_TARGET);

    offer<fresh<opsift_index_copy, T, int64_t, T, T>>("index_copy", "aten::index_copy",
                                                      DOUBTS_RARE);
    offer<Into<opsift_index_copy, T, int64_t, T, T>::one>("index_copy", "aten::index_copy.out",
                                                          DOUBTS_RARE);
    offer<in_place<opsift_index_copy_, int64_t, T, T>>("index_copy", "aten::index_copy_",
                                                       DOUBTS_RARE | FAILS_AT_BAD_SLICE);

    offer<fresh<opsift_index_select, T, int64_t, T>>("index_select", "aten::index_select", MOVES);
    offer<Into<opsift_index_select, T, int64_t, T>::one>("index_select", "aten::index_select.out",
                                                         MOVES);
    offer<fresh<opsift_take, T, T>>("take", "aten::take", DOUBTS_RARE);
    offer<Into<opsift_take, T, T>::one>("take", "aten::take.out", DOUBTS_RARE);
    offer<gather>("gather", "aten::gather", MOVES);
    offer<gather_out>("gather", "aten::gather.out", MOVES);
    offer_scatter<T>("aten::scatter.src", "aten::scatter.src_out", "aten::scatter_.src");
    offer_scatter<const Scalar &>("aten::scatter.value", "aten::scatter.value_out",
                                  "aten::scatter_.value");

    offer<index>("index", "aten::index.Tensor", MOVES);
    offer<index_out>("index", "aten::index.Tensor_out", MOVES);
    offer<index_put, is_our_put>("index_put", "aten::_index_put_impl_",
                                 DOUBTS_RARE | TAKES_EXPANDED_TARGET);
}

} // namespace opsift
