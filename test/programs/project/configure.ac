AC_INIT([shapes], [1])
AM_INIT_AUTOMAKE([foreign subdir-objects])
AC_PROG_CC
AC_PROG_CXX
LT_INIT([disable-static])
AC_CHECK_FUNC([no_such_routine], [AC_MSG_ERROR([a trial gave the wrong answer])])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
