/* A program may have a function of its own named access, clone or the like, and the loader would
   give that to the runtime too. So the runtime's libraries are bound to the C library's by hand. */
#pragma once

/* Binds the runtime's own libraries. It calls nothing that is not bound yet. */
void profrt_bind_own_imports(void);

/* The same for the libraries that are loaded after a call of the first function. */
const void *profrt_last_library(void);
void profrt_bind_imports_after(const void *library);

/* What dlsym(RTLD_NEXT) finds from libprof.so. It calls nothing, so it may be asked at any time. */
void *profrt_next_definition(const char *name);
