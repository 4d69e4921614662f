RUNTIME_SOURCES += $(wildcard runtime/steps/*.c)
$(OBJ)/runtime/steps/%.o: private EXTRA_FLAGS = -fvisibility=hidden
