/* What prof top and a running job tell each other; see doc/format/top.md. */
#pragma once

/* In a run, or beside the runs. It holds a number that grows from request to request. */
#define TOP_REQUEST ".top"

#define SECTION_NOW "now"
#define SECTION_RECENT "recent"
#define SECTION_AWAITED "mpi-awaited"

#define RECENT_SECONDS 3
#define MILLISECONDS_BETWEEN_LOOKS 500 /* for a request; more in a large job */

enum awaited_flag {
    AWAITED_IS_SENT = 1,
    AWAITED_IS_UNTRANSLATED =
        2, /* the peer is a rank of the call's communicator, not of the world */
};
