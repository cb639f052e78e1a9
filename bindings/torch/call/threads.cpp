// PyTorch's threads are an OpenMP team, which is unsafe to use blindly. A parallel region starts
// the team if there is none, after which a forked child hangs in its next one. And it ends at a
// barrier that waits for every thread, including one that has no CPU to begin on.
//
// opsift's pool has neither fault. But for some milliseconds after each of stock's regions the team
// spins, waiting for the next, and leaves the pool no CPU.
//
// So the rule is: borrow the team if it is spinning on its CPUs right now, and else use the pool.
#include "call/threads.h"

#include "base/ledger.h"
#include "base/torch_internals.h"

#include <ATen/Parallel.h>
#include <torch/csrc/stable/c/shim.h>

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <fstream>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <vector>

namespace opsift {
namespace {

using namespace std::chrono_literals;

// A function of whichever OpenMP runtime PyTorch is linked with, or null.
template <class Function>
Function *openmp_function(const char *name) {
    return internals::loaded_function<Function>("libtorch_cpu.so", name);
}

const auto omp_pause_resource_all = openmp_function<int(int kind)>("omp_pause_resource_all");
constexpr int OMP_PAUSE_SOFT = 1;

template <class Body>
void parallel_region(int count, Body body) {
    const auto run_range = [](int64_t begin, int64_t end, void *context) {
        for (int64_t index = begin; index < end; index++)
            (*static_cast<Body *>(context))(static_cast<int>(index));
    };
    torch_parallel_for(0, count, 1, run_range, &body);
}

// ---- What Linux tells of this process's threads
// ----------------------------------------------------

using ThreadId = pid_t;

ThreadId own_thread_id() {
    return static_cast<ThreadId>(syscall(SYS_gettid));
}

enum class Activity { ON_CPU, OFF_CPU, GONE };

// A thread is on a CPU if its CPU clock moves between two readings.
Activity activity_of(ThreadId thread) {
    // This is how Linux numbers the clock, and what pthread_getcpuclockid() computes.
    const auto clock = static_cast<clockid_t>(~static_cast<unsigned>(thread) << 3 | 6);
    timespec first{}, second{};
    if (clock_gettime(clock, &first) != 0 || clock_gettime(clock, &second) != 0)
        return Activity::GONE;
    return first.tv_nsec != second.tv_nsec ? Activity::ON_CPU : Activity::OFF_CPU;
}

std::vector<ThreadId> other_threads() {
    std::vector<ThreadId> threads;
    std::error_code ignored;
    for (const auto &entry : std::filesystem::directory_iterator("/proc/self/task", ignored))
        threads.push_back(std::stoi(entry.path().filename()));
    std::erase(threads, own_thread_id());
    return threads;
}

// Other threads inherit the program's name, which for our own command is "opsift".
bool is_in_pool(ThreadId thread) {
    std::string name;
    std::getline(std::ifstream("/proc/self/task/" + std::to_string(thread) + "/comm"), name);
    return name == "opsift pool";
}

// Whether this is the thread that came through a fork, with no exec since. OpenMP may believe that
// it still has its team.
bool is_forked_thread() {
    constexpr int FIELDS_BEFORE_FLAGS = 6; // after the name, which ends at the last ')'
    constexpr unsigned FORKED_WITHOUT_EXEC = 0x40;
    if (own_thread_id() != getpid())
        return false;
    std::string line, skipped;
    std::getline(std::ifstream("/proc/self/stat"), line, '\0');
    std::istringstream fields(line.substr(line.rfind(')') + 1));
    for (int i = 0; i < FIELDS_BEFORE_FLAGS; i++)
        fields >> skipped;
    unsigned flags = 0;
    return !(fields >> flags) || (flags & FORKED_WITHOUT_EXEC);
}

// ---- The team -----------------------------------------------------------------------------------

// The threads that OpenMP gives to the calling thread's parallel regions, itself aside.
class Team {
public:
    // Checking a thread takes 0.5 us, so of a large team each job checks a few, in rotation. The
    // rotation stays at a thread that fails.
    bool is_spinning() {
        constexpr size_t MOST_CHECKED = 7;
        if (members_.size() + 1 != static_cast<size_t>(at::get_num_threads()))
            members_.clear();
        if (members_.empty() || debt_paid_at_ - Clock::now() > PENALTY * TOLERATED_STALL)
            return false;
        for (size_t i = 0; i < std::min(members_.size(), MOST_CHECKED); i++, next_checked_++) {
            const Activity activity = activity_of(members_[next_checked_ % members_.size()]);
            if (activity == Activity::GONE)
                members_.clear();
            if (activity != Activity::ON_CPU)
                return false;
        }
        return true;
    }

    // A job that takes longer than all its tasks in turn would have has stalled: somebody else has
    // taken a member's CPU. Using the team keeps it spinning, so it must then be left alone.
    void run(int tasks, opsift_task *task, void *argument) {
        const Clock::time_point start = Clock::now();
        Clock::duration first_task{};
        parallel_region(tasks, [&](int index) {
            task(argument, index);
            if (index == 0)
                first_task = Clock::now() - start;
        });
        const Clock::time_point end = Clock::now();
        const Clock::duration stall = end - start - tasks * first_task;
        if (stall >= LEAST_STALL)
            debt_paid_at_ = std::min(std::max(debt_paid_at_, end) + PENALTY * stall,
                                     end + 2 * PENALTY * TOLERATED_STALL);
    }

    // OpenMP names its threads only from within a region, so the search runs one. It takes at most
    // one part in SEARCH_SHARE of the time that jobs spend in the pool.
    void search_if_due() {
        constexpr int SEARCH_SHARE = 50;
        if (!members_.empty() || until_search_ > 0s)
            return;
        const Clock::time_point start = Clock::now();
        try {
            search();
        } catch (const std::exception &) { // no memory, and the C library cannot pass that on
            members_.clear();
        }
        until_search_ = SEARCH_SHARE * (Clock::now() - start);
    }

    void add_time_in_pool(Clock::duration time) {
        until_search_ -= time;
    }

private:
    void search() {
        const int size = at::get_num_threads();
        const std::vector<ThreadId> before = other_threads();
        const auto is_candidate = [](ThreadId thread) {
            return activity_of(thread) == Activity::ON_CPU && !is_in_pool(thread);
        };
        if (!omp_pause_resource_all || std::ranges::count_if(before, is_candidate) < size - 1 ||
            is_forked_thread())
            return;
        members_.resize(size);
        parallel_region(size, [&](int index) { members_[index] = own_thread_id(); });
        std::erase(members_, own_thread_id());
        // The busy threads were not the team, and the region has started one that stock might never
        // have. It must not be there when the program forks.
        const auto is_new = [&](ThreadId thread) {
            return std::ranges::count(before, thread) == 0;
        };
        if (std::ranges::any_of(members_, is_new)) {
            omp_pause_resource_all(OMP_PAUSE_SOFT);
            members_.clear();
        }
    }

    // Each stall is a debt that takes PENALTY times as long to pay off. The team is left alone
    // while the debt exceeds that of TOLERATED_STALL.
    static constexpr int PENALTY = 32;
    static constexpr Clock::duration LEAST_STALL = 500us, TOLERATED_STALL = 8ms;

    std::vector<ThreadId> members_; // empty while they are not known
    size_t next_checked_ = 0;
    Clock::time_point debt_paid_at_;
    Clock::duration until_search_ = 1ms;
};

// ---- The pool -----------------------------------------------------------------------------------

// With OMP_PROC_BIND or KMP_AFFINITY, OpenMP ties the calling thread to one core, and threads that
// the pool starts would inherit that. While this lives, the thread may use all of OpenMP's places.
class Unbound {
public:
    Unbound() {
        static const std::optional<cpu_set_t> places = all_places();
        was_bound_ = places && sched_getaffinity(0, sizeof own_, &own_) == 0 &&
                     sched_setaffinity(0, sizeof *places, &*places) == 0;
    }
    ~Unbound() {
        if (was_bound_)
            sched_setaffinity(0, sizeof own_, &own_);
    }
    Unbound(const Unbound &) = delete;
    Unbound &operator=(const Unbound &) = delete;

private:
    static std::optional<cpu_set_t> all_places() {
        const auto binds = openmp_function<int()>("omp_get_proc_bind");
        const auto count_places = openmp_function<int()>("omp_get_num_places");
        const auto count_cpus = openmp_function<int(int)>("omp_get_place_num_procs");
        const auto list_cpus = openmp_function<void(int, int *)>("omp_get_place_proc_ids");
        if (!binds || !count_places || !count_cpus || !list_cpus || !binds())
            return std::nullopt;
        cpu_set_t all{};
        for (int place = 0; place < count_places(); place++) {
            std::vector<int> cpus(count_cpus(place));
            list_cpus(place, cpus.data());
            for (const int cpu : cpus)
                CPU_SET(cpu, &all);
        }
        return all;
    }

    cpu_set_t own_{};
    bool was_bound_;
};

void run_tasks(void * /*user*/, int tasks, opsift_task *task, void *argument) {
    thread_local Team team;
    team.search_if_due();
    if (team.is_spinning()) {
        team.run(tasks, task, argument);
        return;
    }
    const Unbound unbound;
    const Clock::time_point start = Clock::now();
    opsift_run_in_pool(tasks, task, argument);
    team.add_time_in_pool(Clock::now() - start);
}

} // namespace

opsift_threads threads_for_call() {
    return {run_tasks, nullptr, at::in_parallel_region() ? 1 : at::get_num_threads()};
}

} // namespace opsift
