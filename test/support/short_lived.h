/* For unit tests of the build tools, which by design leave their memory to the end of the process.
 */
#pragma once

int __lsan_is_turned_off(void);

int __lsan_is_turned_off(void)
{
    return 1;
}
