/* The kernels that measure the ceilings, on emulated processors that lack the newer instructions.
 */

#include "test/support/testing.h"

#define PROGRAM                                                                                 \
    "#include <stdio.h>\n#include \"analysis/loops/kernels.c\"\n"                               \
    "_Alignas(64) double a[3][KERNEL_STEP];\n"                                                  \
    "int main(void) {\n"                                                                        \
    "  char *const arrays[] = {(char *)a[0], (char *)a[1], (char *)a[2]};\n"                    \
    "  a[1][0] = a[1][KERNEL_STEP - 1] = 2;\n"                                                  \
    "  run_reading(arrays, sizeof *a), run_triad(arrays, sizeof *a);\n"                         \
    "  printf(\"%g:\", a[0][0] + a[0][KERNEL_STEP - 1]);\n"                                     \
    "  for (unsigned i = 0; i < kernel_widths(); i++) printf(\" %g\", run_arithmetic(i, 1));\n" \
    "}\n"

START_TEST(kernels_run_on_older_processors)
{
    static const char *const processors[][2] = {
        {"qemu64", "4: 14 28"}, {"SandyBridge", "4: 14 28 56"}, {"Haswell", "4: 28 56 112"}};
    save_file("app.c", PROGRAM);
    RUN("cc -O2 -I " SOURCE_DIR " app.c -o app");
    for (size_t i = 0; i < LENGTH(processors); i++)
        ck_assert_str_eq(RUN("qemu-x86_64 -cpu %s ./app 2>log", processors[i][0]),
                         processors[i][1]);
}
END_TEST

void add_tests(void)
{
    add_test(kernels_run_on_older_processors, 1,
             shell("test $(uname -m) = x86_64").status ? "it needs x86-64"
             : have_command("qemu-x86_64")             ? NULL
                                                       : "qemu-x86_64 is not installed");
}
