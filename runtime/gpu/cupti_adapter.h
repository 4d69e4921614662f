/* What the files that speak to CUPTI share. */
#pragma once

#include "runtime/gpu/cupti_library.h"
#include "runtime/gpu/records.h"

typedef void failure_note(const char *cause);

/* False, after passing the cause to `note`, if the call failed. */
#define SUCCEEDS(note, function, ...) cupti_succeeded(note, #function, CUPTI(function)(__VA_ARGS__))
bool cupti_succeeded(failure_note *note, const char *function, CUptiResult result);

/* Turns on the records of kernels, copies, memsets, memory and devices. */
void cupti_activity_start(void);
void cupti_activity_stop(void);

/* Takes the records that are complete, or at the end all that there are. */
void cupti_activity_flush(bool is_final);

/* Has the program begun to use CUPTI itself? If it does later, cupti_stop is called first. */
bool cupti_is_taken(void);
void cupti_yield_when_asked(void);
void cupti_stop(void);

/* Bracket a kernel's launch in the driver. The first says whether it is being measured, and so
   replayed; only then is the second called, which says whether a kernel ran. */
bool cupti_metrics_begin(CUcontext context, const char *kernel);
bool cupti_metrics_end(const char *kernel);
