RUNTIME_SOURCES += runtime/fortran/probes.c
RUNTIME_STATIC_SOURCES += runtime/fortran/threads_static.c

PRODUCTS += $(PARTS)/link/libprof-near.a
$(PARTS)/link/libprof-near.a: $(call objects,runtime/fortran/near_probes.c)
	$(call say,AR)
	$Qrm -f $@ && $(AR) rcs $@ $^
