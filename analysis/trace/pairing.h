/* Pairs each receive with its send, and keeps the result for the streams' readers. */
#pragma once

#include "analysis/trace/trace.h"

void trace_pair_messages(struct trace *trace);
