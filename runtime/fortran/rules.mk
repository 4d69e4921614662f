RUNTIME_SOURCES += runtime/fortran/probes.c
RUNTIME_STATIC_SOURCES += runtime/fortran/threads_static.c

ifneq ($(findstring GNU Fortran,$(if $(FC),$(shell $(FC) --version))),)
PRODUCTS += $(BUILD)/include/prof0probes.mod
$(BUILD)/include/prof0probes.mod: runtime/fortran/prof0probes.f90 config.mk
	$(call say,FC)
	$Q$(FC) -fopenmp -fsyntax-only -J$(@D) $< && touch $@
endif
