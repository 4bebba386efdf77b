pkglibexec_PROGRAMS += nomad-server
nomad_server_SOURCES = \
	reporter/web/api.c reporter/web/api.h \
	reporter/web/assets.c reporter/web/assets.h \
	reporter/web/check.c reporter/web/check.h \
	reporter/web/door.c reporter/web/door.h \
	reporter/web/gates.c reporter/web/gates.h \
	reporter/web/main.c \
	reporter/web/reply.c reporter/web/reply.h \
	reporter/web/routes.c reporter/web/routes.h \
	reporter/web/runs.c reporter/web/runs.h \
	reporter/web/sessions.c reporter/web/sessions.h \
	reporter/web/settings.c reporter/web/settings.h \
	reporter/web/worker.c reporter/web/worker.h
nomad_server_LDADD = libnet.a libcommon.a $(NET_LIBS) $(TOML_LIBS) $(CJSON_LIBS) $(ISAL_LIBS) -lm
# Makes automake link with the C++ compiler, for toml++.
nodist_EXTRA_nomad_server_SOURCES = cxx-link.cc

APP_FILES = \
	$(srcdir)/reporter/web/app/api.js \
	$(srcdir)/reporter/web/app/app.css \
	$(srcdir)/reporter/web/app/bar_chart.js \
	$(srcdir)/reporter/web/app/cluster_parts.js \
	$(srcdir)/reporter/web/app/everyone.js \
	$(srcdir)/reporter/web/app/frame.js \
	$(srcdir)/reporter/web/app/icon.svg \
	$(srcdir)/reporter/web/app/job_history.js \
	$(srcdir)/reporter/web/app/job_parts.js \
	$(srcdir)/reporter/web/app/job_table.js \
	$(srcdir)/reporter/web/app/main.js \
	$(srcdir)/reporter/web/app/node_map.js \
	$(srcdir)/reporter/web/app/over_time.js \
	$(srcdir)/reporter/web/app/parts.js \
	$(srcdir)/reporter/web/app/period.js \
	$(srcdir)/reporter/web/app/refresh.js \
	$(srcdir)/reporter/web/app/scope.js \
	$(srcdir)/reporter/web/app/share_chart.js \
	$(srcdir)/reporter/web/app/tallies.js \
	$(srcdir)/reporter/web/app/treemap.js \
	$(srcdir)/reporter/web/app/troubles.js \
	$(srcdir)/reporter/web/app/views.js \
	$(srcdir)/reporter/web/app/pages/array.js \
	$(srcdir)/reporter/web/app/pages/cluster.js \
	$(srcdir)/reporter/web/app/pages/collectors.js \
	$(srcdir)/reporter/web/app/pages/compare.js \
	$(srcdir)/reporter/web/app/pages/efficiency.js \
	$(srcdir)/reporter/web/app/pages/histograms.js \
	$(srcdir)/reporter/web/app/pages/job.js \
	$(srcdir)/reporter/web/app/pages/jobs.js \
	$(srcdir)/reporter/web/app/pages/node.js \
	$(srcdir)/reporter/web/app/pages/overview.js \
	$(srcdir)/reporter/web/app/pages/patterns.js \
	$(srcdir)/reporter/web/app/pages/search.js \
	$(srcdir)/reporter/web/app/pages/sign_in.js \
	$(srcdir)/reporter/web/app/pages/similar.js \
	$(srcdir)/reporter/web/app/pages/storage.js \
	$(srcdir)/reporter/web/app/pages/usage.js \
	$(srcdir)/reporter/web/app/pages/waste.js
APP_EMBED = $(srcdir)/reporter/web/embed.sh

EXTRA_DIST += $(APP_FILES) $(APP_EMBED)
BUILT_SOURCES += reporter/web/assets.inc
CLEANFILES += reporter/web/assets.inc

reporter/web/assets.inc: $(APP_FILES) $(PAGE_JS) $(PAGE_STYLE) $(PAGE_EMBED) $(APP_EMBED) Makefile
	$(AM_V_GEN)$(MKDIR_P) reporter/web && \
	    $(SHELL) $(APP_EMBED) $(APP_FILES) $(PAGE_JS) $(PAGE_STYLE) >$@.new && mv $@.new $@
