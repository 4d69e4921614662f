/* When one rank dies, the launcher kills the others, often with no signal that they could catch. So
   a dying rank first asks those on its node for a snapshot, through shared memory. */
#pragma once

#include <stdbool.h>

/* Starts a thread that sleeps until there is an alarm. */
void profrt_mpi_listen_for_alarm(void);
void profrt_mpi_stop_listening(void);

/* The rest is async-signal-safe. */

/* Removes the shared memory's name, once all ranks listen. Stopping and sounding do so too. */
void profrt_mpi_hide_alarm(void);

/* Sounding returns what to await, which is 0 if nobody listens. */
unsigned profrt_mpi_sound_alarm(void);

/* For at most two seconds. */
void profrt_mpi_await_answers(unsigned alarm);

/* Is this the listener, in a rank that has sounded the alarm itself? Its snapshot would hide how
   the rank ended. */
bool profrt_mpi_alarm_is_own(void);
