# A program of its own, so that a source that it cannot follow only costs a fallback.
PRODUCTS += $(LIBEXEC)/instrument-fortran
FORTRAN_OBJECTS := $(call objects,$(filter-out %/main.c,$(wildcard instrumentor/fortran/*.c)))

$(LIBEXEC)/instrument-fortran: $(call objects,instrumentor/fortran/main.c) $(FORTRAN_OBJECTS) \
		$(OBJ)/instrumentor.a
	$(call say,LINK)
	$Q$(LINK)

$(BUILD)/test/unit/instrumentor_fortran_test: $(FORTRAN_OBJECTS)
