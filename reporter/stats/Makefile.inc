libreporter_a_SOURCES += \
	reporter/stats/distribution.c reporter/stats/distribution.h \
	reporter/stats/figures.c reporter/stats/figures.h \
	reporter/stats/grouping.c reporter/stats/grouping.h \
	reporter/stats/median.c reporter/stats/median.h \
	reporter/stats/query.c reporter/stats/query.h \
	reporter/stats/stats_csv.c reporter/stats/stats_csv.h \
	reporter/stats/stats_text.c reporter/stats/stats_text.h \
	reporter/stats/summary.c reporter/stats/summary.h \
	reporter/stats/waste.c reporter/stats/waste.h \
	reporter/stats/waste_document.c reporter/stats/waste_document.h

nomad_report_SOURCES += reporter/commands/stats.c
