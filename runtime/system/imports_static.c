/* In a static program the build has renamed the imports; see runtime/rules.mk. */
#include "runtime/system/imports.h"

void profrt_bind_own_imports(void)
{
}
