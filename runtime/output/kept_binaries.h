/* Readers name a run's samples from its binaries, and the user may rebuild them first. So the run
   keeps those that its estimates depend on, until a reader has saved the names. */
#pragma once

/* Call after saving a record. Async-signal-safe. */
void profrt_keep_binaries(void);
