#include "analysis/doctor/checkup.h"

#include <string.h>

#include "analysis/commands/command.h"
#include "analysis/support/text.h"
#include "config.h"
#include "runtime/format/settings_table.h"

static void print_setting(const char *name, const char *fallback, const char *meaning)
{
    const char *value = getenv(name);
    int width = printf("  %s", name);
    if (value || *fallback) {
        putchar('=');
        print_name(stdout, value ? value : fallback);
        width += 1 + (int)strlen(value ? value : fallback);
    }
    printf("%*s%s%s\n", width < 28 ? 28 - width : 2, "", meaning, value ? " (set)" : "");
}

static void print_settings(void)
{
    puts("\nSettings:");
#define X(variable, field, type, fallback, meaning) \
    print_setting("PROF_" #variable, fallback, meaning);
    RUN_SETTINGS(X)
#undef X
#define X(variable, meaning) print_setting("PROF_" #variable, "", meaning);
    OTHER_SETTINGS(X)
#undef X
}

static void examine(const struct checkup *checkup)
{
    struct diagnosis diagnosis = checkup->examine();
    printf("  %-4s %-18s ", diagnosis.works ? "yes" : "no", checkup->subject);
    print_name(stdout, diagnosis.detail);
    putchar('\n');
    fflush(stdout);
    free(diagnosis.detail);
}

static int doctor_main(const struct command *command, int argc, char **argv)
{
    operand_list operands = parse_options(command, argc, argv, NULL, 0);
    if (operands.count)
        fail_usage("prof doctor takes no argument, but was given %s", operands.items[0]);
    puts("What prof " PROF_VERSION " can do on this machine:");
    FOR_EACH_REGISTERED (checkup, checkup)
        examine(checkup);
    print_settings();
    return 0;
}

static const struct command doctor_command = {
    "doctor", "", "Say what works on this machine, and why not", .main = doctor_main};
REGISTER(command, doctor_command);
