nomad_report_SOURCES += \
	reporter/commands/view.c \
	reporter/views/cluster.c \
	reporter/views/job_list.c \
	reporter/views/runs.c \
	reporter/views/search.c \
	reporter/views/site.c \
	reporter/views/totals.c \
	reporter/views/timelines.c reporter/views/timelines.h \
	reporter/views/usage.c \
	reporter/views/views.h
