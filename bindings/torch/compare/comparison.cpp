#include "compare/comparison.h"

#include "call/call.h"
#include "compare/unserved.h"

#include <bit>

namespace opsift {
namespace {

// Unlike a clone it has the same strides, so elements that share memory do so in the copy too.
at::Tensor copy_with_strides(const at::Tensor &tensor) {
    if (tensor.is_non_overlapping_and_dense() || tensor.is_conj() || tensor.is_neg() ||
        tensor.is_quantized())
        return tensor.clone();
    at::Tensor copy = tensor.new_empty_strided(tensor.sizes(), tensor.strides());
    without_expansion(copy).copy_(without_expansion(tensor));
    return copy;
}

// The arguments, with copies in place of all that the operator may write to.
Stack with_copies(const Stock &stock, const Stack &arguments) {
    const Checking checking;
    const auto &parameters = stock.handle.schema().arguments();
    Stack copies = arguments;
    for (size_t written = 0; written < arguments.size(); written++) {
        if (!is_written(parameters[written]))
            continue;
        for (size_t i = 0; i < arguments.size(); i++)
            if (arguments[i].isTensor() && copies[i].is(arguments[i]) &&
                !arguments[i].toTensor().is_sparse() &&
                arguments[i].toTensor().is_alias_of(arguments[written].toTensor()))
                copies[i] = copy_with_strides(arguments[i].toTensor());
    }
    return copies;
}

// Whoever goes first finds the inputs out of the cache, and gets the memory that was freed last. So
// the two take turns, in the Thue-Morse order ABBA BAAB..., which no loop's period lines up with.
// Where stock would corrupt memory on bad arguments, ours must have checked them first.
bool is_stocks_turn_to_lead(Overload &overload) {
    return !(overload.traits & STOCK_TRUSTS_VALUES) && std::popcount(overload.turn++) % 2 == 1;
}

bool must_not_show_to_stock(const Overload &overload, const c10::FunctionSchema &schema,
                            const Stack &arguments) {
    const Checking checking;
    const StockFault *const fault = overload.fault;
    return fault && !fault->wrong_elements && fault->applies(schema, arguments);
}

// Counts a call, and for the first notes what happened and where in the user's program.
void count_with_example(const Counter &counter, std::string_view what) {
    counter.add(1);
    if (!counter.lacks_note())
        return;
    std::array<char, Ledger::NOTE_BYTES / 2> place{};
    // Finding the caller takes the GIL, so only Python's own threads try. A C++ thread could
    // deadlock, since the thread that holds the GIL may be waiting for it to finish.
    if (plugin().find_python_thread())
        plugin().describe_caller(place.data(), place.size() - 1);
    counter.note(c10::str(place.data(), '\t', what));
}

} // namespace

void count_tie(const char *family, std::string_view what) {
    count_with_example(Counter("ties", family), what);
}

void Comparison::RepeatFilter::process(const c10::Warning &warning) {
    if (is_stocks_turn)
        from_stock.insert(warning.msg());
    if (is_stocks_turn || !from_stock.contains(warning.msg()))
        listener->process(warning);
}

Comparison::Comparison(Overload &overload, c10::DispatchKeySet keys, const Stack &arguments)
    : overload_(overload), keys_(keys), stock_(overload.stock_for(keys)),
      arguments_(with_copies(*stock_, arguments)), stock_leads_(is_stocks_turn_to_lead(overload)) {
    if (stock_leads_) {
        warnings_.is_stocks_turn = true;
        stock_run_ = run_stock(&warnings_);
        warnings_.is_stocks_turn = false;
    }
    is_under_way = true;
    our_start_ = Clock::now();
}

// Our kernel may have thrown.
Comparison::~Comparison() {
    is_under_way = false;
}

// With no results and no error, stock was not shown the call.
Comparison::StockRun Comparison::run_stock(c10::WarningHandler *listener) const {
    StockRun run;
    try {
        if (must_not_show_to_stock(overload_, stock_->handle.schema(), arguments_))
            return run;
        const Stack copies = with_copies(*stock_, arguments_);
        const Unobserved unobserved;
        const c10::WarningUtils::WarningHandlerGuard audible(
            listener ? listener : c10::WarningUtils::get_warning_handler());
        const Clock::time_point start = Clock::now();
        run.results = stock_->results_for(keys_, copies);
        run.time = Clock::now() - start;
    } catch (const c10::Error &error) {
        run.error = error.what_without_backtrace();
    }
    return run;
}

Difference Comparison::judge(const Stack &ours, const StockRun &run) const {
    const c10::FunctionSchema &schema = stock_->handle.schema();
    if (!run.error.empty())
        return {Difference::MISMATCH, "stock raised: " + run.error};
    try {
        const Checking checking;
        return find_difference(overload_, schema, arguments_, ours, run.results);
    } catch (const c10::Error &error) {
        return {Difference::MISMATCH,
                c10::str("the check raised: ", error.what_without_backtrace())};
    }
}

void Comparison::count(const Difference &difference) const {
    const char *const family = overload_.family;
    if (difference.kind == Difference::TIES)
        count_tie(family, difference.what);
    else if (difference.kind == Difference::CORRECTION)
        overload_.count_correction(difference.what);
    else if (difference.kind == Difference::MISMATCH)
        count_with_example(Counter("mismatches", family), overload_.name + ": " + difference.what);
}

// Returns whether stock was shown the call.
bool Comparison::compare(const Stack &results) {
    if (!stock_leads_)
        stock_run_ = run_stock();
    if (stock_run_.results.empty() && stock_run_.error.empty()) {
        overload_.count_correction(overload_.fault->why);
        return false;
    }
    Difference difference = judge(results, stock_run_);
    // Where repeated indices meet, stock has a definite answer only on one thread.
    if (difference.kind == Difference::MISMATCH) {
        const internals::OneThread one_thread;
        difference = judge(results, run_stock());
        if (difference.kind == Difference::NONE)
            difference = {Difference::TIES, "kept another of the values for a repeated index"};
    }
    count(difference);
    return true;
}

// All the time that a plain run would not have spent is overhead, down to freeing stock's results.
CriticalShare Comparison::end(Clock::duration our_time) {
    static const Counter overhead("overhead");
    is_under_way = false;
    stock_run_.results.clear();
    arguments_.clear();
    const Clock::duration time = Clock::now() - work_.start();
    const CriticalShare share = work_.end(time);
    overhead.add_time(time - our_time, share);
    leave_out_of_unserved_time(time);
    return share;
}

void Comparison::finish(const Stack &results) {
    static const Counter our_critical_time("critical opsift time"),
        stocks_critical_time("critical stock time");
    const Clock::duration our_time = Clock::now() - our_start_;
    const bool was_compared = compare(results);
    if (was_compared) {
        Counter("compared", overload_.family).add(1);
        Counter("opsift time", overload_.family).add_time(our_time);
        Counter("stock time", overload_.family).add_time(stock_run_.time);
    }
    const CriticalShare share = end(our_time);
    if (was_compared) {
        our_critical_time.add_time(our_time, share);
        stocks_critical_time.add_time(stock_run_.time, share);
    }
}

void Comparison::abandon() {
    end({});
}

} // namespace opsift
