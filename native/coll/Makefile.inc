libplait_so_0_SOURCES += \
	%D%/allgather.c \
	%D%/allreduce.c \
	%D%/alltoall.c \
	%D%/barrier.c \
	%D%/bcast.c \
	%D%/check.c %D%/check.h \
	%D%/coll.h \
	%D%/decide.c %D%/decide.h \
	%D%/gather_scatter.c \
	%D%/leaders.c %D%/leaders.h \
	%D%/neighbor.c \
	%D%/reduce.c \
	%D%/reduce_scatter.c \
	%D%/scan.c \
	%D%/schedule.c %D%/schedule.h \
	%D%/schedule_run.c %D%/schedule_state.h \
	%D%/split.c %D%/split.h \
	%D%/steps.c %D%/steps.h \
	%D%/team.c %D%/team.h \
	%D%/tree.h
