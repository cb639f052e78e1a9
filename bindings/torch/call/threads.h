// Which threads run the tasks of a call: PyTorch's, or those of opsift's pool.
#pragma once

#include <opsift.h>

namespace opsift {

// As many tasks as torch.set_num_threads() allows, on whichever threads are safe at the moment.
opsift_threads threads_for_call();

} // namespace opsift
