/* Uneven work, which also explains some of the time that MPI's finder sees. */
#pragma once

#include "analysis/summary/summary.h"

#define IMBALANCE_KIND "load-imbalance"
#define IMBALANCE_TITLE "Load imbalance"
#define SERIAL_KIND "serial-section"
#define SERIAL_TITLE "Serial section"
#define LEAST_IMBALANCE 0.05
#define LEAST_SERIAL 0.1

/* POP's factors; NAN where they are not known. The last two are those of communication. */
struct efficiency {
    double load_balance, communication, serialisation, transfer;
};

/* `in_transfers` is what an ideal network would save, or NAN. The survey must have a peer. */
struct efficiency efficiency_of(const struct survey *survey, double in_transfers);

/* Among ranks, or among threads outside OpenMP. Returns the saving from an imbalance, or 0. */
double find_imbalance(const struct survey *survey, finding_list *findings);
