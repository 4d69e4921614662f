/* What `prof run` tells the processes that it starts. */
#pragma once

#include "runtime/format/settings_table.h"

/* The last part of each word of the command, with a slash on both sides: /mpiexec/-n/4/app/ */
#define LAUNCHED_WORDS_VARIABLE INTERNAL_SETTING_PREFIX "LAUNCHED"

/* Set to measure shells and launchers too. */
#define ALL_PROCESSES_VARIABLE INTERNAL_SETTING_PREFIX "ALL_PROCESSES"

/* The run of a command's second MPI job and of those after it, from the first run and the number.
 */
#define LATER_JOB_RUN "%s+%04u"

/* In a run, while the command lasts: says which job has taken it. */
#define JOB_CLAIM_FILE ".job"
