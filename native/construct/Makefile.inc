libplait_so_0_SOURCES += \
	native/construct/construct.h \
	native/construct/context.c \
	native/construct/context.h \
	native/construct/create.c \
	native/construct/dist_graph.c \
	native/construct/dup.c \
	native/construct/intercomm.c \
	native/construct/introduce.c \
	native/construct/introduce.h \
	native/construct/split.c \
	native/construct/topology.c \
	native/construct/topology.h
