#include "analysis/exporters/csv_fields.h"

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

/* printf would take most of the time of a large export. */
static void put_digits(FILE *out, uint64_t number, int least)
{
    char digits[20];
    int count = 0;
    for (; number || count < least; number /= 10)
        digits[count++] = (char)('0' + number % 10);
    while (count)
        putc_unlocked(digits[--count], out);
}

void csv_whole(FILE *out, uint64_t number)
{
    put_digits(out, number, 1);
    putc_unlocked(',', out);
}

void csv_amount(FILE *out, double amount)
{
    if (!(amount >= 0 && amount < 1e18)) {
        fprintf(out, "%.17g,", amount);
        return;
    }
    uint64_t whole = (uint64_t)amount,
             billionths = (uint64_t)((amount - (double)whole) * 1e9 + 0.5);
    put_digits(out, whole + billionths / 1000000000, 1);
    if (billionths %= 1000000000) {
        int places = 9;
        for (; billionths % 10 == 0; billionths /= 10)
            places--;
        putc_unlocked('.', out);
        put_digits(out, billionths, places);
    }
    putc_unlocked(',', out);
}

void csv_thread(FILE *out, const struct thread *thread)
{
    csv_whole(out, (uint64_t)process_node(thread->process));
    csv_whole(out, (uint32_t)thread->process->id);
    csv_whole(out, thread->number);
}
