API_SOURCES := $(wildcard runtime/api/*.c)
RUNTIME_SOURCES += $(API_SOURCES)
PRODUCTS += $(BUILD)/include/prof.h $(BUILD)/include/prof_tau.h $(BUILD)/include/prof.f90

$(BUILD)/include/%.h: runtime/include/%.h
	$(call say,COPY)
	$Qcp $< $@

$(BUILD)/include/prof.f90: runtime/api/module.sh
	$(call say,GEN)
	$Qsh $< >$@

# For the configured compiler, which leaves an unchanged module untouched.
ifneq ($(FC),)
PRODUCTS += $(BUILD)/include/prof.mod
$(BUILD)/include/prof.mod: $(BUILD)/include/prof.f90 config.mk
	$(call say,FC)
	$Qcd $(@D) && $(FC) -c prof.f90 -o /dev/null && touch prof.mod
endif

FLANG := $(firstword $(wildcard $(foreach d,$(subst :, ,$(PATH)),$d/flang $d/flang-new*)))
ifneq ($(FLANG),)
PRODUCTS += $(BUILD)/include/flang/prof.mod
$(BUILD)/include/flang/prof.mod: $(BUILD)/include/prof.f90
	$(call say,FC)
	$Qcd $(@D) && $(FLANG) -fsyntax-only ../prof.f90 && touch prof.mod
endif
