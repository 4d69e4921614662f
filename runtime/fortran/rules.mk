RUNTIME_SOURCES += $(wildcard runtime/fortran/*.c)
