/* What a --prof-loops build knows of each loop. It is stored in the binary as lines of fields
   parted by tabs; doc/format/loops.md describes them. */
#pragma once

/* A command that compiles and links adds the second, since its objects may have the first. */
#define LOOP_NOTES_SECTION ".prof_loops"
#define LOOP_NOTES_LINKED_SECTION ".prof_loops_linked"

#define NOTE_OF_LOOP 'L'
#define NOTE_OF_ACCESS 'A'
#define NOTE_OF_BRANCH 'B'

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
