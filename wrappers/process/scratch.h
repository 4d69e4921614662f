/* Temporary files, in a private directory that goes when the driver exits. */
#pragma once

#include <stdbool.h>

/* A path with this name, in a new subdirectory, so that two sources may share a name. */
const char *scratch_path(const char *name);

/* Opens a file for writing, or exits. */
int scratch_create(const char *path);

/* A file elsewhere that is to go too, if it is still there. */
void scratch_adopt(const char *path);

bool scratch_is_used(void);

/* Done at exit without being asked. */
void scratch_remove(void);
