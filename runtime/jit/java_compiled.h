/* The code that a JVM generates, as JVMTI announces it. */
#pragma once

#include "runtime/jit/jvmti.h"
#include "runtime/jit/places.h"

/* True while the JVM has stopped the program for its collector. */
extern atomic_bool java_is_collecting;

/* Starts listening to a JVM that has just been made. */
void java_listen(jvm_interface vm);

/* These are async-signal-safe. The first two give NULL for any other code. */
struct place *java_compiled_at(uintptr_t address);
struct place *java_stub_at(uintptr_t address);
bool java_is_interpreter(uintptr_t address);
