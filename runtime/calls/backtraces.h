/* Keeps the detours out of what libgcc's unwinder shows, and so out of backtrace(). */
#pragma once

#include "runtime/calls/library.h"

/* For libgcc_s. */
void hide_detours_from(const struct library *library);
