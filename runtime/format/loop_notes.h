/* What a --prof-loops build knows of each loop. It is stored in the binary as lines of fields
   parted by tabs; doc/format/loops.md describes them. */
#pragma once

/* A command that compiles and links adds the second, since its objects may have the first. */
#define LOOP_NOTES_SECTION ".prof_loops"
#define LOOP_NOTES_LINKED_SECTION ".prof_loops_linked"

/* In an object for link-time optimisation, whose loops are vectorised by the link. The link finds
   it by its first line, also in an archive. */
#define LOOP_NOTES_PENDING_SECTION ".prof_loops_pending"
#define LOOP_NOTES_PENDING_MARK "These loops await link-time optimisation by prof.\n"

/* Names the file that the instrumentors append their notes to. */
#define LOOP_NOTES_VARIABLE "PROF_INTERNAL_LOOP_NOTES"

#define NOTE_OF_LOOP 'L'
#define NOTE_OF_ACCESS 'A'

enum compiler_verdict {
    VERDICT_NONE = '?',
    VERDICT_SCALAR = 's',
    VERDICT_VECTORISED = 'v'
};

/* From the best to the worst. */
enum access_pattern {
    ACCESS_INVARIANT,
    ACCESS_UNIT,
    ACCESS_CONSTANT,
    ACCESS_UNKNOWN,
    ACCESS_INDIRECT,
    ACCESS_PATTERNS
};
