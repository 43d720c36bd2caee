libplait_so_0_SOURCES +=
