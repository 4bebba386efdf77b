noinst_LIBRARIES += libreporter.a
libreporter_a_SOURCES = \
	reporter/render/grid.c reporter/render/grid.h

bin_PROGRAMS += nomad-report
nomad_report_SOURCES = reporter/main.c reporter/commands/commands.h
nomad_report_LDADD = libreporter.a libcommon.a $(SQLITE_LIBS) $(TOML_LIBS) $(CJSON_LIBS) -lm
# Makes automake link with the C++ compiler, for toml++.
nodist_EXTRA_nomad_report_SOURCES = cxx-link.cc

install-exec-hook:
	cd "$(DESTDIR)$(bindir)" && rm -f nomad && $(LN_S) nomad-report nomad

uninstall-hook:
	rm -f "$(DESTDIR)$(bindir)/nomad"
