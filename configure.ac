AC_PREREQ([2.69])
AC_INIT([Plait MPI], [0.1.0], [], [plait])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_SRCDIR([native/base/object.h])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([1.16 foreign subdir-objects tar-pax -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_PROG_FC
AC_PROG_LN_S
AM_PATH_PYTHON([3.9])
PKG_CHECK_MODULES([HWLOC], [hwloc >= 2.0])
PKG_CHECK_MODULES([LIBEVENT], [libevent_core >= 2.1])

AC_PATH_PROG([JAVAC], [javac])
AC_PATH_PROG([JAR], [jar])
plait_jdk=$(dirname "$(dirname "$(readlink -f "$JAVAC")")")
AC_SUBST([JNI_CPPFLAGS], ["-isystem $plait_jdk/include -isystem $plait_jdk/include/linux"])
AM_CONDITIONAL([WITH_JAVA], [test -n "$JAVAC"])
AM_CONDITIONAL([WITH_FORTRAN], [test -n "$FC"])
AC_SUBST([BIN_TO_LIB], [../lib])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
