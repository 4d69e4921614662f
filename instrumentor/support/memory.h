/* Allocation for the commands, which end with a message when memory runs out. */
#pragma once

#include <stddef.h>
#include <stdlib.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* Zeroed. */
#define NEW_ARRAY(type, count) ((type *)must(calloc((size_t)(count) + 1, sizeof(type))))

/* A growing array. It starts zeroed. */
#define LIST_OF(type)           \
    struct {                    \
        type *items;            \
        size_t count, capacity; \
    }

/* Room for `wanted` items; what is new is not zeroed. */
#define RESERVE(list, wanted)                                                                    \
    ((wanted) > (list).capacity ? (void)((list).items = enlarge((list).items, &(list).capacity,  \
                                                                (wanted), sizeof *(list).items)) \
                                : (void)0)

/* Yields the new item's address. */
#define APPEND(list, ...)                                   \
    ({                                                      \
        __typeof__(*(list).items) appended = (__VA_ARGS__); \
        RESERVE(list, (list).count + 1);                    \
        (list).items[(list).count] = appended;              \
        &(list).items[(list).count++];                      \
    })

#define FOR_EACH(item, list)                             \
    for (__typeof__(*(list).items) *item = (list).items; \
         (item) && (item) < (list).items + (list).count; (item)++)

#define SORT(list, compare) \
    ((list).count ? qsort((list).items, (list).count, sizeof *(list).items, compare) : (void)0)

/* A list's first items, without copying them. */
#define FIRST_OF(list, most) \
    ((__typeof__(list)){(list).items, (list).count < (most) ? (list).count : (most), 0})

/* -1, 0 or 1, for sorting. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

void *must(void *allocation) __attribute__((returns_nonnull));
void *enlarge(void *items, size_t *capacity, size_t wanted, size_t item_size)
    __attribute__((returns_nonnull));
char *copy_text(const char *text) __attribute__((returns_nonnull));
char *format_text(const char *format, ...) __attribute__((format(printf, 1, 2), returns_nonnull));

/* It owns its texts. */
typedef LIST_OF(char *) text_list;
void text_list_free(text_list *texts);
