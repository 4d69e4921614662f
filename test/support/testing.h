/* What every test program shares. A program defines add_tests; each test then runs in a process of
   its own, in an empty directory, with the built commands first in PATH and no PROF_ variable set.
   CK_RUN_CASE=NAME runs one test, and KEEP=1 keeps its directory. */
#pragma once

#include <check.h>
#include <stdbool.h>
#include <stdint.h>

#include "config.h"
#include "test/support/shell.h"

void add_tests(void);

/* With a reason, the test is reported and counted as skipped. A loop test gets _i from 0 to count.
 */
void add_test(const TTest *test, int count, const char *skip_reason);

#define ADD_TEST(test) add_test(test, 1, NULL)
#define ADD_LOOP_TEST(test, count) add_test(test, (int)(count), NULL)
#define ADD_TEST_IF(condition, test, reason) add_test(test, 1, (condition) ? NULL : (reason))

/* Runs a command that must succeed, and returns its stdout. */
#define RUN(...) expect_success(shell(__VA_ARGS__), __FILE__, __LINE__)
char *expect_success(struct outcome outcome, const char *file, int line);

#define ASSERT_CONTAINS(text, part) assert_holds(text, part, true, __FILE__, __LINE__)
#define ASSERT_LACKS(text, part) assert_holds(text, part, false, __FILE__, __LINE__)
void assert_holds(const char *text, const char *part, bool wanted, const char *file, int line);

/* Within a fraction of the expected value. */
#define ASSERT_NEAR(value, expected, fraction) \
    ck_assert_double_eq_tol(value, expected, (expected) * (fraction))
