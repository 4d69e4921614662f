/* Recognises the statements of which reductions are made. The texts have no blanks, and are in C,
   C++ or lower-case Fortran. */
#pragma once

#include <stdbool.h>

#include "runtime/probe/watch.h"

/* Of target = value, as in s = s + a[i] or m = max(m, a(i)). */
enum operation update_by_assignment(const char *target, const char *value);

/* Of if (condition) target = value, as in if (a[i] > m) m = a[i]. */
enum operation update_by_choice(const char *condition, const char *target, const char *value);

/* Might the text read what the target is part of? */
bool mentions_target(const char *text, const char *target);
