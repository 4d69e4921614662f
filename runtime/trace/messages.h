/* The hooks of struct prof_tracer for MPI, and for what threads wait for. */
#pragma once

#include "runtime/record/tracer.h"

void messages_sent(struct prof_thread *thread, const struct prof_message *message);
void messages_received(struct prof_thread *thread, const struct prof_message *message);
void messages_collective(struct prof_thread *thread, const struct prof_collective *collective);
void messages_synced(struct prof_thread *thread, const struct sync *sync);
void messages_communicator(uint64_t identity, const int *world_ranks, int size);
void messages_clock_aligned(int64_t ticks, int64_t first_rank_nanoseconds);
