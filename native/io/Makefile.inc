libplait_so_0_SOURCES += \
	%D%/access.c %D%/access.h \
	%D%/collective.c \
	%D%/datarep.c %D%/datarep.h \
	%D%/datarep_layout.c \
	%D%/fault.c \
	%D%/file.c %D%/file.h \
	%D%/hints.c \
	%D%/independent.c \
	%D%/io.h \
	%D%/shared.c %D%/shared.h \
	%D%/strips.c %D%/strips.h \
	%D%/tiling.c %D%/tiling.h \
	%D%/view.c \
	%D%/window.c %D%/window.h
