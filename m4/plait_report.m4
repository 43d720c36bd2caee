# PLAIT_PACKAGE(DEBIAN, FEDORA): the words that tell a user what to install.
AC_DEFUN([PLAIT_PACKAGE], [install $1 (Debian, Ubuntu) or $2 (Fedora, RHEL)])

# PLAIT_MISSING(TEXT): notes a need that is not met. One run of configure reports them all.
AC_DEFUN([PLAIT_MISSING], [plait_missing="$plait_missing
  $1"])

AC_DEFUN([PLAIT_STOP_IF_MISSING],
    [AS_IF([test -n "$plait_missing"], [AC_MSG_ERROR([Plait MPI needs:$plait_missing])])])

# PLAIT_RECORD(NAME, TEXT): defines PLAIT_BUILD_NAME as a C string, for plait_info.
AC_DEFUN([PLAIT_RECORD], [
plait_text=$(printf '%s' "$2" | tr '\n' ' ' | $SED 's/^ *//; s/[[\\"]]/\\&/g')
AC_DEFINE_UNQUOTED([PLAIT_BUILD_$1], ["$plait_text"], [How Plait was built, for plait_info.])
])
