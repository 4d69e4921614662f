#include "wrappers/warnings.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "wrappers/child.h"

/* No front end gives these, so asking it would be wasted. */
#define OF_OPTIMISER "clobbered maybe-uninitialized stringop- pass-failed use-after-free"

/* Only a front end gives these. It keeps them back in a macro's expansion, which a copy has lost.
 */
#define OF_EXPANSIONS                                                                          \
    "tautological- parentheses self-assign unused-value constant-logical-operand type-limits " \
    "logical-op duplicated- unreachable-code extra-semi empty-body pointer-bool-conversion "   \
    "bitwise- string-plus- pedantic gnu- c11-extensions old-style-cast zero-as-null"

/* Does a message end in the flag, such as [-Wclobbered], of a warning that starts like one of
 * these? */
static bool has_warning_of(const char *text, const char *kinds)
{
    for (const char *at = text; (at = strstr(at, "-W")); at++)
        if (at > text && strchr("[K", at[-1]) && after_any(at + 2, kinds)) /* K ends a colour */
            return true;
    return false;
}

/* Each "FILE:LINE:COLUMN: warning: TEXT", less its column, between newlines. The notes of a warning
   are left out, since those on macros have no counterpart in a copy. */
static char *list_messages(const char *text)
{
    char *list, *lines = must(strdup(text));
    size_t size;
    FILE *out = must(open_memstream(&list, &size));
    bool follows_warning = false;
    fputc('\n', out);
    for (char *rest = lines, *line; (line = strsep(&rest, "\n"));) {
        char *kind = strcasestr(line, "warning: ");
        follows_warning |= !!kind;
        if (!kind && (follows_warning || !(kind = strstr(line, "note: "))))
            continue;
        char *place_end = kind > line + 1 ? kind - 2 : line;
        while (place_end > line && isdigit((unsigned char)place_end[-1]))
            place_end--;
        fprintf(out, "%.*s%s\n", (int)(place_end - line), line, kind);
    }
    fclose(out);
    free(lines);
    return list;
}

bool messages_cover(const char *original, const char *copy)
{
    char *known = list_messages(original), *wanted = list_messages(copy);
    bool covers = wanted[1];
    for (const char *at = wanted; covers && at[1]; at = strchr(at + 1, '\n')) {
        char *message = must(strndup(at, strcspn(at + 1, "\n") + 2));
        covers = has_warning_of(message, OF_EXPANSIONS) || strstr(known, message);
        free(message);
    }
    free(known);
    free(wanted);
    return covers;
}

/* A Fortran compile writes module and dependency files, so its check is the user's whole command.
   Otherwise it leaves out the sources of which nothing was said, if anything has been. */
static word_list check_words(const struct command *command, bool is_fortran,
                             const char *said_of_copy)
{
    word_list words = {0};
    if (is_fortran && command->stop_flag) {
        words_add_all(&words, &command->compiler);
        words_add_all(&words, &command->plain);
        words_add_all(&words, &command->added_flags);
    } else {
        unsigned for_link = command->stop_flag ? 0 : FOR_LINKER;
        words = command_flags_without(command, FOR_OUTPUT | FOR_DEPENDENCIES | for_link);
        FOR_EACH (input, command->arguments)
            if (argument_is_source(input) &&
                (command->source_count == 1 || !said_of_copy || strstr(said_of_copy, input->word)))
                words_add_input(&words, input);
    }
    words_add(&words, "-fsyntax-only");
    return words;
}

static const char *last_line(const char *text)
{
    const char *start = *text ? strchr(text, '\0') - 1 : text;
    while (start > text && start[-1] != '\n')
        start--;
    return start;
}

/* The linker speaks last, so it has not if both texts end alike, in a quotation of source, or in
   clang's count of warnings. */
static bool ends_alike(const char *original, const char *copy)
{
    const char *quotation = " 0123456789", *end = last_line(copy);
    return !strcmp(last_line(original), end) || end[strspn(end, quotation)] == '|' ||
           ends_with(end, " generated.\n");
}

static bool is_checked(const struct command *command, const struct argument *input, bool is_fortran)
{
    if (argument_is_source(input))
        return is_fortran == (input->language == LANGUAGE_FORTRAN);
    return !command->stop_flag && !input->explicit_language &&
           (ends_with(input->word, ".o") || ends_with(input->word, ".a") ||
            ends_with(input->word, ".so"));
}

static struct {
    word_list words;
    const char *text; /* NULL until it has run */
    int status;
} check;

static bool run_check(const struct command *command, const char *said_of_copy)
{
    if (check.text)
        return !check.status;
    bool is_fortran = command_has(command, LANGUAGE_FORTRAN);
    FOR_EACH (input, command->arguments)
        if ((input->traits & IS_INPUT) && !is_checked(command, input, is_fortran))
            return false;
    check.words = check_words(command, is_fortran, said_of_copy);
    check.text = child_output(&check.words, &check.status);
    return !check.status;
}

bool check_originals(const struct command *command)
{
    return run_check(command, NULL);
}

bool originals_have_warnings(void)
{
    return check.text && *check.text;
}

bool show_front_end_warnings(const struct command *command, const char *said_of_copy)
{
    if (has_warning_of(said_of_copy, OF_OPTIMISER) || !run_check(command, said_of_copy))
        return false;
    if (*said_of_copy && (!messages_cover(check.text, said_of_copy) ||
                          (!command->stop_flag && !ends_alike(check.text, said_of_copy))))
        return false;
    /* Only the compiler knows how it would colour them. */
    if (isatty(STDERR_FILENO))
        child_run(&check.words, (struct streams){0});
    else
        fputs(check.text, stderr);
    return true;
}
