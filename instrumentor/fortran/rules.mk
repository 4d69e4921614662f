# A program of its own, so that a source that it cannot follow only costs a fallback.
PRODUCTS += $(LIBEXEC)/instrument-fortran
FORTRAN_OBJECTS := $(call objects,$(filter-out %/main.c,$(wildcard instrumentor/fortran/*.c)))

$(call objects,instrumentor/fortran/module_files.c): EXTRA_FLAGS = $(ZLIB_CFLAGS)

$(LIBEXEC)/instrument-fortran: $(call objects,instrumentor/fortran/main.c) $(FORTRAN_OBJECTS) \
		$(OBJ)/instrumentor.a
	$(call say,LINK)
	$Q$(LINK) $(ZLIB_LIBS)

$(BUILD)/test/unit/instrumentor_fortran_test: $(FORTRAN_OBJECTS)
