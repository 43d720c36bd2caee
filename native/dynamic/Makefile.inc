libplait_so_0_SOURCES += \
	native/dynamic/abi_fortran.c \
	native/dynamic/connect.c \
	native/dynamic/connect.h \
	native/dynamic/disconnect.c \
	native/dynamic/engine.c \
	native/dynamic/engine.h \
	native/dynamic/environment.c \
	native/dynamic/environment.h \
	native/dynamic/names.c \
	native/dynamic/names.h \
	native/dynamic/port.c \
	native/dynamic/port_dial.c \
	native/dynamic/port_name.c \
	native/dynamic/port_name.h \
	native/dynamic/port_socket.c \
	native/dynamic/port_socket.h \
	native/dynamic/spawn.c \
	native/dynamic/spawn.h \
	native/dynamic/session.c \
	native/dynamic/session.h \
	native/dynamic/world.c \
	native/dynamic/world.h
