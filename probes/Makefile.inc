noinst_LIBRARIES += libprobes.a
libprobes_a_SOURCES = \
	probes/job.c probes/job.h
