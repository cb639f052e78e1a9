#ifndef OPSIFT_CORE_THREAD_H
#define OPSIFT_CORE_THREAD_H

#include "core/base.h"

/* Starts a detached thread. It blocks all signals, which are the program's to handle. */
bool start_thread(void *(*run)(void *unused)) PRIVATE(start_thread);

#endif
