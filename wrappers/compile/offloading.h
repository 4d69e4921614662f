/* With -fopenmp-targets, clang compiles a file once for the host and once for each device. Only the
   host may have probes, and each device must preprocess the original for itself. */
#pragma once

#include "wrappers/compile/copies.h"

/* The flag, or NULL. */
const struct argument *offloading_flag(const struct command *command);

/* Can the host's compile be given a copy of its own? */
bool can_part_host_from_devices(const struct command *command);

/* Makes a preprocessor's command one for the host alone. */
void preprocess_for_host(word_list *words);

/* Returns a source that is the original to a device, and the preprocessed `copy` to the host; or
   NULL if the two would not agree on the kernels' names. */
const char *part_host_from_devices(const struct command *command, const struct argument *source,
                                   const char *copy, struct copies *copies);
