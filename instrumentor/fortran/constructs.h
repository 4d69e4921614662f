/* How executable statements nest: DO, IF, SELECT and the other constructs. */
#pragma once

#include "instrumentor/fortran/scopes.h"

/* If the statement starts with NAME:, marks it as executable, with its body after that. */
bool read_construct_name(struct statement *statement);

/* Sets the statement's kind and action, and opens or closes a construct. Adds the implied END DO
   statements that follow it. False if it closes a construct and none is open. */
bool read_executable(struct scope *scope, struct statement *statement);

/* Of a DO statement: what follows the keyword, the label and the comma. */
const char *loop_control(const struct statement *loop);
