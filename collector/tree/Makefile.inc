# What the collector, the sender and the receiver share.
noinst_LIBRARIES += libtree.a
libtree_a_SOURCES = \
	collector/tree/address.c collector/tree/address.h \
	collector/tree/bundle.c collector/tree/bundle.h \
	collector/tree/filter.c collector/tree/filter.h \
	collector/tree/ledger.c collector/tree/ledger.h \
	collector/tree/line.c collector/tree/line.h \
	collector/tree/loss.c collector/tree/loss.h \
	collector/tree/outbox.c collector/tree/outbox.h \
	collector/tree/parcel.c collector/tree/parcel.h \
	collector/tree/post.c collector/tree/post.h \
	collector/tree/queues.c collector/tree/queues.h \
	collector/tree/records.c \
	collector/tree/settings.c collector/tree/settings.h \
	collector/tree/summaries.c collector/tree/summaries.h

WIRE_FILES = collector/tree/wire.c collector/tree/wire.h
WIRE_LIBS = libnet.a liborders.a libtree.a libdaemon.a libprobes.a libcommon.a \
	$(NET_LIBS) $(ZSTD_LIBS) $(TOML_LIBS) $(CJSON_LIBS) -lm

pkglibexec_PROGRAMS += nomad-sender nomad-receiver
nomad_sender_SOURCES = $(WIRE_FILES) \
	collector/tree/sender/call.c collector/tree/sender/call.h \
	collector/tree/sender/load.c collector/tree/sender/load.h \
	collector/tree/sender/main.c \
	collector/tree/sender/parents.c collector/tree/sender/parents.h \
	collector/tree/sender/sieve.c collector/tree/sender/sieve.h \
	collector/tree/sender/trial.c collector/tree/sender/trial.h
nomad_sender_LDADD = $(WIRE_LIBS)
nomad_receiver_SOURCES = $(WIRE_FILES) \
	collector/tree/receiver/gate.c collector/tree/receiver/gate.h \
	collector/tree/receiver/group.c collector/tree/receiver/group.h \
	collector/tree/receiver/intake.c collector/tree/receiver/intake.h \
	collector/tree/receiver/main.c \
	collector/tree/receiver/receipt.c collector/tree/receiver/receipt.h \
	collector/tree/receiver/refusals.c collector/tree/receiver/refusals.h
nomad_receiver_LDADD = $(WIRE_LIBS)
# Makes automake link with the C++ compiler, for toml++.
nodist_EXTRA_nomad_sender_SOURCES = cxx-link.cc
nodist_EXTRA_nomad_receiver_SOURCES = cxx-link.cc
