# NOMAD_CHECK_TEST_TOOLS: libraries that only "make check" needs.
AC_DEFUN([NOMAD_CHECK_TEST_TOOLS], [
PKG_CHECK_MODULES([CMOCKA], [cmocka], [have_cmocka=yes], [have_cmocka=no])
PKG_CHECK_MODULES([FUSE], [fuse3], [have_fuse=yes], [have_fuse=no])
AM_CONDITIONAL([HAVE_CMOCKA], [test "x$have_cmocka" = xyes])
AM_CONDITIONAL([HAVE_FUSE], [test "x$have_fuse" = xyes])
])
