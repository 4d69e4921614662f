# The files at this level need only libc, and serve the compile driver too.
INSTRUMENTOR_A := $(OBJ)/instrumentor.a
$(INSTRUMENTOR_A): $(call objects,$(wildcard instrumentor/*.c) $(SELECTION_SOURCES:%=tools/%)) \
	$(SUPPORT_OBJECTS)

# Built a second time, because the tools and the runtime take different sanitizers.
$(OBJ)/tools/%.o: %.c config.mk
	$(call say,CC)
	$Q$(CC) $(COMMON_FLAGS) $(CFLAGS) $(FOLDER_FLAGS) -MMD -MP -c -o $@ $<
