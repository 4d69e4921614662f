# The instrumentors read selection files with the same code.
SELECTION_SOURCES := runtime/probe/pattern.c runtime/probe/selection_file.c runtime/probe/selection_rules.c
PRODUCTS += $(PARTS)/select.so
$(PARTS)/select.so: $(call objects,runtime/select/part.c $(SELECTION_SOURCES))
