/* Each makes the real call, for the routines of some shapes, records what it moved, and ends it. */
#pragma once

#include "runtime/mpi/part/requests.h"

void profrt_mpi_send(struct mpi_call *call);
void profrt_mpi_receive(struct mpi_call *call); /* and exchanges */
void profrt_mpi_match(struct mpi_call *call);
void profrt_mpi_start(struct mpi_call *call);
void profrt_mpi_drop(struct mpi_call *call); /* MPI_Cancel and MPI_Request_free */
void profrt_mpi_complete(struct mpi_call *call);
void profrt_mpi_one_sided(struct mpi_call *call);
void profrt_mpi_epoch(struct mpi_call *call);
void profrt_mpi_file(struct mpi_call *call);
void profrt_mpi_collective(struct mpi_call *call);

/* For when a request starts or completes. A receive is recorded after its call has ended; with no
   status, by the size of its buffer. */
void profrt_mpi_record_send(const struct mpi_call *call, const struct pending *send);
void profrt_mpi_record_receive(const struct mpi_call *call, const struct pending *receive,
                               const struct mpi_status *status);
/* These note a request's start, once its call has ended. */
void profrt_mpi_note_send(const struct mpi_call *call, const struct pending *send);
void profrt_mpi_note_post(const struct mpi_call *call, const struct pending *receive);
void profrt_mpi_note_arrival(const struct mpi_call *call, const struct pending *collective);
uint64_t profrt_mpi_record_file(const struct mpi_call *call, enum shape shape,
                                const struct mpi_status *status);
