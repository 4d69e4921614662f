#include "instrumentor/fortran/writer.h"

#include <stdlib.h>
#include <string.h>

#include "instrumentor/fortran/columns.h"
#include "instrumentor/fortran/constructs.h"

enum {
    FREE_FORM_COLUMNS = 132
};

struct writer {
    const struct source *source;
    FILE *out;
    const char *main_file;
    const char *file; /* what the compiler takes the next line to be */
    unsigned number;
    unsigned lines_done;
    size_t column, width;
    bool is_faithful;
};

static void write_marker(struct writer *writer, unsigned number, const char *file, const char *flag)
{
    fprintf(writer->out, "# %u \"", number);
    for (const char *at = file; *at; at++)
        fprintf(writer->out, "%s%c", *at == '"' || *at == '\\' ? "\\" : "",
                *at == '\n' ? ' ' : *at);
    fprintf(writer->out, "\"%s\n", flag);
    writer->file = file;
    writer->number = number;
}

/* gfortran keeps a name for each file that is entered (1) and left (2), and renames the current
   one at a marker with no flag. */
static void start_line(struct writer *writer, unsigned index)
{
    const struct line *line = &writer->source->lines.items[index];
    if (strcmp(line->file, writer->file) != 0) {
        if (strcmp(writer->file, writer->main_file) != 0)
            write_marker(writer, line->number, writer->main_file, " 2");
        if (strcmp(line->file, writer->main_file) != 0)
            write_marker(writer, line->number, line->file, " 1");
    }
    if (line->number != writer->number)
        write_marker(writer, line->number, line->file, "");
    writer->number++;
}

static void copy_lines_before(struct writer *writer, size_t end)
{
    for (; writer->lines_done < end; writer->lines_done++) {
        const struct line *line = &writer->source->lines.items[writer->lines_done];
        start_line(writer, writer->lines_done);
        fwrite(line->text, 1, line->length, writer->out);
        putc('\n', writer->out);
    }
}

static void start_statement(struct writer *writer, unsigned line, unsigned label)
{
    start_line(writer, line);
    writer->column = (size_t)fprintf(writer->out, "%5.0u ", label);
}

/* Only gfortran takes a line marker between the lines of a statement. */
static void continue_statement(struct writer *writer, const unsigned *line)
{
    fputs(writer->source->dialect.is_fixed_form ? "\n" : "&\n", writer->out);
    if (line && writer->source->dialect.is_gnu)
        start_line(writer, *line);
    else
        writer->number++;
    writer->column = (size_t)fprintf(writer->out, "%*s", MARGIN_COLUMNS, "&");
}

/* Breaks only at the last column, which is safe even inside a constant. */
static void put_text(struct writer *writer, const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++, writer->column++) {
        if (writer->column == writer->width)
            continue_statement(writer, NULL);
        putc(text[i], writer->out);
    }
}

static void write_code(struct writer *writer, unsigned line, const char *lines)
{
    for (const char *at = lines; at && *at;) {
        char *text;
        start_statement(writer, line, (unsigned)strtoul(at, &text, 10));
        size_t length = strcspn(text, "\n");
        put_text(writer, text, length);
        putc('\n', writer->out);
        at = text + length + (text[length] == '\n');
    }
}

/* Each part stays on the line that it came from. */
static void write_part(struct writer *writer, const struct statement *statement, unsigned label,
                       const char *at, const char *end, const char *suffix)
{
    unsigned line = statement->places[at - statement->text].line;
    start_statement(writer, line, label);
    while (at < end) {
        const struct place *place = &statement->places[at - statement->text];
        const struct substitution *substitution = substitution_at(statement, at);
        if (place->line != line)
            continue_statement(writer, &place->line);
        line = place->line;
        if (substitution)
            put_text(writer, substitution->text, strlen(substitution->text));
        else
            put_text(writer, statement->spelling + place->spelling,
                     place[1].spelling - place->spelling);
        at = substitution ? substitution->to : at + 1;
    }
    put_text(writer, suffix, strlen(suffix));
    putc('\n', writer->out);
}

static bool splits_logical_if(const struct statement *statement)
{
    return statement->action != statement->body &&
           (statement->changes.before_action || statement->changes.after_action);
}

static bool moves_label(const struct statement *statement)
{
    const struct changes *changes = &statement->changes;
    return statement->label && !changes->drops_label &&
           (changes->before || changes->before_action || splits_logical_if(statement));
}

static bool changes_text(const struct statement *statement)
{
    const struct changes *changes = &statement->changes;
    return changes->substitutions.count || changes->drops_label || changes->is_removed ||
           moves_label(statement) || splits_logical_if(statement);
}

static bool has_code_before(const struct statement *statement)
{
    return statement->changes.ahead || statement->changes.before ||
           statement->changes.before_action;
}

static bool has_code_after(const struct statement *statement)
{
    return statement->changes.after_action || statement->changes.after;
}

static void write_leading_code(struct writer *writer, const struct statement *statement)
{
    const struct changes *changes = &statement->changes;
    write_code(writer, statement->first_line, changes->ahead);
    if (moves_label(statement)) {
        char *labelled = format_text("%u continue", statement->label);
        write_code(writer, statement->first_line, labelled);
        free(labelled);
    }
    write_code(writer, statement->first_line, changes->before);
    if (!splits_logical_if(statement))
        write_code(writer, statement->first_line, changes->before_action);
}

static void write_trailing_code(struct writer *writer, const struct statement *statement)
{
    write_code(writer, statement->last_line, statement->changes.after_action);
    if (splits_logical_if(statement))
        write_code(writer, statement->last_line, "end if");
    write_code(writer, statement->last_line, statement->changes.after);
}

static void set_anew(struct writer *writer, const struct statement *statement)
{
    const char *start = statement->text, *end = start + strlen(start);
    bool keeps_label = !moves_label(statement) && !statement->changes.drops_label;
    writer->is_faithful &= !statement->changes.drops_label;
    if (splits_logical_if(statement)) {
        write_part(writer, statement, 0, start, statement->action, " then");
        start = statement->action;
        write_code(writer, statement->places[start - statement->text].line,
                   statement->changes.before_action);
    }
    write_part(writer, statement, keeps_label ? statement->label : 0, start, end, "");
}

/* Setting a line anew would hide that it is too long for the compiler. */
static void note_long_lines(struct writer *writer, size_t end)
{
    const struct dialect *dialect = &writer->source->dialect;
    size_t limit = dialect->line_length ? dialect->line_length : FREE_FORM_COLUMNS;
    for (; writer->lines_done < end; writer->lines_done++) {
        const struct line *line = &writer->source->lines.items[writer->lines_done];
        if (line->length > limit && !dialect->is_fixed_form && !dialect->has_long_lines &&
            !memchr(line->text, '!', limit))
            writer->is_faithful = false;
    }
}

/* Writes the statements that share lines with `first`, and returns the one after them. */
static const struct statement *write_group(struct writer *writer, const struct statement *first)
{
    const struct statement *last = first;
    bool is_cut = changes_text(first), follows_code = has_code_after(first);
    while (last->next && last->next->first_line <= last->last_line) {
        last = last->next;
        is_cut |=
            !last->is_implied && (follows_code || has_code_before(last) || changes_text(last));
        follows_code |= has_code_after(last);
    }
    for (const struct statement *at = first; at != last->next; at = at->next) {
        write_leading_code(writer, at);
        /* Comments may be directives of a compiler that is not known here, so they stay close. */
        copy_lines_before(writer, is_cut ? first->first_line : last->last_line + 1);
        if (is_cut && !at->is_implied && !at->changes.is_removed)
            set_anew(writer, at);
        write_trailing_code(writer, at);
    }
    note_long_lines(writer, last->last_line + 1);
    return last->next;
}

/* Code after a loop's terminal statement would be outside the loop, and code after an inner one of
   the loops that share it would be outside them all. Such loops get END DO statements. */
static void end_loops_explicitly(struct writer *writer, struct statement *terminal)
{
    bool is_needed = moves_label(terminal) || has_code_after(terminal);
    for (struct statement *end = terminal->next; end->is_implied; end = end->next)
        is_needed |= end->next->is_implied && has_code_after(end);
    for (struct statement *end = terminal->next; is_needed && end->is_implied; end = end->next) {
        struct statement *loop = end->outer;
        substitute(loop, after(loop->body, "do"), loop_control(loop), " ");
        prepend_code(&end->changes.after, "end do\n");
        writer->is_faithful = false;
        /* The compiler would warn of a label that has lost its last use. */
        terminal->changes.drops_label |= terminal->kind == STATEMENT_ACTION && !terminal->is_target;
    }
}

bool write_source(struct source *source, const char *name, FILE *out)
{
    const struct dialect *dialect = &source->dialect;
    struct writer writer = {source, out, .main_file = name, .is_faithful = true};
    if (dialect->is_fixed_form)
        writer.width = dialect->line_length;
    else if (dialect->line_length && dialect->line_length < FREE_FORM_COLUMNS)
        writer.width = dialect->line_length - 1;
    else
        writer.width = FREE_FORM_COLUMNS - 1;
    for (struct statement *at = source->statements; at && at->next; at = at->next)
        if (!at->is_implied && at->next->is_implied)
            end_loops_explicitly(&writer, at);
    /* Looking for the source's name, gfortran reads two lines before it knows their form. */
    write_marker(&writer, 1, name, "");
    write_marker(&writer, 1, name, "");
    for (const struct statement *at = source->statements; at;)
        at = write_group(&writer, at);
    copy_lines_before(&writer, source->lines.count);
    return writer.is_faithful;
}
