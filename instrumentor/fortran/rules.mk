# A program of its own, so that a source that it cannot follow only costs a fallback.
PRODUCTS += $(LIBEXEC)/instrument-fortran
$(LIBEXEC)/instrument-fortran: $(call objects,$(wildcard instrumentor/fortran/*.c)) $(OBJ)/instrumentor.a
	$(call say,LINK)
	$Q$(LINK)
