/* What a --prof-dependences build makes of a call, by the name of the routine. */
#pragma once

#include <stdbool.h>

#include "runtime/format/hooks.h"

struct callee {
    enum {
        CALLEE_OTHER,    /* its hook depends on `kind` */
        CALLEE_HARMLESS, /* it changes nothing that the program can read */
        CALLEE_DROPPED,
        CALLEE_RENAMED,
        CALLEE_ACCESS, /* called only while a loop is watched, and with a hook as an argument */
        CALLEE_MARK,   /* always called, with a hook as an argument */
    } treatment;
    enum hook_kind kind;
    unsigned size;
    const char *target;        /* what is called in its place; or NULL */
    const char *hook_register; /* that takes the argument */
    const char *arguments;     /* for HOOK_KNOWN */
};

/* False for one of the sanitizer's that the runtime has no stand-in for. */
bool classify_callee(const char *name, struct callee *callee);
