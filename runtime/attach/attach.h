/* The parts that attach to another library's interface for tools: Kokkos's, a JVM's and the like.
   Each is loaded only when its library shows itself, and exports this function. */
#pragma once

/* `variable` is the very text that was given to getenv, or NULL if a library's presence at the
   start is the cause. Returns what getenv should give, or NULL for the variable's true value. */
typedef const char *prof_attacher(const char *variable);
__attribute__((visibility("default"))) prof_attacher profrt_attach;
