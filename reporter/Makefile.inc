noinst_LIBRARIES += libreporter.a
libreporter_a_SOURCES = \
	reporter/alerts/check.c reporter/alerts/check.h \
	reporter/alerts/digest.c reporter/alerts/digest.h \
	reporter/alerts/disks.c reporter/alerts/disks.h \
	reporter/alerts/ledger.c reporter/alerts/ledger.h \
	reporter/alerts/policy.c reporter/alerts/policy.h \
	reporter/alerts/rules.c reporter/alerts/rules.h \
	reporter/alerts/wording.c reporter/alerts/wording.h \
	reporter/analysis/centres.c reporter/analysis/centres.h \
	reporter/analysis/clusters.c reporter/analysis/clusters.h \
	reporter/analysis/commons.c reporter/analysis/commons.h \
	reporter/analysis/document.c reporter/analysis/document.h \
	reporter/analysis/features.c reporter/analysis/features.h \
	reporter/analysis/names.c reporter/analysis/names.h \
	reporter/analysis/nearest.c reporter/analysis/nearest.h \
	reporter/analysis/points.c reporter/analysis/points.h \
	reporter/analysis/summary.c reporter/analysis/summary.h \
	reporter/analysis/surroundings.c reporter/analysis/surroundings.h \
	reporter/analysis/update.c reporter/analysis/update.h \
	reporter/advise/backtest.c reporter/advise/backtest.h \
	reporter/advise/document.c reporter/advise/document.h \
	reporter/advise/history.c reporter/advise/history.h \
	reporter/advise/recent.c reporter/advise/recent.h \
	reporter/advise/replay.c reporter/advise/replay.h \
	reporter/advise/rule.c reporter/advise/rule.h \
	reporter/aspects/aspect.c reporter/aspects/aspect.h \
	reporter/aspects/cores.c \
	reporter/aspects/energy.c reporter/aspects/energy.h \
	reporter/aspects/filesystems.c \
	reporter/aspects/gpus.c \
	reporter/aspects/gpus_text.c reporter/aspects/gpus_text.h \
	reporter/aspects/gpus_verdicts.c reporter/aspects/gpus_verdicts.h \
	reporter/aspects/list.c \
	reporter/aspects/merged.c reporter/aspects/merged.h \
	reporter/aspects/monitor.c \
	reporter/aspects/mpi.c \
	reporter/aspects/mpi_figures.c reporter/aspects/mpi_figures.h \
	reporter/aspects/network.c \
	reporter/aspects/numa.c \
	reporter/aspects/phases.c \
	reporter/aspects/programs.c \
	reporter/aspects/shortage.c \
	reporter/aspects/stall.c \
	reporter/aspects/storage.c \
	reporter/aspects/time_spent.c \
	reporter/aspects/topology.c reporter/aspects/topology.h \
	reporter/compare/catalog.c reporter/compare/catalog.h \
	reporter/compare/changes.c reporter/compare/changes.h \
	reporter/compare/comparison.c reporter/compare/comparison.h \
	reporter/demo/accounting.c reporter/demo/accounting.h \
	reporter/demo/collectors.c \
	reporter/demo/database.c \
	reporter/demo/dice.c reporter/demo/dice.h \
	reporter/demo/export.c \
	reporter/demo/filesystems.c \
	reporter/demo/folder.c reporter/demo/folder.h \
	reporter/demo/loads.c reporter/demo/loads.h \
	reporter/demo/machines.c \
	reporter/demo/nodes.c \
	reporter/demo/notice.c reporter/demo/notice.h \
	reporter/demo/people.c \
	reporter/demo/queue.c \
	reporter/demo/records.c \
	reporter/demo/schedule.c \
	reporter/demo/sessions.c \
	reporter/demo/settings.c \
	reporter/demo/site.c reporter/demo/site.h \
	reporter/demo/totals.c \
	reporter/demo/workload.c \
	reporter/demo/writers.h \
	reporter/disk/document.c reporter/disk/document.h \
	reporter/disk/forecast.c reporter/disk/forecast.h \
	reporter/disk/locate.c reporter/disk/locate.h \
	reporter/group/group.c reporter/group/group.h \
	reporter/group/members.c reporter/group/members.h \
	reporter/group/scan.c reporter/group/scan.h \
	reporter/group/spread.c reporter/group/spread.h \
	reporter/group/stages.c reporter/group/stages.h \
	reporter/html/cells.c reporter/html/cells.h \
	reporter/html/job_html.c reporter/html/job_html.h \
	reporter/html/pack_document.c reporter/html/pack_document.h \
	reporter/html/pack_series.c reporter/html/pack_series.h \
	reporter/html/sums.c reporter/html/sums.h \
	reporter/job/accounts.c reporter/job/accounts.h \
	reporter/job/advice.c reporter/job/advice.h \
	reporter/job/asked.c reporter/job/asked.h \
	reporter/job/document.c reporter/job/document.h \
	reporter/job/gpu_idle.c reporter/job/gpu_idle.h \
	reporter/job/health.c reporter/job/health.h \
	reporter/job/lookup.c reporter/job/lookup.h \
	reporter/job/progress.c reporter/job/progress.h \
	reporter/job/quantity.c reporter/job/quantity.h \
	reporter/job/report.c reporter/job/report.h \
	reporter/job/saved.c reporter/job/saved.h \
	reporter/job/shares.c reporter/job/shares.h \
	reporter/job/standing.c reporter/job/standing.h \
	reporter/job/stored.c reporter/job/stored.h \
	reporter/job/timeline.c reporter/job/timeline.h \
	reporter/job/verdicts.c reporter/job/verdicts.h \
	reporter/job/whole_nodes.c reporter/job/whole_nodes.h \
	reporter/render/advise_text.c reporter/render/advise_text.h \
	reporter/render/buffer.c reporter/render/buffer.h \
	reporter/render/comparison_text.c reporter/render/comparison_text.h \
	reporter/render/csv.c reporter/render/csv.h \
	reporter/render/disk_text.c reporter/render/disk_text.h \
	reporter/render/grid.c reporter/render/grid.h \
	reporter/render/group_text.c reporter/render/group_text.h \
	reporter/render/job_tables.c reporter/render/job_tables.h \
	reporter/render/job_text.c reporter/render/job_text.h \
	reporter/render/page.c reporter/render/page.h \
	reporter/render/progress_text.c reporter/render/progress_text.h \
	reporter/render/runs_text.c reporter/render/runs_text.h \
	reporter/render/similarity_text.c reporter/render/similarity_text.h \
	reporter/render/status_text.c reporter/render/status_text.h \
	reporter/render/stored_text.c reporter/render/stored_text.h \
	reporter/render/words.c reporter/render/words.h \
	reporter/repeat/repeat_text.c reporter/repeat/repeat_text.h \
	reporter/repeat/repeatability.c reporter/repeat/repeatability.h \
	reporter/status/document.c reporter/status/document.h

bin_PROGRAMS += nomad-report
nomad_report_SOURCES = \
	reporter/commands/analyze.c \
	reporter/commands/advise.c \
	reporter/commands/commands.h \
	reporter/commands/demo.c \
	reporter/commands/disk.c \
	reporter/commands/filter.c reporter/commands/filter.h \
	reporter/commands/job.c \
	reporter/commands/job_end.c \
	reporter/commands/job_start.c \
	reporter/commands/jobs.c \
	reporter/commands/jobs_options.c reporter/commands/jobs_options.h \
	reporter/commands/launcher.c reporter/commands/launcher.h \
	reporter/commands/mark.c \
	reporter/commands/reporting.c reporter/commands/reporting.h \
	reporter/commands/similarity.c \
	reporter/commands/status.c \
	reporter/commands/syscheck.c \
	reporter/commands/usage_report.c \
	reporter/main.c \
	reporter/syscheck/ask.c \
	reporter/syscheck/checkup.c reporter/syscheck/checkup.h \
	reporter/syscheck/collector.c reporter/syscheck/collector.h \
	reporter/syscheck/epilog.c \
	reporter/syscheck/host.c \
	reporter/syscheck/paths.c reporter/syscheck/paths.h \
	reporter/syscheck/places.c \
	reporter/syscheck/plugin.c \
	reporter/syscheck/server.c \
	reporter/syscheck/services.c \
	reporter/syscheck/settings.c \
	reporter/syscheck/slurm.c \
	reporter/syscheck/storage.c \
	reporter/syscheck/tree.c
nomad_report_LDADD = libreporter.a libstore.a libnet.a libcommon.a \
	$(SQLITE_LIBS) $(TOML_LIBS) $(CJSON_LIBS) $(ISAL_LIBS) $(PCRE2_LIBS) $(CSV_LIBS) $(DL_LIBS) -lm
# Makes automake link with the C++ compiler, for toml++.
nodist_EXTRA_nomad_report_SOURCES = cxx-link.cc

pkglibexec_PROGRAMS += nomad-alerts
nomad_alerts_SOURCES = \
	reporter/alerts/mailing.c reporter/alerts/mailing.h \
	reporter/alerts/main.c \
	reporter/alerts/notify.c reporter/alerts/notify.h \
	reporter/alerts/send.c reporter/alerts/send.h
nomad_alerts_LDADD = $(nomad_report_LDADD) $(CURL_LIBS)
nodist_EXTRA_nomad_alerts_SOURCES = cxx-link.cc

install-exec-hook:
	cd "$(DESTDIR)$(bindir)" && rm -f $(COMMAND_NAME) && $(LN_S) nomad-report $(COMMAND_NAME)

uninstall-hook:
	rm -f "$(DESTDIR)$(bindir)/$(COMMAND_NAME)"
