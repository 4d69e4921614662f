/* Takes apart the names of C++ routines, as probes and demanglers spell them. */
#pragma once

#include <stdbool.h>

/* A lambda is SCOPE::lambda@LINE, or where no line is known SCOPE::lambda#NUMBER. */
#define LAMBDA_STEM "lambda"

/* Where LAMBDA_STEM begins; NULL if it is no lambda's name. */
const char *lambda_part(const char *name);

/* Of a lambda, or of any other function object. */
bool is_call_operator(const char *name);

/* The caller frees each of these. */

/* `Solver<2>::step(std::vector<int>)` gives `Solver::step(std::vector<int>)`. */
char *without_template_arguments(const char *name);

/* From a demangled `f<int>(int)::{lambda(int)#2}::operator()(int) const`, `f::lambda#2`. NULL for
   any other name. */
char *short_lambda_name(const char *name);
