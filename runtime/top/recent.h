/* A thread's samples of the last few seconds, for a record of a process that has not finished. */
#pragma once

#include "runtime/output/encode.h"
#include "runtime/record/history.h"

void profrt_encode_recent(const struct prof_encoding *encoding, uint32_t thread,
                          const struct prof_history *history);
