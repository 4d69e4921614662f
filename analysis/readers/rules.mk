ANALYSIS_LEFT_OUT += analysis/readers/$(if $(HAVE_EXPAT),tau_xml_absent.c,tau_xml.c)
ANALYSIS_CFLAGS += $(EXPAT_CFLAGS)
ANALYSIS_LIBS += $(EXPAT_LIBS)
