#include "runtime/calls/choice.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>

#include "runtime/calls/names.h"
#include "runtime/format/scan.h"
#include "runtime/record/interpreter_code.h"
#include "runtime/record/settings.h"
#include "runtime/select/verdict.h"
#include "runtime/system/arena.h"
#include "runtime/system/text.h"
#include "runtime/system/tools.h"

static struct wish {
    struct call_pattern *pattern;
    const char *word, *spaceless;
    bool is_in_reach; /* of the library at hand */
} * wishes;
static size_t wish_count;

static struct selection_file selection;
static bool has_selection, has_probes;

/* Mangling spells these as a letter or two. */
static bool may_be_abbreviated(struct word word)
{
    static const char words[] = "std basic_string allocator basic_istream basic_ostream "
                                "basic_iostream anonymous namespace lambda";
    return memmem(words, sizeof words, word.text, word.length);
}

struct word word_of_pattern(const char *pattern)
{
    struct word longest = {pattern, 0};
    const char *end = strstr(pattern, "operator") ?: strchr(pattern, '\0');
    for (const char *at = pattern; at < end && *at != '(' && *at != '<';) {
        struct word word = {at, 0};
        while (at < end && (isalnum((unsigned char)*at) || *at == '_'))
            at++, word.length++;
        if (word.length > longest.length && !may_be_abbreviated(word))
            longest = word;
        at += !word.length;
    }
    return longest;
}

static char *without_spaces(char *text)
{
    char *out = text;
    for (const char *at = text; *at; at++)
        if (*at != ' ')
            *out++ = *at;
    *out = '\0';
    return text;
}

bool choice_start(void)
{
    for (struct call_pattern *pattern = profrt_call_patterns(); pattern; pattern = pattern->next)
        wish_count++;
    struct wish *wish = wishes = profrt_allocate((wish_count + 1) * sizeof *wishes);
    for (struct call_pattern *pattern = profrt_call_patterns(); pattern; pattern = pattern->next) {
        struct word word = word_of_pattern(pattern->function);
        char *copy = profrt_copy_text(pattern->function, strlen(pattern->function));
        const char *letters = profrt_copy_text(word.text, word.length);
        if (!wishes || !copy || !letters)
            return false;
        *wish++ = (struct wish){pattern, letters, without_spaces(copy), false};
    }
    const char *path = profrt_settings.select_file;
    has_probes = profrt_program_has_probes();
    has_selection = *path && selection_file_read(&selection, path);
    return wish_count || (has_selection && selection.has_includes);
}

bool is_off_limits(const char *path)
{
    static const char *const names[] = {
        "linux-vdso",  "libunwind", "libasan", "libtsan",  "liblsan",    "libubsan", "libclang_rt",
        "libcapstone", "libpapi.",  "libpfm.", "libcupti", "vgpreload_", NULL};
    return profrt_library_is_ours(path) || profrt_library_is_among(path, names);
}

static bool matches_any(const char *const *patterns, const char *text)
{
    while (*patterns && !wildcard_matches(*patterns, text, '*', false))
        patterns++;
    return *patterns;
}

bool is_of_sanitizer(const struct symbol *symbol)
{
    static const char *const names[] = {"*__?san*",    "*__??san*",     "*__hwasan*",
                                        "*__sancov*",  "*__sanitizer*", "*__intercept*",
                                        "Annotate*",   "real_clock_*",  "real_pthread_*",
                                        "_Z*atfork_*", "*setjmp",       NULL};
    static const char *const sources[] = {"*san_*.o", "sanitizer_*.o", NULL};
    return profrt_has_sanitizer() && (matches_any(names, symbol->name) ||
                                      (symbol->source && matches_any(sources, symbol->source)));
}

/* libfoo and libfoo.so both name libfoo.so.2. */
static bool names_file(const char *pattern, const char *path)
{
    char longer[NAME_MAX + 3];
    profrt_format(longer, sizeof longer, "%s.*", basename(pattern));
    return wildcard_matches(basename(pattern), basename(path), '*', false) ||
           wildcard_matches(longer, basename(path), '*', false);
}

/* What every program of a language or a parallel model has, which a bare * leaves out. */
static bool is_of_runtime(const char *path)
{
    static const char *const names[] = {
        "libc.",   "libc-2",    "libm.",    "libm-2",      "libmvec",     "libpthread", "libdl.",
        "librt.",  "libstdc++", "libc++",   "libgfortran", "libquadmath", "libgomp",    "libomp",
        "libiomp", "libmpi",    "libopen-", "libpmi",      "libucp",      "libucs",     "libuct",
        "libucm",  "libfabric", "libhwloc", "libevent",    "mca_",        "libmca_",    NULL};
    return profrt_library_is_among(path, names) || strstr(path, "/lib-dynload/");
}

/* Python's functions are counted in its place. */
static bool is_interpreter(const struct dl_phdr_info *library)
{
    FOR_EACH_SEGMENT (segment, library)
        if (profrt_is_in_interpreter((const void *)(library->dlpi_addr + segment->p_vaddr)))
            return true;
    return !*library->dlpi_name && profrt_interpreter_code.is_program;
}

bool pattern_reaches(const struct call_pattern *pattern, const struct dl_phdr_info *library)
{
    const char *name = library->dlpi_name;
    if (!pattern->library)
        return !is_interpreter(library) &&
               (pattern->function[strspn(pattern->function, "*")] || !is_of_runtime(name));
    static char real[PATH_MAX];
    return names_file(pattern->library, *name ? name : program_invocation_name) ||
           (realpath(*name ? name : "/proc/self/exe", real) && names_file(pattern->library, real));
}

/* Leading scopes may be left out. */
static bool matches_tail(const char *pattern, const char *name, bool any_case)
{
    int depth = 0;
    for (const char *at = name; *at; at++) {
        bool starts_scope =
            at == name || (!depth && at - name > 1 && at[-1] == ':' && at[-2] == ':');
        if (starts_scope && wildcard_matches(pattern, at, '*', any_case))
            return true;
        depth += (*at == '<' || *at == '(') - (*at == '>' || *at == ')');
    }
    return false;
}

static bool matches_name(const char *pattern, const struct source_name *name)
{
    static char text[2 * LONGEST_NAME];
    const char *parameters = name->text + name->parameters_at;
    int listed =
        strchr(pattern, '(') && *parameters ? (int)(strrchr(parameters, ')') + 1 - parameters) : 0;
    const char *lists[] = {"", parameters, parameters};
    const int lengths[] = {0, listed, (int)strlen(parameters)}; /* the last has any const too */
    for (size_t i = 0; i < (listed ? 3 : 1); i++) {
        profrt_format(text, sizeof text, "%s%.*s", name->stem, lengths[i], lists[i]);
        if (matches_tail(pattern, without_spaces(text), name->is_fortran))
            return true;
        if (!strchr(pattern, '<'))
            continue;
        profrt_format(text, sizeof text, "%.*s", (int)name->parameters_at + lengths[i], name->text);
        if (matches_tail(pattern, without_spaces(text), false))
            return true;
    }
    return false;
}

/* Demangling takes long, so it waits until a name is needed. */
struct candidate {
    const char *symbol;
    const struct source_name *name;
};

static const struct source_name *name_of(struct candidate *candidate)
{
    static struct source_name name;
    if (!candidate->name)
        name_symbol(&name, candidate->symbol, true);
    return candidate->name = &name;
}

static bool wishes_for(const struct wish *wish, struct candidate *candidate)
{
    const char *symbol = candidate->symbol, *pattern = wish->spaceless;
    if (!wish->is_in_reach || (*wish->word && !strcasestr(symbol, wish->word)))
        return false;
    bool is_mangled = scan_has_prefix(symbol, "_Z");
    if ((!is_mangled || *pattern == '_' || !strcmp(pattern, "*")) &&
        wildcard_matches(pattern, symbol, '*', false))
        return true;
    return matches_name(pattern, name_of(candidate));
}

/* A TAU pattern may give a Fortran routine's symbol, or leave out template arguments. */
static enum verdict judge(struct candidate *candidate)
{
    const struct source_name *name = name_of(candidate);
    const char *other = name->is_fortran                            ? candidate->symbol
                        : strlen(name->stem) != name->parameters_at ? name->stem
                                                                    : NULL;
    enum verdict first = selection_file_judge_name(
        &selection, &(struct routine_identity){.name = name->text, .is_fortran = name->is_fortran});
    enum verdict second =
        other ? selection_file_judge_name(&selection, &(struct routine_identity){.name = other})
              : first;
    return first == VERDICT_EXCLUDED || (second != VERDICT_EXCLUDED && first > second) ? first
                                                                                       : second;
}

bool choose_symbols(struct library *library)
{
    for (struct wish *wish = wishes; wish < wishes + wish_count; wish++)
        wish->is_in_reach = pattern_reaches(wish->pattern, &library->info);
    /* Where there are probes, a bare # stands for those. */
    enum verdict least =
        has_probes || is_of_runtime(library->info.dlpi_name) ? VERDICT_NAMED : VERDICT_ALLOWED;
    bool has_any = false;
    FOR_EACH_SYMBOL (symbol, library) {
        struct candidate candidate = {symbol->name, NULL};
        bool is_wished = false;
        for (struct wish *wish = wishes; wish < wishes + wish_count; wish++)
            if (wishes_for(wish, &candidate) && is_whole_function(symbol->name))
                wish->pattern->has_matched = is_wished = true;
        if (has_selection &&
            (is_wished || (selection.has_includes && is_whole_function(symbol->name)))) {
            enum verdict verdict = judge(&candidate);
            is_wished = verdict != VERDICT_EXCLUDED && (is_wished || verdict >= least);
        }
        has_any |= symbol->is_chosen = is_wished;
    }
    return has_any;
}
