/* A call path as users read it. */
#pragma once

#include "analysis/model/profile.h"

/* "main => solve => kernel", without the root. The caller frees it. */
char *path_text(const struct run *run, const struct profile *profile, uint32_t node);

/* The same from names, given innermost first. */
char *joined_path(const char *const *names, size_t count);

/* With every step still there, but the callers without their parameters, and a calling loop as
   "line 12". The caller frees it. */
char *brief_path(const char *path);
