# Direct launch.
libplait_so_0_SOURCES += \
	%D%/direct.c \
	%D%/neighbours.c %D%/neighbours.h \
	%D%/pmi.c \
	%D%/pmi_text.c %D%/pmi_text.h \
	%D%/store.c %D%/store.h

if WITH_PMIX
module_PROGRAMS += plait/plait_store_pmix.so
plait_plait_store_pmix_so_SOURCES = %D%/pmix.c
plait_plait_store_pmix_so_CPPFLAGS = $(AM_CPPFLAGS) $(PMIX_CFLAGS)
plait_plait_store_pmix_so_LDFLAGS = $(SHARED_LDFLAGS) -Wl,-rpath,'$$ORIGIN/..'
plait_plait_store_pmix_so_LDADD = libplait.so.0 $(PMIX_LIBS)
endif
