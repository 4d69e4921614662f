#include "wrappers/command/words.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "instrumentor/support/files.h"

enum {
    DEEPEST_RESPONSE_FILE = 64,
    MOST_RESPONSE_FILES = 2000 /* as in gcc; it bounds files that name each other */
};

void words_add(word_list *words, const char *word)
{
    RESERVE(*words, words->count + 2);
    words->items[words->count++] = word;
    words->items[words->count] = NULL;
}

void words_add_array(word_list *words, const char *const *more, size_t count)
{
    for (size_t i = 0; i < count; i++)
        words_add(words, more[i]);
}

void words_add_all(word_list *words, const word_list *more)
{
    words_add_array(words, more->items, more->count);
}

void words_split(word_list *words, char *text)
{
    for (;;) {
        while (isspace((unsigned char)*text))
            text++;
        if (!*text)
            return;
        char *out = text, quote = '\0';
        words_add(words, out);
        for (; *text && (quote || !isspace((unsigned char)*text)); text++) {
            if (*text == '\\' && text[1])
                *out++ = *++text;
            else if (quote ? *text == quote : *text == '"' || *text == '\'')
                quote = (char)(quote ? '\0' : *text);
            else
                *out++ = *text;
        }
        text += !!*text;
        *out = '\0';
    }
}

word_list words_of(const char *text)
{
    word_list words = {0};
    words_split(&words, must(strdup(text)));
    return words;
}

static void expand(word_list *words, const char *word, int depth, int *files)
{
    bool is_file = word[0] == '@' && strcmp(word, "@-") != 0 && depth < DEEPEST_RESPONSE_FILE &&
                   ++*files < MOST_RESPONSE_FILES;
    char *text = is_file ? read_file(word + 1, NULL) : NULL;
    if (!text) {
        words_add(words, word);
        return;
    }
    word_list inner = {0};
    words_split(&inner, text);
    FOR_EACH (each, inner)
        expand(words, *each, depth + 1, files);
    free(inner.items);
}

void words_add_expanded(word_list *words, const char *word)
{
    expand(words, word, 0, &(int){0});
}

char *words_quoted(const word_list *words)
{
    char *text;
    size_t size;
    FILE *out = must(open_memstream(&text, &size));
    FOR_EACH (word, *words) {
        fputs(word == words->items ? "" : " ", out);
        fputs(**word ? "" : "''", out);
        for (const char *at = *word; *at; at++) {
            if (*at == '\n')
                fputs("'\n'", out);
            else
                fprintf(out, "%s%c",
                        isspace((unsigned char)*at) || strchr("'\"\\$`&|;<>()*?#", *at) ? "\\" : "",
                        *at);
        }
    }
    fclose(out);
    return text;
}
