/* Reaches a function without changing its code: other libraries, and dlsym, are given another
   address for it. interpose/rebind.c explains how. */
#pragma once

#include "runtime/calls/library.h"

/* From now on, references to the symbol are bound to `entry`. `body` is what they got before. */
void redirect_export(const struct dl_phdr_info *holder, const struct symbol *symbol, uintptr_t body,
                     void *entry);

/* Changes the references that are bound already. Prof's own keep the function itself. */
void redirect_references(void);
