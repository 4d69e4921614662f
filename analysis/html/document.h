#pragma once

#include "analysis/json/values.h"

/* Writes the whole page. The data is left to the exit, since freeing its many values is slow. */
void write_document(FILE *out, json_t *data);
