/* NAME_test [RESULT-FILE]: runs the tests, and writes "passed failed skipped" to the file. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "test/support/testing.h"

enum {
    SECONDS_FOR_A_TEST = 300
};

static Suite *suite;
static int skipped;

void add_test(const TTest *test, int count, const char *skip_reason)
{
    if (skip_reason) {
        printf("skipped %s: %s\n", test->name, skip_reason);
        skipped += count;
        return;
    }
    TCase *group = tcase_create(test->name);
    tcase_set_timeout(group, SECONDS_FOR_A_TEST);
    tcase_add_checked_fixture(group, enter_new_directory, NULL);
    tcase_add_loop_test(group, test, 0, count);
    suite_add_tcase(suite, group);
}

int main(int argc, char **argv)
{
    FILE *result = argc > 1 ? fopen(argv[1], "we") : NULL;
    prepare_sandbox();
    suite = suite_create(basename(argv[0]));
    add_tests();
    fflush(stdout);
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_NORMAL);
    int failed = srunner_ntests_failed(runner);
    if (result) {
        fprintf(result, "%d %d %d\n", srunner_ntests_run(runner) - failed, failed, skipped);
        fclose(result);
    }
    srunner_free(runner);
    remove_sandbox();
    return failed != 0;
}
