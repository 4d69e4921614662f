#include "analysis/runs/launch.h"

#include <errno.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "instrumentor/support/errors.h"
#include "instrumentor/support/files.h"
#include "instrumentor/support/memory.h"
#include "runtime/format/hash.h"
#include "runtime/format/launch.h"
#include "runtime/format/run_name.h"

enum {
    MOST_WORDS = 64,
    LONGEST_WORD = 255
};

static LIST_OF(const char *) words;

static void name_new_run(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    char name[RUN_NAME_SIZE], host[256] = "";
    gethostname(host, sizeof host - 1);
    format_run_name(name, now.tv_sec * 1000000000LL + now.tv_nsec,
                    site_finish_key(text_key(host) + (uint64_t)getpid()));
    APPEND(words, format_text("--new-run=%s", name));
}

static void name_words_of(char **command)
{
    char *flag = copy_text("--set=" LAUNCHED_WORDS_VARIABLE "=/");
    for (int i = 0; i < MOST_WORDS && command[i]; i++) {
        char *longer = format_text("%s%.*s/", flag, LONGEST_WORD, basename(command[i]));
        free(flag);
        flag = longer;
    }
    APPEND(words, flag);
}

_Noreturn void launch(const struct preset *preset, bool is_quiet, char **command)
{
    APPEND(words, installed_path("libexec/prof/launch"));
    if (preset->before)
        APPEND(words, format_text("--before=%s", preset->before));
    if (preset->after)
        APPEND(words, format_text("--after=%s", preset->after));
    if (is_quiet)
        APPEND(words, "--quiet");
    if (getenv(LAUNCHED_WORDS_VARIABLE))
        APPEND(words, "--nested");
    name_new_run();
    name_words_of(command);
    APPEND(words, "--");
    do
        APPEND(words, *command);
    while (*command++);
    execv(words.items[0], (char **)words.items);
    fail("cannot start %s: %s", words.items[0], strerror(errno));
}
