libplait_so_0_SOURCES += \
	native/comm/argument.h \
	native/comm/attribute.c \
	native/comm/attribute.h \
	native/comm/cart.c \
	native/comm/comm.c \
	native/comm/comm.h \
	native/comm/dims.c \
	native/comm/errhandler.c \
	native/comm/errhandler.h \
	native/comm/error_classes.def \
	native/comm/error_code.c \
	native/comm/error_code.h \
	native/comm/graph.c \
	native/comm/group.c \
	native/comm/group.h \
	native/comm/group_algebra.c \
	native/comm/heap.c \
	native/comm/heap.h \
	native/comm/info.c \
	native/comm/info.h \
	native/comm/info_process.c \
	native/comm/region.c \
	native/comm/region.h \
	native/comm/topology.c \
	native/comm/topology.h \
	native/comm/topology_data.h
