# In order: for report.html, these modules become one script.
PAGE_JS = \
	$(srcdir)/reporter/html/script/data.js \
	$(srcdir)/reporter/html/script/units.js \
	$(srcdir)/reporter/html/script/dom.js \
	$(srcdir)/reporter/html/script/widgets.js \
	$(srcdir)/reporter/html/script/tracks.js \
	$(srcdir)/reporter/html/script/axis.js \
	$(srcdir)/reporter/html/script/gestures.js \
	$(srcdir)/reporter/html/script/ruler.js \
	$(srcdir)/reporter/html/script/chart.js \
	$(srcdir)/reporter/html/script/heatmap.js \
	$(srcdir)/reporter/html/script/plots.js \
	$(srcdir)/reporter/html/script/stage.js \
	$(srcdir)/reporter/html/script/timelines.js \
	$(srcdir)/reporter/html/script/keys.js \
	$(srcdir)/reporter/html/script/table.js \
	$(srcdir)/reporter/html/script/overview.js \
	$(srcdir)/reporter/html/script/details.js \
	$(srcdir)/reporter/html/script/surroundings.js \
	$(srcdir)/reporter/html/script/report.js \
	$(srcdir)/reporter/html/script/theme.js \
	$(srcdir)/reporter/html/script/main.js
PAGE_STYLE = $(srcdir)/reporter/html/page.css
PAGE_EMBED = $(srcdir)/reporter/html/embed.sh

EXTRA_DIST += $(PAGE_JS) $(PAGE_STYLE) $(PAGE_EMBED) reporter/tsconfig.json
BUILT_SOURCES += reporter/html/assets.inc
CLEANFILES += reporter/html/assets.inc

reporter/html/assets.inc: $(PAGE_JS) $(PAGE_STYLE) $(PAGE_EMBED) Makefile
	$(AM_V_GEN)$(MKDIR_P) reporter/html && { \
	    $(SHELL) $(PAGE_EMBED) page_style $(PAGE_STYLE) && \
	    $(SHELL) $(PAGE_EMBED) --join page_script $(PAGE_JS); } >$@.new && mv $@.new $@
