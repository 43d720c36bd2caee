# The generator in native/api fills these templates and writes the entry points.
FORTRAN_TEMPLATES = %D%/base.f90.in %D%/mpi.f90.in %D%/mpi_f08.f90.in %D%/mpif.h.in
FORTRAN_COMPILED = \
	gen/fortran/base.f90 \
	gen/fortran/mpi.f90 \
	gen/fortran/mpi_f08.f90 \
	gen/fortran/mpi_f08_wrappers.f90 \
	gen/fortran/mpi_wrappers.f90 \
	gen/fortran/coll.c \
	gen/fortran/dynamic.c \
	gen/fortran/io.c \
	gen/fortran/other.c \
	gen/fortran/p2p.c \
	gen/fortran/rma.c
FORTRAN_GENERATED = $(FORTRAN_COMPILED) gen/fortran/adapters.h gen/include/mpif.h

EXTRA_DIST += %D%/exports.map

if WITH_FORTRAN
AM_CPPFLAGS += $(FORTRAN_BINDING_CPPFLAGS)
AM_FCFLAGS = -Wall -fPIC -Jgen/include $(WERROR)

sharedlib_PROGRAMS += libplait_fortran.so.0
libplait_fortran_so_0_SOURCES = \
	%D%/adapters.c \
	%D%/arguments.c %D%/arguments.h \
	%D%/attributes.c \
	%D%/polymorphic.c %D%/polymorphic.h \
	%D%/section.c %D%/section.h \
	native/api/face.c
nodist_libplait_fortran_so_0_SOURCES = $(FORTRAN_COMPILED)
# It names the compiler's run-time library even if it calls none of it, so that a bundle has that.
libplait_fortran_so_0_LDFLAGS = $(SHARED_LDFLAGS) -Wl,--no-as-needed -Wl,--version-script=$(srcdir)/%D%/exports.map
libplait_fortran_so_0_LDADD = libmpi_abi.so.1 libplait.so.0
EXTRA_libplait_fortran_so_0_DEPENDENCIES = %D%/exports.map

FORTRAN_MODULES = \
	gen/include/mpi.mod \
	gen/include/mpi_f08.mod \
	gen/include/plait_mpi_base.mod \
	gen/include/plait_mpi_specifics.mod
nodist_include_HEADERS += gen/include/mpif.h $(FORTRAN_MODULES)
CLEANFILES += $(FORTRAN_MODULES) gen/include/plait_mpi_wrapping.mod

# A module file is a by-product of its object.
gen/fortran/mpi.$(OBJEXT) gen/fortran/mpi_wrappers.$(OBJEXT) gen/fortran/mpi_f08.$(OBJEXT) \
gen/fortran/mpi_f08_wrappers.$(OBJEXT): gen/include/plait_mpi_base.mod
gen/include/plait_mpi_base.mod: gen/fortran/base.$(OBJEXT)
	@touch -c $@
gen/include/mpi.mod gen/include/plait_mpi_specifics.mod: gen/fortran/mpi.$(OBJEXT)
	@touch -c $@
gen/include/mpi_f08.mod: gen/fortran/mpi_f08.$(OBJEXT)
	@touch -c $@

INSTALL_HOOKS += install-fortran-link
UNINSTALL_HOOKS += uninstall-fortran-link

install-fortran-link:
	$(MKDIR_P) "$(DESTDIR)$(libdir)"
	cd "$(DESTDIR)$(libdir)" && rm -f libplait_fortran.so && \
	    $(LN_S) libplait_fortran.so.0 libplait_fortran.so

uninstall-fortran-link:
	rm -f "$(DESTDIR)$(libdir)/libplait_fortran.so"
endif
