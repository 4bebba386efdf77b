sbin_PROGRAMS += nomad-collector
nomad_collector_SOURCES = \
	collector/drain.c collector/drain.h \
	collector/finished.c collector/finished.h \
	collector/handover.c collector/handover.h \
	collector/main.c \
	collector/options.c collector/options.h \
	collector/stop.c collector/stop.h \
	collector/sweep.c collector/sweep.h
nomad_collector_LDADD = libstore.a libcommon.a $(SQLITE_LIBS) $(TOML_LIBS) $(CJSON_LIBS) -lm
# Makes automake link with the C++ compiler, for toml++.
nodist_EXTRA_nomad_collector_SOURCES = cxx-link.cc
