/* Names the method of an interpreted frame. JVMTI cannot be asked in a signal handler, so this
   reads HotSpot's own structures, by the table of their offsets that it exports for debuggers. */
#pragma once

#include "runtime/jit/places.h"

/* Takes a handle of libjvm. */
void java_read_layout(void *library);

/* NULL if the frame is still being built, or the layout is unknown. Async-signal-safe. */
struct place *java_interpreted_at(struct memory *memory, uintptr_t frame_pointer);
