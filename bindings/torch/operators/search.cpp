// The overloads that look for one tensor's values in another.
#include "compare/stock_faults.h"
#include "operators/offer.h"
#include "operators/warnings.h"

namespace opsift {
namespace {

using Side = std::optional<std::string_view>;
using Sorter = std::optional<Tensor>;

template <class Values>
Tensor &searchsorted_out(Call &call, const Tensor &boundaries, const Values &values, bool out_int32,
                         bool right, Side side, const Sorter &sorter, Tensor &out) {
    call.decline_if(side && side != "right" && (side != "left" || right), "side");
    right |= side == "right";
    const bool has_sorter = sorter && sorter->defined();
    if (has_sorter)
        call.run(opsift_searchsorted, boundaries, values, out_int32, right, *sorter, Out{out});
    else
        call.run(opsift_searchsorted, boundaries, values, out_int32, right, nullptr, Out{out});
    if (call.served() && out.numel() > 0)
        warn_if_search_copies(boundaries, values, has_sorter ? &*sorter : nullptr);
    return out;
}

template <class Values>
Tensor searchsorted(Call &call, const Tensor &boundaries, const Values &values, bool out_int32,
                    bool right, Side side, const Sorter &sorter) {
    Tensor result;
    searchsorted_out(call, boundaries, values, out_int32, right, side, sorter, result);
    return result;
}

template <class Values>
Tensor &bucketize_out(Call &call, const Values &values, const Tensor &boundaries, bool out_int32,
                      bool right, Tensor &out) {
    call.run(opsift_bucketize, values, boundaries, out_int32, right, Out{out});
    if (call.served() && out.numel() > 0)
        warn_if_search_copies(boundaries, values, nullptr);
    return out;
}

template <class Values>
Tensor bucketize(Call &call, const Values &values, const Tensor &boundaries, bool out_int32,
                 bool right) {
    Tensor result;
    bucketize_out(call, values, boundaries, out_int32, right, result);
    return result;
}

template <class Operand>
bool is_bool_number(const Operand &operand) {
    if constexpr (std::is_same_v<Operand, Scalar>)
        return operand.isBoolean();
    else
        return false;
}

template <class Elements, class Tests>
Tensor &isin_out(Call &call, const Elements &elements, const Tests &tests, bool /*assume_unique*/,
                 bool invert, Tensor &out) {
    call.decline_if(is_bool_number(elements) || is_bool_number(tests), "Bool");
    call.run(opsift_isin, elements, tests, invert, Out{out});
    return out;
}

template <class Elements, class Tests>
Tensor isin(Call &call, const Elements &elements, const Tests &tests, bool assume_unique,
            bool invert) {
    Tensor result;
    isin_out(call, elements, tests, assume_unique, invert, result);
    return result;
}

constexpr unsigned SEARCHES = DOUBTS | COMPARES_VALUES;

template <class Values>
void offer_searchsorted(const std::string &name) {
    offer<searchsorted<Values>>("searchsorted", name, SEARCHES, &MISPLACES_VALUES);
    offer<searchsorted_out<Values>>("searchsorted", name + "_out", SEARCHES, &MISPLACES_VALUES);
}

template <class Elements, class Tests>
void offer_isin(const std::string &name) {
    offer<isin<Elements, Tests>>("isin", name, SEARCHES, &MISJUDGES_MEMBERS);
    offer<isin_out<Elements, Tests>>("isin", name + "_out", SEARCHES, &MISJUDGES_MEMBERS);
}

} // namespace

void offer_search_operators() {
    offer_searchsorted<Tensor>("aten::searchsorted.Tensor");
    offer_searchsorted<Scalar>("aten::searchsorted.Scalar");
    offer<bucketize<Tensor>>("bucketize", "aten::bucketize.Tensor", SEARCHES, &MISPLACES_VALUES);
    offer<bucketize<Scalar>>("bucketize", "aten::bucketize.Scalar", SEARCHES, &MISPLACES_VALUES);
    offer<bucketize_out<Tensor>>("bucketize", "aten::bucketize.Tensor_out", SEARCHES,
                                 &MISPLACES_VALUES);
    offer_isin<Tensor, Tensor>("aten::isin.Tensor_Tensor");
    offer_isin<Tensor, Scalar>("aten::isin.Tensor_Scalar");
    offer_isin<Scalar, Tensor>("aten::isin.Scalar_Tensor");
}

} // namespace opsift
