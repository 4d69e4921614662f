/* Named facts about the run. */
#pragma once

#include "runtime/format/writer.h"

enum metadata_scope {
    METADATA_OF_JOB = 1, /* usually the same on every rank, so a job's file may store it once */
    METADATA_OF_PROCESS = 2,
};

/* Copies both strings, and replaces an earlier value. */
void profrt_metadata_set(const char *name, const char *value, enum metadata_scope scope);

/* Keeps the first few warnings. */
void profrt_metadata_add_warning(const char *message);

/* Writes a section with the facts whose scope is among `scopes`. */
void profrt_metadata_encode(struct writer *out, unsigned scopes);

/* Records the command, the host and the like. */
void profrt_describe_process(void);
