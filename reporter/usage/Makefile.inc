libreporter_a_SOURCES += \
	reporter/usage/config/capacity.c \
	reporter/usage/config/families.c \
	reporter/usage/config/file.c reporter/usage/config/file.h \
	reporter/usage/config/nodes.c \
	reporter/usage/config/report_toml.c reporter/usage/config/report_toml.h \
	reporter/usage/data.h \
	reporter/usage/drafts/draft.c reporter/usage/drafts/draft.h \
	reporter/usage/drafts/init.c \
	reporter/usage/drafts/inventory.c reporter/usage/drafts/inventory.h \
	reporter/usage/drafts/inventory_toml.c \
	reporter/usage/drafts/people.c \
	reporter/usage/everyday.c reporter/usage/everyday.h \
	reporter/usage/map/cells.c reporter/usage/map/cells.h \
	reporter/usage/map/user_map.c reporter/usage/map/user_map.h \
	reporter/usage/output/appendices.c reporter/usage/output/appendices.h \
	reporter/usage/output/binder.h \
	reporter/usage/output/document.c reporter/usage/output/document.h \
	reporter/usage/output/file_set.c reporter/usage/output/file_set.h \
	reporter/usage/output/guard.c reporter/usage/output/guard.h \
	reporter/usage/output/html.c reporter/usage/output/html.h \
	reporter/usage/output/html_axis.c reporter/usage/output/html_axis.h \
	reporter/usage/output/html_chart.c reporter/usage/output/html_chart.h \
	reporter/usage/output/html_plot.c reporter/usage/output/html_plot.h \
	reporter/usage/output/html_text.c reporter/usage/output/html_text.h \
	reporter/usage/output/markdown.c reporter/usage/output/markdown.h \
	reporter/usage/output/publish.c reporter/usage/output/publish.h \
	reporter/usage/output/refusal.c reporter/usage/output/refusal.h \
	reporter/usage/output/searchable.c reporter/usage/output/searchable.h \
	reporter/usage/output/wording.c reporter/usage/output/wording.h \
	reporter/usage/phrases.c reporter/usage/phrases.h \
	reporter/usage/read/calendar.c reporter/usage/read/calendar.h \
	reporter/usage/read/coverage.c reporter/usage/read/coverage.h \
	reporter/usage/read/departments.c \
	reporter/usage/read/filesystems.c \
	reporter/usage/read/intake.h \
	reporter/usage/read/intake_exports.c \
	reporter/usage/read/intake_store.c \
	reporter/usage/read/ledger.c reporter/usage/read/ledger.h \
	reporter/usage/read/ledger_settle.c \
	reporter/usage/read/meters.c \
	reporter/usage/read/names.c reporter/usage/read/names.h \
	reporter/usage/read/nodemap.c reporter/usage/read/nodemap.h \
	reporter/usage/read/nodemap_place.c \
	reporter/usage/read/partitions.c reporter/usage/read/partitions.h \
	reporter/usage/read/progress.c reporter/usage/read/progress.h \
	reporter/usage/read/reading.c reporter/usage/read/reading.h \
	reporter/usage/read/sampled_nodes.c \
	reporter/usage/read/samples.c reporter/usage/read/samples.h \
	reporter/usage/read/sessions.c \
	reporter/usage/read/sieve.c reporter/usage/read/sieve.h \
	reporter/usage/request.h \
	reporter/usage/sections/applications.c reporter/usage/sections/applications.h \
	reporter/usage/sections/capacity.c \
	reporter/usage/sections/departments.c \
	reporter/usage/sections/gpus.c \
	reporter/usage/sections/growth.c reporter/usage/sections/growth.h \
	reporter/usage/sections/headline.c \
	reporter/usage/sections/held.c \
	reporter/usage/sections/load.c \
	reporter/usage/sections/memory.c \
	reporter/usage/sections/per_node.c reporter/usage/sections/per_node.h \
	reporter/usage/sections/policy.c \
	reporter/usage/sections/reliability.c \
	reporter/usage/sections/runs.c \
	reporter/usage/sections/section.h \
	reporter/usage/sections/sentence.c reporter/usage/sections/sentence.h \
	reporter/usage/sections/storage.c \
	reporter/usage/sections/tally.c reporter/usage/sections/tally.h \
	reporter/usage/sections/teaching.c \
	reporter/usage/sections/waits.c \
	reporter/usage/sections/who.c \
	reporter/usage/settings.c reporter/usage/settings.h \
	reporter/usage/sheet.c reporter/usage/sheet.h \
	reporter/usage/subcommands.h \
	reporter/usage/textset.c reporter/usage/textset.h

reportexampledir = $(pkgdatadir)
dist_reportexample_DATA = reporter/usage/report.example.toml

REPORT_STYLE = $(srcdir)/reporter/usage/output/html.css
EXTRA_DIST += $(REPORT_STYLE)
BUILT_SOURCES += reporter/usage/output/html_style.inc
CLEANFILES += reporter/usage/output/html_style.inc

reporter/usage/output/html_style.inc: $(REPORT_STYLE) $(PAGE_EMBED) Makefile
	$(AM_V_GEN)$(MKDIR_P) reporter/usage/output && \
	    $(SHELL) $(PAGE_EMBED) report_style $(REPORT_STYLE) >$@.new && mv $@.new $@

OWN_WORDS = $(srcdir)/reporter/usage/output/own_words.sh
nodist_libreporter_a_SOURCES = reporter/usage/output/own_words.c
EXTRA_DIST += $(OWN_WORDS)
CLEANFILES += reporter/usage/output/own_words.c

reporter/usage/output/own_words.c: $(OWN_WORDS) $(libreporter_a_SOURCES) $(libcommon_a_SOURCES)
	$(AM_V_GEN)$(MKDIR_P) reporter/usage/output && \
	    $(SHELL) $(OWN_WORDS) $(srcdir) >$@.new && mv $@.new $@
