libplait_so_0_SOURCES += \
	%D%/category.c \
	%D%/control.c \
	%D%/event.c \
	%D%/parts.h \
	%D%/performance.c \
	%D%/tool.c %D%/tool.h
