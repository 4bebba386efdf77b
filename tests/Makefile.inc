check_PROGRAMS = tests/workload
tests_workload_LDADD = -lpthread

if HAVE_FUSE
check_PROGRAMS += tests/hangfs
tests_hangfs_CPPFLAGS = $(FUSE_CFLAGS)
tests_hangfs_LDADD = $(FUSE_LIBS)
endif
