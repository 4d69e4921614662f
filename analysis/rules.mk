# Every C file under analysis/ is part of the prof command. A subfolder's rules.mk names the files
# whose library is missing in ANALYSIS_LEFT_OUT, and adds its flags to ANALYSIS_CFLAGS and _LIBS.
ANALYSIS_SOURCES := $(filter-out analysis/main.c $(ANALYSIS_LEFT_OUT),$(wildcard analysis/*/*.c))
# The order of linking is that of the registries, and prof doctor should begin with the basics.
ANALYSIS_SOURCES := $(filter analysis/doctor/%,$(ANALYSIS_SOURCES)) $(filter-out analysis/doctor/%,$(ANALYSIS_SOURCES))
ANALYSIS_OBJECTS := $(call objects,$(ANALYSIS_SOURCES) $(wildcard runtime/format/*.c runtime/names/*.c runtime/x86/*.c)) $(SUPPORT_OBJECTS)
ANALYSIS_CFLAGS += $(JANSSON_CFLAGS) $(ZLIB_CFLAGS) $(ELFUTILS_CFLAGS)
ANALYSIS_LIBS += $(JANSSON_LIBS) $(ZLIB_LIBS) $(ELFUTILS_LIBS) $(ICONV_LIBS) -lm
PRODUCTS += $(BUILD)/bin/prof $(BUILD)/bin/pprof
LINT_FLAGS += $(ANALYSIS_CFLAGS)

$(OBJ)/analysis/%.o: private EXTRA_FLAGS = $(ANALYSIS_CFLAGS)
$(BUILD)/bin/prof: $(call objects,analysis/main.c) $(ANALYSIS_OBJECTS)
	$(call say,LINK)
	$Q$(LINK) $(ANALYSIS_LIBS)

$(BUILD)/bin/pprof: | $(BUILD)/bin/prof
	$Qln -sf prof $@
