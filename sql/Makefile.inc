noinst_LIBRARIES += libstore.a
libstore_a_SOURCES = \
	sql/accounted.c sql/accounted.h \
	sql/backup.c sql/backup.h \
	sql/bulk.c sql/bulk.h \
	sql/check.c sql/check.h \
	sql/clusters.c sql/clusters.h \
	sql/db.c sql/db.h \
	sql/demo/ledgers.c sql/demo/ledgers.h \
	sql/demo/track.c sql/demo/track.h \
	sql/copies.c sql/copies.h \
	sql/derive.c sql/derive.h \
	sql/discreet.c sql/discreet.h \
	sql/disks.c sql/disks.h \
	sql/ended.c sql/ended.h \
	sql/find.c \
	sql/fleet.c sql/fleet.h \
	sql/foreign.c sql/foreign.h \
	sql/forward/forward.h \
	sql/forward/hear.c \
	sql/forward/note.c \
	sql/forward/readings.c sql/forward/readings.h \
	sql/forward/tell.c \
	sql/ingest.c \
	sql/jobrows.c sql/jobrows.h \
	sql/list.c sql/list.h \
	sql/migrate.c sql/migrate.h \
	sql/monitored.c sql/monitored.h \
	sql/nodeuse.c sql/nodeuse.h \
	sql/older.c sql/older.h \
	sql/orders.c sql/orders.h \
	sql/overview.c sql/overview.h \
	sql/packs.c sql/packs.h \
	sql/polls.c sql/polls.h \
	sql/privacy.c sql/privacy.h \
	sql/remote/link.c sql/remote/link.h \
	sql/remote/queue.c sql/remote/queue.h \
	sql/remote/series.c sql/remote/series.h \
	sql/remote/settings.c sql/remote/settings.h \
	sql/receipts.c sql/receipts.h \
	sql/repeats.c sql/repeats.h \
	sql/reruns.c sql/reruns.h \
	sql/rollcall.c sql/rollcall.h \
	sql/revisit.c sql/revisit.h \
	sql/wakeups.c sql/wakeups.h \
	sql/rollup/counted.c sql/rollup/counted.h \
	sql/rollup/digest.c sql/rollup/digest.h \
	sql/rollup/expire.c \
	sql/rollup/layout.c sql/rollup/layout.h \
	sql/rollup/rollup.h \
	sql/rollup/tables.c sql/rollup/tables.h \
	sql/rollup/totals.c sql/rollup/totals.h \
	sql/rollup/update.c \
	sql/rows.c sql/rows.h \
	sql/runs.c sql/runs.h \
	sql/samples.c sql/samples.h \
	sql/search.c sql/search.h \
	sql/sightings.c sql/sightings.h \
	sql/store.c sql/store.h \
	sql/usage/disk_history.c \
	sql/usage/history.c sql/usage/history.h \
	sql/usage/job_rows.c sql/usage/job_rows.h \
	sql/usage/latest_nodes.c sql/usage/latest_nodes.h \
	sql/usage/node_means.c sql/usage/node_means.h \
	sql/usage/outages.c \
	sql/usage/pieces.c sql/usage/pieces.h \
	sql/usage/session_hours.c \
	sql/window.c sql/window.h

# In order. The number of migrations is the schema's version.
MIGRATIONS = \
	$(srcdir)/sql/migrations/001-jobs.sql \
	$(srcdir)/sql/migrations/002-accounting.sql \
	$(srcdir)/sql/migrations/003-nodes.sql \
	$(srcdir)/sql/migrations/004-slurm.sql \
	$(srcdir)/sql/migrations/005-collection.sql \
	$(srcdir)/sql/migrations/006-monitor.sql \
	$(srcdir)/sql/migrations/007-meters.sql \
	$(srcdir)/sql/migrations/008-analysis.sql \
	$(srcdir)/sql/migrations/009-alerts.sql \
	$(srcdir)/sql/migrations/010-hub.sql \
	$(srcdir)/sql/migrations/011-remote.sql \
	$(srcdir)/sql/migrations/012-clusters.sql \
	$(srcdir)/sql/migrations/013-history.sql \
	$(srcdir)/sql/migrations/014-orders.sql \
	$(srcdir)/sql/migrations/015-wakeups.sql \
	$(srcdir)/sql/migrations/016-digests.sql \
	$(srcdir)/sql/migrations/017-coordinators.sql \
	$(srcdir)/sql/migrations/018-speed.sql \
	$(srcdir)/sql/migrations/019-live.sql \
	$(srcdir)/sql/migrations/020-swap.sql \
	$(srcdir)/sql/migrations/021-runs.sql
# "NOMD" in ASCII.
APPLICATION_ID = 1313819972

EXTRA_DIST += $(MIGRATIONS)
BUILT_SOURCES += sql/migrations.inc
CLEANFILES += sql/migrations.inc sql/schema.sql
nodist_pkgdata_DATA = sql/schema.sql

sql/migrations.inc: $(MIGRATIONS) Makefile
	$(AM_V_GEN)$(MKDIR_P) sql && { \
	    echo 'enum { APPLICATION_ID = $(APPLICATION_ID) };' && \
	    echo 'static const char *const migrations[] = {' && \
	    $(SED) -s 's/[\\"?]/\\&/g; s/.*/"&\\n"/; $$s/$$/,/' $(MIGRATIONS) && \
	    echo '};'; } >$@.new && mv $@.new $@

sql/schema.sql: $(MIGRATIONS) Makefile
	$(AM_V_GEN)$(MKDIR_P) sql && set -- $(MIGRATIONS) && { \
	    echo '-- The schema of $(PACKAGE_STRING). To use it: sqlite3 FILE <schema.sql' && \
	    echo 'BEGIN;' && cat "$$@" && \
	    echo 'PRAGMA application_id = $(APPLICATION_ID);' && \
	    echo "PRAGMA user_version = $$#;" && \
	    echo 'COMMIT;'; } >$@.new && mv $@.new $@
