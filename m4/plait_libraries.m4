# PLAIT_LIBRARY(VARIABLE, MODULE, VERSION, RESULT, DEBIAN, FEDORA)
# Sets VARIABLE_CFLAGS and VARIABLE_LIBS, and the shell variable RESULT to the version found.
AC_DEFUN([PLAIT_LIBRARY], [
PKG_CHECK_MODULES([$1], [$2 >= $3],
    [$4=$($PKG_CONFIG --modversion $2 2>/dev/null || echo "$$1_LIBS")],
    [PLAIT_MISSING([$2 $3 or later: PLAIT_PACKAGE([$5], [$6]), or set PKG_CONFIG_PATH])])
])

AC_DEFUN([PLAIT_LIBRARIES], [
m4_ifndef([PKG_CHECK_MODULES],
    [m4_fatal([pkg-config's macros are missing: install pkgconf, then run autoreconf -i again])])
PLAIT_LIBRARY([HWLOC], [hwloc], [2.0], [plait_hwloc], [libhwloc-dev], [hwloc-devel])
PLAIT_LIBRARY([LIBEVENT], [libevent_core], [2.1], [plait_libevent], [libevent-dev],
    [libevent-devel])
AS_IF([test -z "$PKG_CONFIG$HWLOC_LIBS"],
    [PLAIT_MISSING([pkg-config: PLAIT_PACKAGE([pkgconf], [pkgconf-pkg-config])])])

PKG_CHECK_MODULES([VERBS], [libibverbs],
    [plait_verbs="found, but no transport uses it yet"],
    [plait_verbs="not found (libibverbs-dev or rdma-core-devel); no transport needs it yet"])

# In the C library itself from glibc 2.34 on.
AC_SEARCH_LIBS([dladdr], [dl])
])
