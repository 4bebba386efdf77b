# NOMAD_CHECK_TEST_TOOLS: libraries that only "make check" needs.
AC_DEFUN([NOMAD_CHECK_TEST_TOOLS], [
PKG_CHECK_MODULES([CMOCKA], [cmocka], [],
    [AC_MSG_NOTICE([cmocka was not found, so "make check" will not work])])
PKG_CHECK_MODULES([FUSE], [fuse3], [have_fuse=yes], [have_fuse=no])
AM_CONDITIONAL([HAVE_FUSE], [test "x$have_fuse" = xyes])
])
