/* The GPU's figures as JSON; doc/gpu.md describes them. */
#pragma once

#include "analysis/gpu/gpu.h"
#include "analysis/json/document.h"

/* With at most `most` rows in a list. */
void put_gpu_use(struct json_document *to, const struct run *run, const struct gpu_use *use,
                 size_t most);
