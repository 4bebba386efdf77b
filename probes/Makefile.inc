noinst_LIBRARIES += libprobes.a
libprobes_a_SOURCES = \
	probes/census.c probes/census.h \
	probes/cgroup.c probes/cgroup.h \
	probes/files/descriptors.c probes/files/descriptors.h \
	probes/files/mounts.c probes/files/mounts.h \
	probes/files/waiting.c probes/files/waiting.h \
	probes/gpu/amdgpu.c \
	probes/gpu/gpu.c probes/gpu/gpu.h \
	probes/gpu/list.c \
	probes/gpu/nvml.c \
	probes/gpu/nvml_api.h \
	probes/machine/cpufreq.c \
	probes/machine/file.c \
	probes/machine/hwmon.c \
	probes/machine/idset.c probes/machine/idset.h \
	probes/machine/list.c \
	probes/machine/machine.h \
	probes/machine/meminfo.c \
	probes/machine/mpstat.c \
	probes/machine/numa.c \
	probes/machine/placement.c probes/machine/placement.h \
	probes/machine/power.c \
	probes/machine/pressure.c \
	probes/machine/processors.c probes/machine/processors.h \
	probes/machine/procinterrupts.c \
	probes/machine/sensors.c probes/machine/sensors.h \
	probes/machine/topology.c probes/machine/topology.h \
	probes/machine/vmstat.c \
	probes/probe.c probes/probe.h \
	probes/process.c probes/process.h \
	probes/source.c probes/source.h \
	probes/tmpfs.c probes/tmpfs.h \
	probes/traffic/dvs.c \
	probes/traffic/fields.c probes/traffic/fields.h \
	probes/traffic/guarded.c probes/traffic/guarded.h \
	probes/traffic/infiniband.c \
	probes/traffic/iostat.c \
	probes/traffic/list.c \
	probes/traffic/lnet.c \
	probes/traffic/lustre.c \
	probes/traffic/net.c \
	probes/traffic/nfs.c \
	probes/traffic/roster.c probes/traffic/roster.h \
	probes/traffic/traffic.h

if HAVE_HWLOC
pkglibexec_PROGRAMS += nomad-topology
nomad_topology_SOURCES = probes/machine/topology_main.c
nomad_topology_CPPFLAGS = $(HWLOC_CFLAGS)
nomad_topology_LDADD = $(HWLOC_LIBS)
endif
