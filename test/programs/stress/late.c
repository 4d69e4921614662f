/* Built twice: as a plain library, whose destructor runs after the runtime's, and as the program
   that it then calls back. */
#include <stdio.h>

#ifdef LIBRARY
void (*farewell)(void);

__attribute__((destructor)) static void unload(void)
{
    farewell();
}
#else
extern void (*farewell)(void);

static void last_words(void)
{
    puts("goodbye");
}

int main(void)
{
    farewell = last_words;
    return 0;
}
#endif
