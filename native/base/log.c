#include "base/log.h"

#include <stdarg.h>
#include <stdio.h>
#include <sys/utsname.h>

static int own_rank = -1;

void plait_log_set_rank(int rank)
{
    own_rank = rank;
}

void plait_log(const char *format, ...)
{
    char text[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);

    struct utsname host;
    uname(&host);
    if (own_rank < 0)
        fprintf(stderr, "[%s] %s\n", host.nodename, text);
    else
        fprintf(stderr, "[%s:%d] %s\n", host.nodename, own_rank, text);
}
