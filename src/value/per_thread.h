// value/per_thread.h: thread-locals that are as quick to reach in a shared library as in a program.
#pragma once

// The loader has little such storage for a library that is loaded late, so each must stay small. No compiler
// flag sets the model, since that would also claim it for libstdc++'s own, and fail once Python had used
// those.
#define PQFLOW_THREAD_LOCAL thread_local __attribute__((tls_model("initial-exec")))
