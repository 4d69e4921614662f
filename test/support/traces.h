/* Builds the programs in test/programs/trace, as ./app. */
#pragma once

#define TRACE_PROGRAMS SOURCE_DIR "/test/programs/trace/"

/* With a probe in every routine. */
#define BUILD_PROBED(name) "prof_cc.sh --prof-all -O2 -o app " TRACE_PROGRAMS name ".c"

#define BUILD_HOOKS                                                                               \
    CONFIGURED_CC " -D_GNU_SOURCE -I" SOURCE_DIR " -o app " TRACE_PROGRAMS "hooks.c -L" BUILD_DIR \
                  "/lib -lprof -Wl,-rpath," BUILD_DIR "/lib"

#define CAN_TRACE (HAVE_ZSTD && HAVE_CLANG)
#define WHY_NO_TRACE "needs zstd and libclang"
