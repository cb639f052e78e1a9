// Puts our kernels in place of stock's, and takes them out again.
#include "plugin.h"

#include "kernel.h"

#include <iomanip>
#include <pthread.h>
#include <set>
#include <sstream>

namespace opsift {
namespace {

using c10::DispatchKey;

// Whoever switches kernels holds it. The first use also lists the overloads.
std::mutex &switch_mutex() {
    static std::mutex *const instance = [] {
        offer_layout_operators();
        offer_mask_operators();
        offer_indexing_operators();
        offer_ordering_operators();
        // A child must not inherit the lock from a thread that it does not have.
        const auto unlock = [] { plugin().mutex.unlock(); };
        pthread_atfork([] { plugin().mutex.lock(); }, unlock, unlock);
        return new std::mutex;
    }();
    return *instance;
}

bool is_listed(std::string_view name, const char *list) {
    return (',' + std::string(list) + ',').find(',' + std::string(name) + ',') != std::string::npos;
}

// Another thread may be reading the operator's entry in the dispatch table, which is not atomic. It
// then runs either kernel: both are plain functions with no state, and neither is freed.
void register_kernel(Overload &overload, const Backend &backend) {
    std::unique_ptr<torch::Library> &library = overload.registration[backend.number];
    if (library)
        return;
    const auto handle =
        c10::Dispatcher::singleton().findSchema(torch::jit::parseName(overload.name));
    // A composite operator stays one. Given a kernel for a device, it would lose its derivative,
    // and torch.export and torch.compile would stop taking it apart.
    const bool is_composite = overload.traits & COMPOSITE;
    const DispatchKey key = is_composite ? DispatchKey::CompositeImplicitAutograd : backend.kernel;
    if (!handle || (is_composite && !handle->hasKernelForDispatchKey(key)))
        return;
    auto stock = std::make_shared<const Stock>(
        Stock{*handle, handle->getComputedKernelForDispatchKey(backend.kernel)});
    {
        const std::lock_guard lock(plugin().mutex);
        overload.stock[backend.number] = std::move(stock);
    }
    library = std::make_unique<torch::Library>(torch::Library::IMPL, "aten", std::nullopt, __FILE__,
                                               __LINE__);
    try {
        library->impl(overload.name.c_str(), torch::dispatch(key, overload.make_kernel()));
        if (overload.make_shortcut && &backend == &CPU)
            library->impl(overload.name.c_str(),
                          torch::dispatch(DispatchKey::AutogradCPU, overload.make_shortcut()));
    } catch (const c10::Error &) {
        const std::lock_guard lock(plugin().mutex);
        overload.counts.fallbacks[c10::str(overload.name, " has another signature")] = 0;
    }
}

bool is_chosen(const Overload &overload, const Backend &backend, const char *operators,
               const char *devices) {
    return is_listed(overload.family, operators) && is_listed(backend.name, devices) &&
           (&backend == &CPU || runs_on_cuda(overload.family));
}

const char *keep(std::string text) {
    thread_local std::string kept;
    kept = std::move(text);
    return kept.c_str(); // NOLINT(clang-analyzer-cplusplus.InnerPointer): it outlives the call
}

std::string json_string(std::string text) {
    std::replace_if(
        text.begin(), text.end(), [](char c) { return c < ' '; }, ' ');
    return c10::str(std::quoted(text));
}

void add_counts(Counts &sum, const Counts &counts) {
    for (const auto &[reason, count] : counts.fallbacks)
        sum.fallbacks[reason] += count;
    sum.compared += counts.compared;
    sum.mismatches += counts.mismatches;
    sum.opsift_seconds += counts.opsift_seconds;
    sum.stock_seconds += counts.stock_seconds;
    if (sum.first_mismatch.empty())
        sum.first_mismatch = counts.first_mismatch;
}

void write_counts(std::ostream &json, int64_t served, const Counts &counts) {
    json << R"({"served": )" << served << R"(, "fallbacks": {)";
    const char *separator = "";
    for (const auto &[reason, count] : counts.fallbacks)
        json << std::exchange(separator, ", ") << json_string(reason) << ": " << count;
    json << R"(}, "compared": )" << counts.compared << R"(, "mismatches": )" << counts.mismatches
         << R"(, "first_mismatch": )" << json_string(counts.first_mismatch)
         << R"(, "opsift_seconds": )" << counts.opsift_seconds << R"(, "stock_seconds": )"
         << counts.stock_seconds << "}";
}

} // namespace

Overload *add_overload(const char *family, std::string name, unsigned traits,
                       torch::CppFunction (*make_kernel)()) {
    auto *const overload = plugin().overloads.emplace_back(new Overload);
    overload->family = family;
    overload->name = std::move(name);
    overload->traits = traits;
    overload->make_kernel = make_kernel;
    return overload;
}

const char *opsift_torch_operators() {
    switch_mutex();
    std::set<std::string> families;
    for (const Overload *overload : plugin().overloads)
        families.insert(json_string(overload->family));
    return keep('[' + c10::Join(", ", families) + ']');
}

const char *opsift_torch_enable(const char *operators, const char *devices, bool strict,
                                bool compare) {
    const std::lock_guard lock(switch_mutex());
    try {
        const Bypass silence; // PyTorch warns of every override
        if (is_listed(CUDA.name, devices))
            require_cuda();
        for (Overload *overload : plugin().overloads)
            for (const Backend *backend : {&CPU, &CUDA})
                if (is_chosen(*overload, *backend, operators, devices))
                    register_kernel(*overload, overload->kernel_backend(*backend));
    } catch (const std::exception &error) {
        return keep(error.what());
    }
    plugin().strict = strict;
    plugin().compare = compare;
    for (Overload *overload : plugin().overloads)
        for (const Backend *backend : {&CPU, &CUDA})
            overload->is_enabled[backend->number] =
                is_chosen(*overload, *backend, operators, devices);
    return nullptr;
}

void opsift_torch_unregister_idle() {
    const std::lock_guard lock(switch_mutex());
    for (Overload *overload : plugin().overloads) {
        bool is_needed[2]{};
        for (const Backend *backend : {&CPU, &CUDA})
            is_needed[overload->kernel_backend(*backend).number] |=
                overload->is_enabled[backend->number];
        for (const Backend *backend : {&CPU, &CUDA})
            if (!is_needed[backend->number])
                overload->registration[backend->number].reset();
    }
}

const char *opsift_torch_stats() {
    switch_mutex();
    std::map<std::string, std::pair<int64_t, Counts>> families;
    for (const Overload *overload : plugin().overloads) {
        const std::lock_guard lock(plugin().mutex);
        families[overload->family].first += overload->served;
        add_counts(families[overload->family].second, overload->counts);
    }
    std::ostringstream json;
    json.imbue(std::locale::classic());
    json << '{';
    const char *separator = "";
    for (const auto &[family, totals] : families) {
        if (totals.first == 0 && totals.second.fallbacks.empty())
            continue;
        json << std::exchange(separator, ", ") << json_string(family) << ": ";
        write_counts(json, totals.first, totals.second);
    }
    return keep(json.str() + '}');
}

} // namespace opsift
