#include "wrappers/loops/remarks.h"

#include <stdlib.h>
#include <string.h>

#define CHEAP_MODEL "-O2 does not allow that; try -O3 or -fvect-cost-model=dynamic"

/* For those of gcc's reasons that speak of its own insides. */
static const char *const glosses[][2] = {
    {"iterations would need to be peeled", CHEAP_MODEL},
    {"would need a runtime alias check", CHEAP_MODEL},
    {"one iteration of the vector loop would be more expensive", CHEAP_MODEL},
    {"clobbers memory", "a call that was not inlined"},
    {"no vectype", "a type or an access that has no vector form"},
    {"relevant stmt not supported", "an operation or a function that has no vector form"},
    {"unsupported use in stmt", "often a value that is carried from trip to trip"},
    {"is not affine", "an address with no constant stride"},
};

/* Drops the opening words, and the compiler's intermediate code that follows the reason. */
static const char *plain_gcc_reason(const char *message)
{
    message += strspn(message, " ");
    const char *rest = after(message, "not vectorized") ?: after(message, "failed:");
    char *reason = must(strdup(rest ? rest + strspn(rest, ":, ") : message));
    char *end = reason + strcspn(reason, ":_*[<");
    while (*end && *end != ':' && end > reason && *end != ' ')
        end--;
    while (end > reason && strchr(" .", end[-1]))
        end--;
    *end = '\0';
    if (ends_with(reason, " between"))
        *strrchr(reason, ' ') = '\0';
    for (size_t i = 0; i < COUNT_OF(glosses); i++)
        if (strstr(reason, glosses[i][0]))
            return format_text("%s (%s)", reason, glosses[i][1]);
    return reason;
}

/* gcc tries each vector size in turn, and its public message is about the last and narrowest. The
   real obstacle is the first one among its internal messages, which are indented. */
static const char *first_obstacle(const remark_list *attempts, const struct remark *loop)
{
    FOR_EACH (attempt, *attempts) {
        const char *text = attempt->reason;
        size_t indent = strspn(text, " ");
        if (attempt->line != loop->line || strcmp(attempt->file, loop->file) != 0)
            continue;
        /* "bad data dependence" and the like sum up the message before, which is at a statement. */
        if (starts_with(text, " bad ") && attempt > attempts->items)
            return plain_gcc_reason(attempt[-1].reason);
        /* After "failed: evolution of base is not affine", gcc goes on to try a gather. */
        if (starts_with(text + indent, "failed: "))
            continue;
        if (indent == 1 || starts_with(text + indent, "not vectorized"))
            return plain_gcc_reason(text);
    }
    return NULL;
}

/* message := file ":" line ":" column ": " ("missed" | "optimized") ": " text */
static bool read_gcc_message(char *text, struct remark *message)
{
    char *kind = strstr(text, ": missed: ");
    kind = kind ? kind : strstr(text, ": optimized: ");
    char *column = kind ? memrchr(text, ':', (size_t)(kind - text)) : NULL;
    char *line = column ? memrchr(text, ':', (size_t)(column - text)) : NULL;
    if (!line)
        return false;
    *line = '\0';
    *message = (struct remark){basename(text), (unsigned)strtoul(line + 1, NULL, 10),
                               .reason = strchr(kind + 1, ':') + 2};
    return true;
}

remark_list read_gcc_remarks(char *text)
{
    remark_list remarks = {0}, attempts = {0};
    bool awaits_reason = false;
    struct remark message;
    for (char *line; (line = strsep(&text, "\n"));) {
        if (!read_gcc_message(line, &message))
            continue;
        const char *size = strstr(message.reason, " vectorized using ");
        message.is_of_statements = size && starts_with(message.reason, "basic block part");
        size = size && *message.reason != ' ' ? size + strlen(" vectorized using ") : NULL;
        if (awaits_reason && *message.reason != ' ' && !size)
            remarks.items[remarks.count - 1].reason = plain_gcc_reason(message.reason);
        awaits_reason = false;
        if (size) {
            message.bits = 8 * (unsigned)strtoul(size, NULL, 10);
            message.reason = NULL;
        } else if (strstr(message.reason, "distributed: split to 0 loops")) {
            message.reason = "it became a call of memset, memcpy or memmove";
            message.is_replaced = true;
        } else if (starts_with(message.reason, "couldn't vectorize loop")) {
            message.reason = first_obstacle(&attempts, &message);
            awaits_reason = !message.reason;
            message.reason = message.reason ? message.reason : "";
        } else {
            APPEND(attempts, message);
            continue;
        }
        APPEND(remarks, message);
        attempts.count = 0;
    }
    free(attempts.items);
    return remarks;
}

/* A scalar, plain or in quotes, which ends at one of `ends` or with its line. */
static char *yaml_value(const char *text, const char *key, const char *ends)
{
    const char *at = strstr(text, key);
    at = at ? at + strlen(key) + strspn(at + strlen(key), " ") : "";
    if (*at == '"') {
        char *value = must(strndup(at + 1, strcspn(at + 1, "\"\n")));
        for (char *escape = value; (escape = strstr(escape, "\\n"));) {
            escape[0] = '.';
            escape[1] = ' ';
        }
        return value;
    }
    if (*at != '\'')
        return must(strndup(at, strcspn(at, ends)));
    char *value = must(strndup(at + 1, strcspn(at + 1, "\n"))), *out = value;
    for (const char *in = value; *in && (*in != '\'' || *++in == '\''); in++)
        *out++ = *in;
    *out = '\0';
    return value;
}

static unsigned yaml_number(const char *text, const char *key)
{
    char *value = yaml_value(text, key, ",\n");
    unsigned number = (unsigned)strtoul(value, NULL, 10);
    free(value);
    return number;
}

static const char *llvm_reason(const char *record)
{
    char *reason = must(strdup(""));
    for (const char *at = record; (at = strstr(at, "- String:")); at++)
        reason = format_text("%s%s", reason, yaml_value(at, "String:", "\n"));
    /* A place follows these words, but not as a string. */
    char *pointer = strstr(reason, " Memory location is the same as");
    if (pointer)
        *pointer = '\0';
    const char *rest = after(reason, "loop not vectorized");
    return rest ? rest + strspn(rest, ": ") : reason;
}

/* A reason comes in a record of its own, often at a statement, before the one for the loop. */
remark_list read_llvm_remarks(char *text)
{
    remark_list remarks = {0};
    const char *reason = NULL;
    for (char *record = text, *end; (end = strstr(record, "\n...\n")); record = end + 5) {
        *end = '\0';
        bool is_of_statements =
            starts_with(record, "--- !Passed") && strstr(record, " slp-vectorizer\n");
        if (!is_of_statements && !strstr(record, " loop-vectorize\n"))
            continue;
        struct remark remark = {basename(yaml_value(record, "File:", ",\n")),
                                yaml_number(record, "Line:"),
                                .lanes = yaml_number(record, "VectorizationFactor:"),
                                .is_of_statements = is_of_statements};
        if (is_of_statements) {
            APPEND(remarks, remark);
            continue;
        }
        bool is_interleaving = strstr(record, " Interleav") && !remark.lanes;
        bool is_verdict = starts_with(record, "--- !Passed") ||
                          (starts_with(record, "--- !Missed") && !is_interleaving);
        if (!reason && !is_interleaving && *llvm_reason(record))
            reason = llvm_reason(record);
        if (!is_verdict && !strstr(record, " AllDisabled\n"))
            continue;
        remark.reason = remark.lanes > 1 ? NULL : reason ? reason : "";
        APPEND(remarks, remark);
        reason = NULL;
    }
    return remarks;
}
