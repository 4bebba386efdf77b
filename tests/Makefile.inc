TEST_TOOLS = tests/workload tests/sacct-export tests/bench/floor tests/bench/gather \
	tests/bench/nodes tests/nvml/standin.so
tests_workload_LDADD = -lpthread
tests_sacct_export_LDADD =
tests_bench_floor_LDADD =
tests_bench_gather_LDADD = libsystem.a libprobes.a libcommon.a $(CJSON_LIBS) -lm
tests_bench_nodes_LDADD = libnet.a $(LDADD) $(NET_LIBS)
tests_nvml_standin_so_SOURCES = tests/nvml/standin.c
tests_nvml_standin_so_LDFLAGS = -shared
tests_nvml_standin_so_LDADD =

if HAVE_FUSE
TEST_TOOLS += tests/hangfs
tests_hangfs_CPPFLAGS = $(FUSE_CFLAGS)
tests_hangfs_LDADD = $(FUSE_LIBS)
endif

# Each is made from the .c file of its name, and LDADD.
UNIT_TESTS = \
	tests/unit/advice.test \
	tests/unit/bundle.test \
	tests/unit/cgroup.test \
	tests/unit/child.test \
	tests/unit/conf.test \
	tests/unit/daemon.test \
	tests/unit/demo.test \
	tests/unit/document.test \
	tests/unit/files.test \
	tests/unit/filesystems.test \
	tests/unit/follower.test \
	tests/unit/forecast.test \
	tests/unit/forward.test \
	tests/unit/gpu_holding.test \
	tests/unit/gpu_probes.test \
	tests/unit/gpus.test \
	tests/unit/gres.test \
	tests/unit/health.test \
	tests/unit/hostlist.test \
	tests/unit/job.test \
	tests/unit/job_text.test \
	tests/unit/jobdir.test \
	tests/unit/jobenv.test \
	tests/unit/machine_aspects.test \
	tests/unit/machine_probes.test \
	tests/unit/machine_watches.test \
	tests/unit/metrics.test \
	tests/unit/migrate.test \
	tests/unit/monitor.test \
	tests/unit/monitored.test \
	tests/unit/mounts.test \
	tests/unit/mpi.test \
	tests/unit/net.test \
	tests/unit/nvml_api.test \
	tests/unit/outbox.test \
	tests/unit/pace.test \
	tests/unit/page.test \
	tests/unit/phases.test \
	tests/unit/preload.test \
	tests/unit/process.test \
	tests/unit/record.test \
	tests/unit/remote.test \
	tests/unit/report_toml.test \
	tests/unit/request.test \
	tests/unit/rollup.test \
	tests/unit/rows.test \
	tests/unit/run.test \
	tests/unit/sacct.test \
	tests/unit/sacct_quick.test \
	tests/unit/sacct_source.test \
	tests/unit/series.test \
	tests/unit/sessions.test \
	tests/unit/roles.test \
	tests/unit/settings.test \
	tests/unit/slurm_cluster.test \
	tests/unit/slurm_command.test \
	tests/unit/spool.test \
	tests/unit/squeue.test \
	tests/unit/stall.test \
	tests/unit/steps_socket.test \
	tests/unit/store.test \
	tests/unit/storer.test \
	tests/unit/system.test \
	tests/unit/text.test \
	tests/unit/threads.test \
	tests/unit/traffic_probes.test \
	tests/unit/traffic_reports.test \
	tests/unit/traffic_watches.test \
	tests/unit/trail.test \
	tests/unit/tree.test \
	tests/unit/units.test \
	tests/unit/usage_departments.test \
	tests/unit/usage_guard.test \
	tests/unit/usage_html.test \
	tests/unit/usage_names.test \
	tests/unit/usage_samples.test \
	tests/unit/usage_sections.test \
	tests/unit/usage_sheet.test \
	tests/unit/usage_trends.test \
	tests/unit/user_map.test \
	tests/unit/values.test \
	tests/unit/web_runs.test

FUZZ_TARGETS = \
	tests/fuzz/alert_policy.fuzz \
	tests/fuzz/bundle.fuzz \
	tests/fuzz/comparison.fuzz \
	tests/fuzz/dates.fuzz \
	tests/fuzz/exposition.fuzz \
	tests/fuzz/forward.fuzz \
	tests/fuzz/gpus.fuzz \
	tests/fuzz/history.fuzz \
	tests/fuzz/hostlist.fuzz \
	tests/fuzz/hub.fuzz \
	tests/fuzz/job_packs.fuzz \
	tests/fuzz/jobenv.fuzz \
	tests/fuzz/jobname.fuzz \
	tests/fuzz/kernel.fuzz \
	tests/fuzz/ledger.fuzz \
	tests/fuzz/machine.fuzz \
	tests/fuzz/messages.fuzz \
	tests/fuzz/monitor.fuzz \
	tests/fuzz/mounts.fuzz \
	tests/fuzz/mpi_note.fuzz \
	tests/fuzz/orders.fuzz \
	tests/fuzz/packed.fuzz \
	tests/fuzz/page.fuzz \
	tests/fuzz/plugin.fuzz \
	tests/fuzz/python.fuzz \
	tests/fuzz/record.fuzz \
	tests/fuzz/report_toml.fuzz \
	tests/fuzz/request.fuzz \
	tests/fuzz/routes.fuzz \
	tests/fuzz/sacct.fuzz \
	tests/fuzz/settings.fuzz \
	tests/fuzz/slurm_cluster.fuzz \
	tests/fuzz/slurm_conf.fuzz \
	tests/fuzz/spool.fuzz \
	tests/fuzz/squeue.fuzz \
	tests/fuzz/store_reply.fuzz \
	tests/fuzz/summary.fuzz \
	tests/fuzz/system.fuzz \
	tests/fuzz/text.fuzz \
	tests/fuzz/token.fuzz \
	tests/fuzz/traffic.fuzz \
	tests/fuzz/transcript.fuzz \
	tests/fuzz/usage_guard.fuzz \
	tests/fuzz/user_map.fuzz

# A program takes from an archive only what it lacks, so libFuzzer's main() wins over replay.c's.
EXTRA_LIBRARIES = tests/libsupport.a
tests_libsupport_a_SOURCES = \
	tests/fuzz/support/database.c tests/fuzz/support/database.h \
	tests/fuzz/support/fuzz.c tests/fuzz/support/fuzz.h \
	tests/fuzz/support/replay.c \
	tests/fuzz/support/root.c tests/fuzz/support/root.h \
	tests/unit/support/sketch.c tests/unit/support/sketch.h \
	tests/unit/support/unit.c tests/unit/support/unit.h \
	tests/unit/support/usage_sheet.c tests/unit/support/usage_sheet.h \
	tests/unit/support/usage_site.c tests/unit/support/usage_site.h
AM_CPPFLAGS += $(CMOCKA_CFLAGS)
LDADD = tests/libsupport.a libsampler.a libreporter.a libsystem.a libhub.a libtree.a libdaemon.a \
	libstore.a libprobes.a libcommon.a \
	$(CMOCKA_LIBS) $(SQLITE_LIBS) $(TOML_LIBS) $(CJSON_LIBS) $(ISAL_LIBS) $(PCRE2_LIBS) \
	$(CSV_LIBS) $(ZSTD_LIBS) -lm
# Makes automake link with the C++ compiler, for toml++.
nodist_EXTRA_tests_unit_settings_test_SOURCES = cxx-link.cc
tests_unit_settings_test_SOURCES = tests/unit/settings.c
nodist_EXTRA_tests_fuzz_settings_fuzz_SOURCES = cxx-link.cc
tests_fuzz_settings_fuzz_SOURCES = tests/fuzz/settings.c
nodist_EXTRA_tests_fuzz_alert_policy_fuzz_SOURCES = cxx-link.cc
tests_fuzz_alert_policy_fuzz_SOURCES = tests/fuzz/alert_policy.c
FIXTURES_CPPFLAGS = -DFIXTURES='"$(abs_srcdir)/tests/fixtures"'
tests_unit_migrate_test_SOURCES = tests/unit/migrate.c
tests_unit_migrate_test_CPPFLAGS = $(AM_CPPFLAGS) $(FIXTURES_CPPFLAGS)
nodist_EXTRA_tests_unit_remote_test_SOURCES = cxx-link.cc
tests_unit_remote_test_SOURCES = tests/unit/remote.c
nodist_EXTRA_tests_unit_report_toml_test_SOURCES = cxx-link.cc
tests_unit_report_toml_test_SOURCES = tests/unit/report_toml.c
nodist_EXTRA_tests_fuzz_report_toml_fuzz_SOURCES = cxx-link.cc
tests_fuzz_report_toml_fuzz_SOURCES = tests/fuzz/report_toml.c
tests_unit_report_toml_test_CPPFLAGS = $(AM_CPPFLAGS) $(FIXTURES_CPPFLAGS)
nodist_EXTRA_tests_unit_roles_test_SOURCES = cxx-link.cc
tests_unit_roles_test_SOURCES = tests/unit/roles.c collector/daemon/dispatch.c
nodist_EXTRA_tests_unit_storer_test_SOURCES = cxx-link.cc
tests_unit_storer_test_SOURCES = tests/unit/storer.c
tests_unit_tree_test_LDADD = $(LDADD) -lpthread
tests_fuzz_python_fuzz_SOURCES = tests/fuzz/python.c collector/python/history.c \
	collector/python/jobs.c collector/python/legacy.c collector/python/mappings.c \
	collector/python/samples.c collector/python/transfer.c collector/python/usage.c
tests_fuzz_python_fuzz_CPPFLAGS = $(AM_CPPFLAGS) $(FIXTURES_CPPFLAGS)
tests_fuzz_orders_fuzz_LDADD = liborders.a $(LDADD)
tests_fuzz_token_fuzz_LDADD = libnet.a $(LDADD)
tests_fuzz_routes_fuzz_SOURCES = tests/fuzz/routes.c reporter/web/routes.c
tests_unit_web_runs_test_SOURCES = tests/unit/web_runs.c reporter/web/routes.c \
	reporter/web/runs.c reporter/web/sessions.c
tests_unit_web_runs_test_LDADD = libnet.a $(LDADD) $(NET_LIBS)
tests_unit_net_test_LDADD = libnet.a $(LDADD) $(NET_LIBS)
tests_unit_nvml_api_test_SOURCES = tests/unit/nvml_api.c
tests_unit_nvml_api_test_CPPFLAGS = $(AM_CPPFLAGS) $(NVML_CPPFLAGS)
tests_unit_gpu_probes_test_SOURCES = tests/unit/gpu_probes.c
EXTRA_tests_unit_gpu_probes_test_DEPENDENCIES = tests/nvml/standin.so

# tests/run builds these as it needs them.
EXTRA_PROGRAMS = $(TEST_TOOLS) $(UNIT_TESTS) $(FUZZ_TARGETS)
CLEANFILES += $(EXTRA_PROGRAMS) $(EXTRA_LIBRARIES)

TEST_ENV = MAKE='$(MAKE)' NOMAD_BUILD='$(abs_builddir)'

check-local:
	+@$(TEST_ENV) $(srcdir)/tests/run

check-guest:
	+@$(TEST_ENV) $(srcdir)/tests/run guest

bench:
	+@$(TEST_ENV) $(srcdir)/tests/run bench

fuzz:
	+@$(TEST_ENV) $(srcdir)/tests/fuzz/run

clean-local:
	rm -rf fuzzing

# Naming the folder in EXTRA_DIST would ship the build's objects too.
dist-hook:
	cd $(srcdir) && tar -cf - --exclude='*.[ao]' --exclude='*.test' --exclude='*.fuzz' \
		--exclude='*.so' --exclude=.deps --exclude=.dirstamp \
		--exclude=tests/workload --exclude=tests/hangfs --exclude=tests/bench/floor \
		--exclude=tests/bench/gather --exclude=tests/bench/nodes --exclude=tests/sacct-export \
		tests | tar -xf - -C '$(abs_builddir)/$(distdir)' --skip-old-files

# For the scripts. The example of a site probe includes the header by its installed name.
LINT_CPPFLAGS = $(DEFS) $(DEFAULT_INCLUDES) $(AM_CPPFLAGS) $(FUSE_CFLAGS) $(HWLOC_CFLAGS) \
	$(MPICH_CFLAGS) $(FIXTURES_CPPFLAGS) -I$(srcdir)/collector/site $(CPPFLAGS)
built-sources: config.h $(BUILT_SOURCES)
test-tools: $(TEST_TOOLS)
print-%:
	@: $(info $($*))

.PHONY: check-guest bench fuzz built-sources test-tools
