libplait_so_0_SOURCES += \
	%D%/clock.h \
	%D%/compiler.h \
	%D%/error.c %D%/error.h \
	%D%/ints.h \
	%D%/list.h \
	%D%/lock.c %D%/lock.h \
	%D%/log.c %D%/log.h \
	%D%/name.h \
	%D%/object.c %D%/object.h \
	%D%/param.h
