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
    std::atomic<Clock::rep> busy_until;
};

const Ledger &own_ledger();
void reset_own_ledger();

// Maps the shared ledger from a file. Only counters that are made afterwards add to it.
bool share_ledger(int file);

// A row of each ledger. Its name says what is counted, and may add for which operator and why.
class Counter {
public:
    explicit Counter(std::string_view what, std::string_view operator_name = {},
                     std::string_view why = {});

    void add(int64_t amount) const;
    void add_time(Clock::duration time) const;
    // Adds 1, and counts this process among those that have made calls.
    void add_call() const;

    // A row keeps the first note that it is given, as an example of what it counts.
    bool lacks_note() const;
    void note(std::string_view text) const;

private:
    std::array<size_t, 2> rows_{}; // in the own ledger and in the shared one
};

// Says that this thread was busy from `start` until `end`. Times that threads and processes spend
// side by side do not add up to the program's, and from these reports follows how many were.
void count_busy_time(Clock::time_point start, Clock::time_point end);

} // namespace opsift
