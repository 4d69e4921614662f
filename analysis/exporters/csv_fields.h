/* Fields of an RFC 4180 file. Each is followed by a comma. */
#pragma once

#include <stdio.h>

#include "analysis/model/run.h"

/* Text that a spreadsheet would take for a formula gets an apostrophe in front. */
void csv_text(FILE *out, const char *text);
void csv_whole(FILE *out, uint64_t number);

/* To nine decimal places, without trailing zeros: exact for nanoseconds and for counts. */
void csv_amount(FILE *out, double amount);

/* The columns rank, pid and thread. */
void csv_thread(FILE *out, const struct thread *thread);
