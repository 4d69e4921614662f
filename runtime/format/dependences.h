/* What a --prof-dependences run records; doc/format/loops.md describes it. */
#pragma once

#define SECTION_DEPENDENCES "dependences"
#define SECTION_FALSE_SHARING "false-sharing"

/* What the source shows of a loop's control. */
enum loop_shape {
    SHAPE_COUNTED = 'c',
    SHAPE_UNUSUAL = 'n',    /* counted, but not in the form that OpenMP takes */
    SHAPE_LABELLED = 'l',   /* counted, but a GO TO leads to its DO statement */
    SHAPE_CONCURRENT = 'o', /* DO CONCURRENT */
    SHAPE_OPEN_ENDED = 'w', /* its trips are not known when it starts */
    SHAPE_EXITS = 'x',      /* a jump leaves it */
    SHAPE_ARRAY = 'a',      /* an array statement whose elements are independent */
    SHAPE_ARRAY_REDUCTION = 'r',
    SHAPE_ASSEMBLY = 's',   /* it holds inline assembly */
    SHAPE_UNREADABLE = 'u', /* the instrumentor cannot follow it */
};

/* What a loop's trips do with one variable, or with one routine. */
enum use_kind {
    USE_FLOW = 'f',   /* a trip reads what an earlier one wrote */
    USE_ANTI = 'a',   /* it overwrites what an earlier one read */
    USE_OUTPUT = 'o', /* it overwrites what an earlier one wrote */
    USE_SCRATCH =
        's', /* each trip writes it and then reads it, but no clause can make it private */
    USE_PRIVATE = 'p',
    USE_FIRSTPRIVATE = 'i',
    USE_LASTPRIVATE = 'l',
    USE_REDUCTION = 'r',
    USE_SHARED_REDUCTION = 'u', /* no clause can name it */
    USE_IO = 'w',
    USE_STATE = 'h', /* a routine with a hidden state, such as rand */
    USE_UNSEEN = 'n',
    USE_DOUBTFUL = 'q', /* the source changes this scalar, and leaves it to the run to show how */
};

/* The operations of reductions. */
enum operation {
    OPERATION_NONE,
    OPERATION_SUM,
    OPERATION_PRODUCT,
    OPERATION_MAX,
    OPERATION_MIN,
    OPERATION_BIT_AND,
    OPERATION_BIT_OR,
    OPERATION_BIT_XOR,
    OPERATION_AND,
    OPERATION_OR,
    OPERATIONS
};
