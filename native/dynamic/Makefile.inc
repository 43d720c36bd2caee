libplait_so_0_SOURCES += \
	native/dynamic/connect.h \
	native/dynamic/engine.c \
	native/dynamic/engine.h \
	native/dynamic/environment.c \
	native/dynamic/environment.h \
	native/dynamic/world.c \
	native/dynamic/world.h
