/* In a static program the build has renamed the imports; see runtime/rules.mk. */
#include "runtime/core/imports.h"

void profrt_bind_own_imports(void)
{
}
