pkglibexec_SCRIPTS = epilog/epilog
EXTRA_DIST += epilog/epilog.in
CLEANFILES += epilog/epilog

epilog/epilog: $(srcdir)/epilog/epilog.in Makefile
	$(AM_V_GEN)$(MKDIR_P) epilog && \
	$(SED) -e 's|@sbindir[@]|$(sbindir)|' -e 's|@pkglibexecdir[@]|$(pkglibexecdir)|' \
	    $(srcdir)/epilog/epilog.in >$@.new && chmod +x $@.new && mv $@.new $@
