/* Which routines of the system's libraries cost no more than an operator. Their bodies are not
   parsed, so this goes by name. */
#pragma once

#include "instrumentor/c/unit.h"

/* For a call whose callee is not known, as in a template. */
bool is_cheap_name(const char *name);

bool is_cheap_library_call(CXCursor call, CXCursor callee);

/* The same for a function of C's. */
bool is_cheap_c_name(const char *name);
