# It needs no Python to build, and nothing of it runs in a process that has none.
ifneq ($(filter x86_64-% aarch64-%,$(shell $(CC) -dumpmachine)),)
RUNTIME_SHARED_SOURCES += $(wildcard runtime/python/*.c)
$(OBJ)/runtime/python/%.o: private EXTRA_FLAGS = -fvisibility=hidden
endif

PRODUCTS += $(PARTS)/python/prof.py
$(PARTS)/python/prof.py: runtime/python/prof.py
	$(call say,COPY)
	$Qcp $< $@

$(BUILD)/test/unit/analysis_python_test: $(call objects,runtime/python/lines.c runtime/python/scopes.c runtime/system/text.c)
