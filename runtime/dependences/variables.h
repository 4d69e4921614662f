/* The variables of one entry of a loop: which one an address is in, what the trips have done with
   each, and what that means for running them in parallel. */
#pragma once

#include "runtime/dependences/records.h"

/* Two accesses to one location, in different trips. */
struct conflict {
    uint32_t distance, farthest; /* 0 if there has been none */
    const struct hook *from, *to;
};

enum conflict_kind {
    CONFLICT_FLOW,
    CONFLICT_ANTI,
    CONFLICT_OUTPUT, /* which no private copy would resolve */
    CONFLICT_REUSE,  /* a trip starts afresh where another has written */
    CONFLICT_UPDATE,
    CONFLICT_KINDS
};

struct variable {
    uintptr_t start, size;
    unsigned flags; /* enum naming */
    bool is_guess;
    bool is_used_plainly; /* other than by updates */
    bool is_read_first, is_read_back;
    bool is_used_outside; /* the lines of the loop */
    bool is_irregular;    /* its trips write different parts */
    uint16_t operations;  /* a bit for each that has been shared among trips */
    uint32_t last_trip, trips_written;
    uint64_t written, written_before; /* sums over the addresses, for a trip and the one before */
    const char *name;
    const struct hook *first_use; /* of a block that has no name */
    uint64_t bytes_used, bytes_touched;
    struct conflict conflicts[CONFLICT_KINDS];
};

/* An owner is a position among the variables. */
enum {
    OWNER_OTHER, /* memory with no name */
    OWNER_FRAME, /* the rest of the routine's frame: temporaries, and what the body declares */
    FIRST_NAMED_OWNER,
    MOST_VARIABLES = 250,
    OWNER_VARIES = 255 /* of a cache line that has several */
};

/* Of the loop's routine: from its stack pointer to its frame pointer. */
struct frame {
    uintptr_t start, end;
};

struct variables {
    struct frame frame;
    unsigned count;
    bool has_lost_name;
    struct variable items[MOST_VARIABLES];
};

void profrt_variables_open(struct variables *variables, struct frame frame);

/* `text` is as runtime/probe/watch.h describes it. */
void profrt_variables_add(struct variables *variables, uintptr_t start, size_t size,
                          const char *text, unsigned more_flags);

/* Once all the names are there. */
void profrt_variables_complete(struct variables *variables);

unsigned profrt_owner_of(struct variables *variables, uintptr_t address);
unsigned profrt_owner_of_line(struct variables *variables, uintptr_t address);

/* Does the conflict already rule out parallel trips? */
bool profrt_is_decisive(const struct variables *variables, const struct variable *variable,
                        enum conflict_kind kind);

static inline void variable_starts_trip(struct variable *variable, uint32_t trip)
{
    variable->is_irregular |=
        variable->trips_written > 1 && variable->written != variable->written_before;
    variable->written_before = variable->written;
    variable->written = 0;
    variable->last_trip = trip;
}

/* Adds their uses to the record. With no whole trips, only what is certain. */
void profrt_judge_variables(struct variables *variables, struct loop_record *record,
                            uint32_t whole_trips);
