libplait_so_0_SOURCES += \
	native/construct/construct.h \
	native/construct/context.c \
	native/construct/context.h \
	native/construct/create.c \
	native/construct/dist_graph.c \
	native/construct/dup.c \
	native/construct/from_group.c \
	native/construct/from_group.h \
	native/construct/hardware.h \
	native/construct/intercomm.c \
	native/construct/introduce.c \
	native/construct/introduce.h \
	native/construct/pset.c \
	native/construct/pset.h \
	native/construct/split.c \
	native/construct/split_type.c \
	native/construct/split_type.h \
	native/construct/topology.c \
	native/construct/topology.h

if WITH_MODULES
module_PROGRAMS += plait/plait_hardware_hwloc.so
plait_plait_hardware_hwloc_so_SOURCES = native/construct/hardware_hwloc.c
plait_plait_hardware_hwloc_so_LDFLAGS = $(SHARED_LDFLAGS) -Wl,-rpath,'$$ORIGIN/..'
plait_plait_hardware_hwloc_so_LDADD = libplait.so.0 $(HWLOC_LIBS)
else
libplait_so_0_SOURCES += native/construct/hardware_hwloc.c
libplait_so_0_LDADD += $(HWLOC_LIBS)
endif
AM_CPPFLAGS += $(HWLOC_CFLAGS)
