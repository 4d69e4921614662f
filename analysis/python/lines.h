/* Memory and I/O by the line of Python that caused them: the last of the user's on the stack, or
   else the last of a package's. These add nothing if the run has no Python. */
#pragma once

#include "analysis/analyses/survey.h"
#include "analysis/tables/table.h"

void add_python_memory_lines(const struct survey *survey, struct result *result);
void add_python_io_lines(const struct survey *survey, struct result *result);
