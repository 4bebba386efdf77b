TEST_TOOLS = tests/workload
tests_workload_LDADD = -lpthread

if HAVE_FUSE
TEST_TOOLS += tests/hangfs
tests_hangfs_CPPFLAGS = $(FUSE_CFLAGS)
tests_hangfs_LDADD = $(FUSE_LIBS)
endif

# tests/run builds these as it needs them.
EXTRA_PROGRAMS = $(TEST_TOOLS)
CLEANFILES += $(EXTRA_PROGRAMS)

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
		--exclude=.deps --exclude=.dirstamp --exclude=tests/workload --exclude=tests/hangfs \
		tests | tar -xf - -C '$(abs_builddir)/$(distdir)' --skip-old-files

# For the scripts.
LINT_CPPFLAGS = $(DEFS) $(DEFAULT_INCLUDES) $(AM_CPPFLAGS) $(FUSE_CFLAGS) $(CPPFLAGS)
built-sources: config.h $(BUILT_SOURCES)
test-tools: $(TEST_TOOLS)
print-%:
	@: $(info $($*))

.PHONY: check-guest bench fuzz built-sources test-tools
