#include "base/ledger.h"

#include <algorithm>
#include <pthread.h>
#include <span>
#include <string>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace opsift {
namespace {

Ledger process_ledger;
std::array<Ledger *, 2> ledgers{&process_ledger, nullptr};

constexpr size_t NO_SHARD = Ledger::SHARDS;
thread_local size_t thread_shard = NO_SHARD;
thread_local Clock::time_point thread_last_worked;
thread_local std::array<Clock::rep, 2> thread_path;
std::atomic<bool> process_is_counted{false};

void start_afresh_after_fork() {
    thread_shard = NO_SHARD;
    thread_last_worked = {};
    process_is_counted = false;
}

[[maybe_unused]] const int watching_forks =
    pthread_atfork(nullptr, nullptr, start_afresh_after_fork);

template <class Action>
void for_each_ledger(Action action) {
    for (size_t i = 0; i < ledgers.size() && ledgers[i]; i++)
        action(*ledgers[i], i);
}

// Leaves the last byte 0.
void write_text(std::span<char> field, std::string_view text) {
    std::ranges::fill(field, 0);
    text.copy(field.data(), field.size() - 1);
}

// The first row has no name. It takes whatever a full ledger has no room for.
size_t find_or_claim_row(Ledger &ledger, std::string_view name) {
    const uint64_t hash = std::hash<std::string_view>()(name) | 1;
    for (size_t probe = 0; probe < Ledger::ROWS; probe++) {
        const size_t row = 1 + (hash / 2 + probe) % (Ledger::ROWS - 1);
        uint64_t found = ledger.name_hashes[row];
        if (found == 0 && ledger.name_hashes[row].compare_exchange_strong(found, hash)) {
            write_text(ledger.names[row], name);
            return row;
        }
        if (found == hash)
            return row;
    }
    return 0;
}

void add_to_row(Ledger &ledger, size_t row, int64_t amount) {
    if (thread_shard == NO_SHARD)
        thread_shard = static_cast<size_t>(syscall(SYS_gettid)) % Ledger::SHARDS;
    ledger.counts[thread_shard][row].fetch_add(amount, std::memory_order_relaxed);
}

} // namespace

const Ledger &own_ledger() {
    return process_ledger;
}

// Rows stay, since counters refer to them. Only what is set is written, so no new page is touched.
void reset_own_ledger() {
    for (size_t row = 0; row < Ledger::ROWS; row++) {
        for (auto &shard : process_ledger.counts)
            if (shard[row] != 0)
                shard[row] = 0;
        if (process_ledger.has_note[row].exchange(false))
            process_ledger.notes[row][0] = 0;
    }
}

bool share_ledger(int file) {
    struct stat status {};
    if (fstat(file, &status) != 0 || status.st_size != sizeof(Ledger))
        return false;
    void *const memory = mmap(nullptr, sizeof(Ledger), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (memory != MAP_FAILED)
        ledgers[1] = static_cast<Ledger *>(memory);
    return memory != MAP_FAILED;
}

Counter::Counter(std::string_view what, std::string_view operator_name, std::string_view why) {
    std::string name(what);
    name.append("\t").append(operator_name).append("\t").append(why);
    for_each_ledger([&](Ledger &ledger, size_t i) { rows_[i] = find_or_claim_row(ledger, name); });
}

void Counter::add(int64_t amount) const {
    for_each_ledger([&](Ledger &ledger, size_t i) { add_to_row(ledger, rows_[i], amount); });
}

void Counter::add_time(Clock::duration time, CriticalShare share) const {
    const double nanoseconds = std::chrono::duration<double, std::nano>(time).count();
    for_each_ledger([&](Ledger &ledger, size_t i) {
        add_to_row(ledger, rows_[i], static_cast<int64_t>(nanoseconds * share[i]));
    });
}

void Counter::add_call() const {
    add(1);
    if (!process_is_counted.load(std::memory_order_relaxed) && !process_is_counted.exchange(true))
        Counter("processes").add(1);
}

bool Counter::lacks_note() const {
    bool lacks = false;
    for_each_ledger([&](Ledger &ledger, size_t i) { lacks |= !ledger.has_note[rows_[i]]; });
    return lacks;
}

void Counter::note(std::string_view text) const {
    for_each_ledger([&](Ledger &ledger, size_t i) {
        if (!ledger.has_note[rows_[i]].exchange(true))
            write_text(ledger.notes[rows_[i]], text);
    });
}

Work::Work() {
    for_each_ledger([&](Ledger &ledger, size_t i) { path_at_start_[i] = ledger.critical_path; });
}

// A thread that is new, or has paused for long, takes up the path where it stands: the others' work
// came before its own. Nor can a thread fall further behind than that pause.
CriticalShare Work::end(Clock::duration time) const {
    constexpr Clock::duration LONG_PAUSE = std::chrono::seconds(1);
    const bool has_paused = start_ - thread_last_worked > LONG_PAUSE;
    thread_last_worked = start_ + time;
    CriticalShare share{};
    for_each_ledger([&](Ledger &ledger, size_t i) {
        const Clock::rep earliest = path_at_start_[i] - (has_paused ? 0 : LONG_PAUSE.count());
        thread_path[i] = std::max(thread_path[i], earliest) + time.count();
        Clock::rep path = ledger.critical_path;
        while (path < thread_path[i] &&
               !ledger.critical_path.compare_exchange_weak(path, thread_path[i])) {
        }
        if (path < thread_path[i])
            share[i] =
                static_cast<double>(thread_path[i] - path) / static_cast<double>(time.count());
    });
    return share;
}

} // namespace opsift
