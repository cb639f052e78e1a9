// Everything that the plug-in counts, in tables that python/opsift/_ledger.py reads.
//
// A process has a ledger of its own. Under `opsift run` it also adds each count to one that all the
// program's processes share, so that no count is lost however a process ends.
#pragma once

#include <array>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <string_view>

namespace opsift {

using Clock = std::chrono::steady_clock; // the same in every process

// A hash table of named counters. It has no lock, since a process may be killed at any moment.
// Zeroed memory is an empty ledger.
struct Ledger {
    static constexpr size_t ROWS = 2048, SHARDS = 64, NAME_BYTES = 256, NOTE_BYTES = 768;

    std::atomic<uint64_t> name_hashes[ROWS]; // 0 in a free row
    // A row's count is the sum over the shards. Threads use different ones, to share no cache line.
    std::atomic<int64_t> counts[SHARDS][ROWS];
    char names[ROWS][NAME_BYTES];
    char notes[ROWS][NOTE_BYTES];
    std::atomic<bool> has_note[ROWS];
    std::atomic<Clock::rep> critical_path; // see Work
};

const Ledger &own_ledger();
void reset_own_ledger();

// Maps the shared ledger from a file. Only counters that are made afterwards add to it.
bool share_ledger(int file);

// For the own ledger and the shared one: how much of some work the program had to wait for.
using CriticalShare = std::array<double, 2>;

// A row of each ledger. Its name says what is counted, and may add for which operator and why.
class Counter {
public:
    explicit Counter(std::string_view what, std::string_view operator_name = {},
                     std::string_view why = {});

    void add(int64_t amount) const;
    void add_time(Clock::duration time, CriticalShare share = {1, 1}) const;
    // Adds 1, and counts this process among those that have made calls.
    void add_call() const;

    // A row keeps the first note that it is given, as an example of what it counts.
    bool lacks_note() const;
    void note(std::string_view text) const;

private:
    std::array<size_t, 2> rows_{}; // in the own ledger and in the shared one
};

// A stretch of one thread's work. Times that threads and processes spend side by side do not add up
// to the program's, so this estimates which of them lie on its critical path.
//
// Each thread sums its own work, and the critical path is the largest sum so far. Work counts as
// far as it lengthens that path. So four equal workers count a quarter each, and a light worker
// beside a busy main thread counts for nothing.
class Work {
public:
    Work();

    Clock::time_point start() const {
        return start_;
    }

    // `time` is what the work took, less any other Work within it.
    CriticalShare end(Clock::duration time) const;

private:
    Clock::time_point start_ = Clock::now();
    std::array<Clock::rep, 2> path_at_start_{};
};

} // namespace opsift
