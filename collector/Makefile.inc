noinst_LIBRARIES += libdaemon.a libsystem.a
libdaemon_a_SOURCES = \
	collector/daemon/backlog.c collector/daemon/backlog.h \
	collector/daemon/bytes.c collector/daemon/bytes.h \
	collector/daemon/intake.c collector/daemon/intake.h \
	collector/daemon/packed.c collector/daemon/packed.h \
	collector/daemon/place.c collector/daemon/place.h \
	collector/daemon/runner.c collector/daemon/runner.h \
	collector/daemon/timing.c collector/daemon/timing.h \
	collector/daemon/trigger.c collector/daemon/trigger.h \
	collector/daemon/writer.c collector/daemon/writer.h \
	collector/site/folder.c collector/site/folder.h \
	collector/stop.c collector/stop.h
libsystem_a_SOURCES = \
	collector/sessions/kind.c collector/sessions/kind.h \
	collector/sessions/sessions.c collector/sessions/sessions.h \
	collector/system/cpus.c collector/system/cpus.h \
	collector/system/derived.c collector/system/derived.h \
	collector/system/filesystems.c \
	collector/system/gpu.c \
	collector/system/history.c collector/system/history.h \
	collector/system/iostat.c \
	collector/system/list.c \
	collector/system/meminfo.c \
	collector/system/mpstat.c \
	collector/system/nfs.c \
	collector/system/power.c \
	collector/system/pressure.c \
	collector/system/procinterrupts.c \
	collector/system/reference.c collector/system/reference.h \
	collector/system/shared.c collector/system/shared.h \
	collector/system/system.h \
	collector/system/vmstat.c \
	collector/system/volumes.c collector/system/volumes.h \
	collector/system/worker.c collector/system/worker.h

sbin_PROGRAMS += nomad-collector
nomad_collector_SOURCES = \
	collector/accounting/command.c \
	collector/accounting/import.c collector/accounting/import.h \
	collector/accounting/jobs.c \
	collector/accounting/listing.c collector/accounting/listing.h \
	collector/alerts.c \
	collector/analyze.c \
	collector/chores.c \
	collector/cluster/chores.h \
	collector/cluster/coordinators.c \
	collector/cluster/node_state.c \
	collector/cluster/queue.c \
	collector/cluster/slurm_usage.c \
	collector/daemon/crew.c collector/daemon/crew.h \
	collector/daemon/dispatch.c collector/daemon/dispatch.h \
	collector/daemon/drops.c collector/daemon/drops.h \
	collector/daemon/lookout.c collector/daemon/lookout.h \
	collector/daemon/outlets.c collector/daemon/outlets.h \
	collector/daemon/output.c collector/daemon/output.h \
	collector/daemon/plan.c collector/daemon/plan.h \
	collector/daemon/scheduler.c collector/daemon/scheduler.h \
	collector/daemon/task.c collector/daemon/task.h \
	collector/commands.h \
	collector/db.c \
	collector/drain.c collector/drain.h \
	collector/finished.c collector/finished.h \
	collector/forward.c \
	collector/handover.c collector/handover.h \
	collector/import.c \
	collector/main.c \
	collector/metrics/posting.c collector/metrics/posting.h \
	collector/monitor.c \
	collector/options.c collector/options.h \
	collector/program.c collector/program.h \
	collector/python/command.c \
	collector/python/history.c collector/python/history.h \
	collector/python/jobs.c \
	collector/python/legacy.c collector/python/legacy.h \
	collector/python/mappings.c collector/python/mappings.h \
	collector/python/samples.c \
	collector/python/text.c collector/python/text.h \
	collector/python/transfer.c collector/python/transfer.h \
	collector/python/usage.c \
	collector/remote/chore.c \
	collector/rollup.c \
	collector/roster.c collector/roster.h \
	collector/say.c collector/say.h \
	collector/site/load.c collector/site/load.h \
	collector/source.h \
	collector/sweep.c collector/sweep.h
nomad_collector_LDADD = liborders.a libsystem.a libhub.a libtree.a libdaemon.a libstore.a libprobes.a \
	libcommon.a $(SQLITE_LIBS) $(TOML_LIBS) $(CJSON_LIBS) $(ISAL_LIBS) $(ZSTD_LIBS) -lm
# Makes automake link with the C++ compiler, for toml++.
nodist_EXTRA_nomad_collector_SOURCES = cxx-link.cc

pkginclude_HEADERS = collector/site/nomad/probe.h
exampledir = $(pkgdatadir)/examples
dist_example_DATA = collector/site/softnet.c

install-data-local:
	$(INSTALL) -d $(DESTDIR)$(pkglibdir)/probes
