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
