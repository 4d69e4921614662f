DRIVER_A := $(OBJ)/driver.a
WRAPPER_SCRIPTS := $(patsubst %,$(BUILD)/bin/prof_%.sh,cc cxx f90 f77)
PRODUCTS += $(WRAPPER_SCRIPTS) $(LIBEXEC)/compile

$(DRIVER_A): $(call objects,$(filter-out wrappers/launcher/%,$(wildcard wrappers/*/*.c)))
$(LIBEXEC)/compile: $(call objects,wrappers/main.c) $(DRIVER_A) $(INSTRUMENTOR_A)
	$(call say,LINK)
	$Q$(LINK)

$(WRAPPER_SCRIPTS): $(BUILD)/bin/prof_%.sh: wrappers/wrapper.sh
	$(call say,GEN)
	$Qsed 's/@WRAPPER@/$*/' $< >$@ && chmod +x $@
