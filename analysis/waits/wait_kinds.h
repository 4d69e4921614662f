/* What a thread can wait for. */
#pragma once

/* X(constant, words in reports) */
#define WAIT_KINDS(X)                 \
    X(LATE_SENDER, "late sender")     \
    X(LATE_RECEIVER, "late receiver") \
    X(LATE_MEMBER, "collective")      \
    X(LATE_EPOCH, "one-sided")        \
    X(LATE_THREAD, "barrier")         \
    X(LATE_RELEASE, "lock")           \
    X(LATE_FORK, "idle")

enum wait_kind {
#define X(constant, words) constant,
    WAIT_KINDS(X)
#undef X
};

static inline const char *wait_kind_name(enum wait_kind kind)
{
#define X(constant, words) words,
    return (const char *[]){WAIT_KINDS(X)}[kind];
#undef X
}
