#include "test/support/mutation.h"

#include <stdio.h>
#include <string.h>

#include "test/support/shell.h"

char *mutate_text(const char *text, const char *const *words, uint64_t *random, size_t *size)
{
    size_t length = strlen(text), word_count = 0;
    while (words[word_count])
        word_count++;
    char *copy;
    FILE *out = open_memstream(&copy, size);
    uint64_t rarity = 1 + length / (1 + next_random(random, 6));
    for (size_t at = 0; at < length; at++) {
        uint64_t change = next_random(random, rarity) ? 4 : next_random(random, 4);
        if (change == 0)
            at += next_random(random, 12);
        else if (change == 1)
            fputc((int)next_random(random, 256), out);
        else if (change == 2)
            fprintf(out, "%s%c", words[next_random(random, word_count)], text[at]);
        else if (change == 3)
            fprintf(out, "%.*s", (int)next_random(random, 80), text + next_random(random, length));
        else
            fputc(text[at], out);
    }
    fclose(out);
    return copy;
}
