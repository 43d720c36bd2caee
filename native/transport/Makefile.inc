libplait_so_0_SOURCES += \
	%D%/registry.c %D%/registry.h \
	%D%/self/self.c %D%/self/self.h \
	%D%/shm/segment.c %D%/shm/segment.h \
	%D%/shm/shm.c %D%/shm/shm.h \
	%D%/transport.h
