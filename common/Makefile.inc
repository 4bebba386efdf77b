noinst_LIBRARIES += libcommon.a
libcommon_a_SOURCES = \
	common/base.h \
	common/cause.c common/cause.h \
	common/child.c common/child.h \
	common/cli.c common/cli.h \
	common/clock.c common/clock.h \
	common/dates.h \
	common/errtext.c common/errtext.h \
	common/files.c common/files.h \
	common/identity.c common/identity.h \
	common/install.c common/install.h \
	common/job/align.c common/job/align.h \
	common/job/job.c common/job/job.h \
	common/job/missed.c common/job/missed.h \
	common/job/nodes.c common/job/nodes.h \
	common/job/outcome.c common/job/outcome.h \
	common/job/steps.c common/job/steps.h \
	common/jobdir.c common/jobdir.h \
	common/jobname.c common/jobname.h \
	common/json.c common/json.h \
	common/keys.c common/keys.h \
	common/mount.c common/mount.h \
	common/preload.c common/preload.h \
	common/record/markdown.c common/record/markdown.h \
	common/record/read.c common/record/read.h \
	common/record/record.c common/record/record.h \
	common/record/series.c common/record/series.h \
	common/record/tables.c common/record/tables.h \
	common/record/write.c common/record/write.h \
	common/request.c common/request.h \
	common/run.c common/run.h \
	common/settings.c common/settings.h common/settings_options.h \
	common/site.c common/site.h \
	common/slurm/command.c common/slurm/command.h \
	common/slurm/conf.c common/slurm/conf.h \
	common/slurm/controller.c common/slurm/controller.h \
	common/slurm/coordinators.c common/slurm/coordinators.h \
	common/slurm/digits.h \
	common/slurm/gres.c common/slurm/gres.h \
	common/slurm/hostfold.c \
	common/slurm/hostlist.c common/slurm/hostlist.h \
	common/slurm/jobenv.c common/slurm/jobenv.h \
	common/slurm/jobid.c common/slurm/jobid.h \
	common/slurm/nodes.c common/slurm/nodes.h \
	common/slurm/plugstack.c common/slurm/plugstack.h \
	common/slurm/queue.c common/slurm/queue.h \
	common/slurm/sacct/ask.c common/slurm/sacct/ask.h \
	common/slurm/sacct/catalog.h \
	common/slurm/sacct/columns.c common/slurm/sacct/columns.h \
	common/slurm/sacct/cut.c common/slurm/sacct/cut.h \
	common/slurm/sacct/fields.c common/slurm/sacct/fields.h \
	common/slurm/sacct/job.c common/slurm/sacct/job.h \
	common/slurm/sacct/lines.c common/slurm/sacct/lines.h \
	common/slurm/sacct/meaning.c common/slurm/sacct/meaning.h \
	common/slurm/sacct/reader.c common/slurm/sacct/reader.h \
	common/slurm/sacct/realign.c common/slurm/sacct/realign.h \
	common/slurm/sacct/rows.c common/slurm/sacct/rows.h \
	common/slurm/sacct/source.c common/slurm/sacct/source.h \
	common/slurm/sacct/usual.h \
	common/slurm/squeue.c common/slurm/squeue.h \
	common/slurm/sreport.c common/slurm/sreport.h \
	common/slurm/timestamp.c common/slurm/timestamp.h \
	common/slurm/values.c common/slurm/values.h \
	common/spool.c common/spool.h \
	common/stepnote.c common/stepnote.h \
	common/text.c common/text.h \
	common/toml.cc common/toml.h \
	common/visitor.c common/visitor.h \
	common/way.c common/way.h \
	common/units.c common/units.h
