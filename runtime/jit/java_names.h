/* From the names in a class file to those in the source. Async-signal-safe. */
#pragma once

#include <stddef.h>

enum {
    LONGEST_JAVA_NAME = 512
};

/* `a/b/Grid`, `refine` and `([IJ)V` give `a.b.Grid.refine(int[], long)`. The class may also be
   spelt as a type, `La/b/Grid;`. */
char *java_method_name(char name[LONGEST_JAVA_NAME], const char *class, const char *method,
                       const char *signature);

/* With the folders of the class's package: `a/b/Grid.java`. Empty if `source` is. */
char *java_file_name(char file[LONGEST_JAVA_NAME], const char *class, const char *source);
