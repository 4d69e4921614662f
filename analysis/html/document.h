#pragma once

#include "analysis/json/values.h"

/* Writes the whole page, and releases the data. */
void write_document(FILE *out, json_t *data);
