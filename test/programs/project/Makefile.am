AM_CPPFLAGS = -I$(srcdir)/include
lib_LTLIBRARIES = libshapes.la
libshapes_la_SOURCES = src/area.c src/describe.cpp
bin_PROGRAMS = app
app_SOURCES = src/main.cpp
app_LDADD = libshapes.la
