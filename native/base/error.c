#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static _Thread_local char last_text[PLAIT_MAX_ERROR_STRING];
static _Thread_local int last_class;

void plait_error_describe(int error_class, const char *format, ...)
{
    char text[sizeof last_text];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    memcpy(last_text, text, strlen(text) + 1);
    last_class = error_class;
}

const char *plait_error_text(void)
{
    return last_text;
}

int plait_error_last_class(void)
{
    return last_class;
}
