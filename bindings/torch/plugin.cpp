// Puts our kernels in place of stock's, and takes them out again.
#include "plugin.h"

#include "compare/unserved.h"
#include "operators/offer.h"

#include <mutex>
#include <set>

namespace opsift {
namespace {

using c10::DispatchKey;

// Whoever switches kernels holds it. Never destroyed, as the plug-in is not.
std::mutex &switch_mutex() {
    static std::mutex *const instance = new std::mutex;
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
    const DispatchKey backend_key =
        overload.traits & SPARSE ? DispatchKey::SparseCPU : backend.kernel;
    const DispatchKey key = is_composite ? DispatchKey::CompositeImplicitAutograd : backend_key;
    if (!handle || (is_composite && !handle->hasKernelForDispatchKey(key)))
        return;
    // Only a program that has registered a kernel of its own meanwhile leaves the old Stock behind.
    const c10::KernelFunction kernel = internals::current_kernel(*handle, backend_key);
    std::atomic<const Stock *> &stock = overload.stock[backend.number];
    if (!stock || !internals::is_same_kernel(stock.load()->kernel, kernel))
        stock = new Stock{*handle, kernel};
    library = std::make_unique<torch::Library>(torch::Library::IMPL, "aten", std::nullopt, __FILE__,
                                               __LINE__);
    try {
        library->impl(overload.name.c_str(), torch::dispatch(key, overload.make_kernel()));
    } catch (const c10::Error &) {
        Counter("unregistered", overload.family, overload.name + " has another signature").add(1);
    }
}

bool is_chosen(const Overload &overload, const Backend &backend, const char *operators,
               const char *devices) {
    return is_listed(overload.family, operators) && is_listed(backend.name, devices) &&
           (&backend == &CPU || (overload.traits & ON_CUDA));
}

const char *keep(std::string text) {
    thread_local std::string kept;
    kept = std::move(text);
    return kept.c_str(); // NOLINT(clang-analyzer-cplusplus.InnerPointer): it outlives the call
}

} // namespace

void opsift_torch_start(int shared_ledger, FindPythonThread *find_python_thread,
                        DescribeCaller *describe_caller, double setup_seconds) {
    if (shared_ledger >= 0 && share_ledger(shared_ledger)) {
        Counter("loads").add(1);
        Counter("overhead")
            .add_time(std::chrono::duration_cast<Clock::duration>(
                std::chrono::duration<double>(setup_seconds)));
        reset_own_ledger(); // whose time starts only now
    }
    plugin().find_python_thread = find_python_thread;
    plugin().describe_caller = describe_caller;
    offer_copy_operators();
    offer_layout_operators();
    offer_mask_operators();
    offer_index_operators();
    offer_order_operators();
    offer_extreme_operators();
    offer_count_operators();
    offer_search_operators();
    offer_sum_and_repeat_operators();
    offer_accumulate_operators();
    offer_sparse_operators();
}

const char *opsift_torch_operators() {
    std::set<std::string> families;
    for (const Overload *overload : plugin().overloads)
        families.insert(overload->family);
    return keep(c10::Join(",", families));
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
    time_unserved_operators(compare);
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

const void *opsift_torch_ledger() {
    return &own_ledger();
}

void opsift_torch_reset_ledger() {
    reset_own_ledger();
}

} // namespace opsift
