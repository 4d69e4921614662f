#include "analysis/exporters/csv_fields.h"

#include "analysis/exporters/digits.h"

void csv_text(FILE *out, const char *text)
{
    char first = text[strspn(text, " ")];
    bool is_formula = first && strchr("=+-@\t\r", first);
    bool is_quoted = strpbrk(text, ",\"\r\n");
    fputs_unlocked(is_quoted ? "\"" : "", out);
    fputs_unlocked(is_formula ? "'" : "", out);
    for (; *text; text++) {
        if (*text == '"')
            putc_unlocked('"', out);
        putc_unlocked(*text, out);
    }
    fputs_unlocked(is_quoted ? "\"," : ",", out);
}

void csv_whole(FILE *out, uint64_t number)
{
    put_whole(out, number);
    putc_unlocked(',', out);
}

void csv_amount(FILE *out, double amount)
{
    if (amount >= 0 && amount < 1e18)
        put_decimal(out, amount);
    else
        fprintf(out, "%.17g", amount);
    putc_unlocked(',', out);
}

void csv_thread(FILE *out, const struct thread *thread)
{
    csv_whole(out, (uint64_t)process_node(thread->process));
    csv_whole(out, (uint32_t)thread->process->id);
    csv_whole(out, thread->number);
}
