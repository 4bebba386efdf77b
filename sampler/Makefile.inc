noinst_LIBRARIES += libsampler.a
libsampler_a_SOURCES = \
	mpi/calls.c mpi/calls.h \
	mpi/note.h \
	sampler/adoption.c sampler/adoption.h \
	sampler/client.c sampler/client.h \
	sampler/command.c sampler/command.h \
	sampler/daemon.c sampler/daemon.h \
	sampler/describe.c sampler/describe.h \
	sampler/follower.c sampler/follower.h \
	sampler/footprint.c sampler/footprint.h \
	sampler/gpu/claim.c sampler/gpu/claim.h \
	sampler/gpu/holding.c sampler/gpu/holding.h \
	sampler/gpu/reader.c sampler/gpu/reader.h \
	sampler/gpu/tenants.c sampler/gpu/tenants.h \
	sampler/launch.c sampler/launch.h \
	sampler/message.h \
	sampler/meter.c sampler/meter.h \
	sampler/monitor/ask.c sampler/monitor/ask.h \
	sampler/monitor/charge.c sampler/monitor/charge.h \
	sampler/monitor/parts.c sampler/monitor/parts.h \
	sampler/monitor/patrol.c sampler/monitor/patrol.h \
	sampler/monitor/stepd.c sampler/monitor/stepd.h \
	sampler/newcomers.c sampler/newcomers.h \
	sampler/notes.c sampler/notes.h \
	sampler/pace.c sampler/pace.h \
	sampler/publisher.c sampler/publisher.h \
	sampler/recorder.c sampler/recorder.h \
	sampler/server.c sampler/server.h \
	sampler/sheet.c sampler/sheet.h \
	sampler/summary.c sampler/summary.h \
	sampler/tree.c sampler/tree.h \
	sampler/watch/bindings.c sampler/watch/bindings.h \
	sampler/watch/cores.c \
	sampler/watch/files.c \
	sampler/watch/files/handles.c sampler/watch/files/handles.h \
	sampler/watch/files/leads.c sampler/watch/files/leads.h \
	sampler/watch/files/ledger.c sampler/watch/files/ledger.h \
	sampler/watch/files/space.c sampler/watch/files/space.h \
	sampler/watch/files/trail.c sampler/watch/files/trail.h \
	sampler/watch/files/turn.c sampler/watch/files/turn.h \
	sampler/watch/files/view.c sampler/watch/files/view.h \
	sampler/watch/gpu.c \
	sampler/watch/joblog.c sampler/watch/joblog.h \
	sampler/watch/list.c \
	sampler/watch/marks.c \
	sampler/watch/mpi.c \
	sampler/watch/mpi_ledger.c sampler/watch/mpi_ledger.h \
	sampler/watch/network.c \
	sampler/watch/numa.c \
	sampler/watch/power.c \
	sampler/watch/programs.c \
	sampler/watch/shortage.c \
	sampler/watch/stall.c \
	sampler/watch/stall/culprit.c sampler/watch/stall/culprit.h \
	sampler/watch/stall/suspect.c sampler/watch/stall/suspect.h \
	sampler/watch/storage.c \
	sampler/watch/threads.c sampler/watch/threads.h \
	sampler/watch/time_spent.c \
	sampler/watch/tracker.c sampler/watch/tracker.h \
	sampler/watch/watch.h \
	sampler/watch/watches.c sampler/watch/watches.h

pkglibexec_PROGRAMS += nomad-sampler
nomad_sampler_SOURCES = \
	sampler/main.c \
	sampler/monitor/main.c sampler/monitor/main.h \
	sampler/probe_command.c sampler/probe_command.h \
	sampler/reading.c sampler/reading.h \
	sampler/reference.c sampler/reference.h
nomad_sampler_LDADD = libsampler.a libprobes.a libcommon.a $(CJSON_LIBS) -lm

# Rewrites what follows the page's marker.
metrics: all
	sed '/^<!-- make metrics/q' $(srcdir)/docs/metrics.md >metrics.md.new
	./nomad-sampler$(EXEEXT) probe --markdown >>metrics.md.new
	./nomad-collector$(EXEEXT) --markdown >>metrics.md.new
	mv metrics.md.new $(srcdir)/docs/metrics.md
.PHONY: metrics
