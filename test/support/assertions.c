#include <string.h>

#include "test/support/testing.h"

char *expect_success(struct outcome outcome, const char *file, int line)
{
    ck_assert_msg(outcome.status == 0, "%s:%d: status %d from: %.400s\n%.1500s%.500s", file, line,
                  outcome.status, outcome.command, outcome.errors, outcome.output);
    return outcome.output;
}

void assert_holds(const char *text, const char *part, bool wanted, const char *file, int line)
{
    ck_assert_msg(!!strstr(text, part) == wanted, "%s:%d: \"%.300s\" is %s:\n%.3000s", file, line,
                  part, wanted ? "not in" : "in", text);
}
