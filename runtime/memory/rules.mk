PRODUCTS += $(PARTS)/memory.so
$(PARTS)/memory.so: $(call objects,$(wildcard runtime/memory/*.c) runtime/interpose/rebind.c \
	runtime/interpose/callers.c)
