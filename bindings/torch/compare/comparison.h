// --compare: runs stock too on a served call, times both, and counts how their results differ.
#pragma once

#include "compare/difference.h"

#include <set>

namespace opsift {

// While one lives, the tensor operations of a check leave no trace. That includes OpenMP's threads:
// if they start where the program under stock would not have started them, its forked children
// hang.
class Checking {
    Unobserved unobserved_;
    internals::OneThread one_thread_;
};

// Counts a call that chose among tied elements otherwise than stock.
void count_tie(const char *family, std::string_view what);

// Make one just before our own kernel runs, and then finish or abandon it.
class Comparison {
public:
    Comparison(Overload &overload, c10::DispatchKeySet keys, const Stack &arguments);
    ~Comparison();
    Comparison(const Comparison &) = delete;
    Comparison &operator=(const Comparison &) = delete;

    // What a compared call itself calls is part of it, and not compared again.
    static inline thread_local bool is_under_way = false;

    void finish(const Stack &results);
    // The call goes to stock after all. Its warnings are still filtered.
    void abandon();

private:
    // Stock gives some warnings once in a process, so it must be heard if it goes first. Our kernel
    // then gives the others a second time, and those are dropped.
    struct RepeatFilter : c10::WarningHandler {
        void process(const c10::Warning &warning) override;

        c10::WarningHandler *listener = c10::WarningUtils::get_warning_handler();
        std::set<std::string> from_stock;
        bool is_stocks_turn = false;
    };

    struct StockRun {
        Stack results;
        std::string error; // if it raised
        Clock::duration time{};
    };

    StockRun run_stock(c10::WarningHandler *listener = nullptr) const;
    Difference judge(const Stack &ours, const StockRun &run) const;
    void count(const Difference &difference) const;
    bool compare(const Stack &results);
    CriticalShare end(Clock::duration our_time);

    Overload &overload_;
    c10::DispatchKeySet keys_;
    Work work_;
    Clock::time_point our_start_;
    const Stock *stock_;
    Stack arguments_; // as they were before the call
    bool stock_leads_;
    StockRun stock_run_;
    RepeatFilter warnings_;
    c10::WarningUtils::WarningHandlerGuard filtered_{&warnings_};
};

} // namespace opsift
