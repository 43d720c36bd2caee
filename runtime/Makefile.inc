libplait_so_0_SOURCES += \
	%D%/client/backend.h \
	%D%/client/client.c %D%/client/client.h \
	%D%/client/daemon.c \
	%D%/client/foreign.c \
	%D%/client/singleton.c \
	%D%/wire/contact.c %D%/wire/contact.h \
	%D%/wire/frame.c %D%/wire/frame.h \
	%D%/wire/identity.c %D%/wire/identity.h \
	%D%/wire/link.c %D%/wire/link.h

bin_PROGRAMS += mpirun
mpirun_SOURCES = \
	%D%/daemon/cards.c %D%/daemon/cards.h \
	%D%/daemon/daemon.c %D%/daemon/daemon.h \
	%D%/daemon/input.c %D%/daemon/input.h \
	%D%/daemon/job.c %D%/daemon/job.h \
	%D%/daemon/output.c %D%/daemon/output.h \
	%D%/daemon/process.c %D%/daemon/process.h \
	%D%/daemon/server.c %D%/daemon/server.h \
	%D%/daemon/sink.c %D%/daemon/sink.h \
	%D%/daemon/timer.h \
	%D%/daemon/words.c %D%/daemon/words.h \
	%D%/launch/app.c %D%/launch/app.h \
	%D%/launch/java.c %D%/launch/java.h \
	%D%/launch/main.c \
	%D%/launch/options.c %D%/launch/options.h \
	%D%/place/hosts.c \
	%D%/place/place.c %D%/place/place.h
mpirun_CPPFLAGS = $(AM_CPPFLAGS) $(HWLOC_CFLAGS) $(LIBEVENT_CFLAGS)
mpirun_LDFLAGS = $(TOOL_LDFLAGS)
mpirun_LDADD = libplait.so.0 $(HWLOC_LIBS) $(LIBEVENT_LIBS)

INSTALL_HOOKS += install-mpiexec
UNINSTALL_HOOKS += uninstall-mpiexec

install-mpiexec:
	$(MKDIR_P) "$(DESTDIR)$(bindir)"
	ln -sf mpirun "$(DESTDIR)$(bindir)/mpiexec"

uninstall-mpiexec:
	rm -f "$(DESTDIR)$(bindir)/mpiexec"
