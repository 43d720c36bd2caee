#include "runtime/inquest/vitals.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Fields of /proc/PID/stat, counted from 1. */
enum { FIRST_NUMBER = 4, FLAGS = 9, THREADS = 20 };
enum { FLAG_EXITING = 4 };

/* All zero if there is no such process. */
struct vitals {
    char state; /* of its first thread */
    long long fields[THREADS + 1];
};

static struct vitals read_vitals(pid_t pid)
{
    struct vitals vitals = {0};
    char text[512];
    snprintf(text, sizeof text, "/proc/%d/stat", (int)pid);
    FILE *file = fopen(text, "re");
    if (!file)
        return vitals;
    text[fread(text, 1, sizeof text - 1, file)] = '\0';
    fclose(file);
    char *rest = strrchr(text, ')'); /* the name before it may hold anything */
    if (!rest || strlen(rest) < sizeof ") Z")
        return vitals;
    vitals.state = rest[2];
    rest += strlen(") Z");
    for (int field = FIRST_NUMBER; field <= THREADS; field++)
        vitals.fields[field] = strtoll(rest, &rest, 10);
    return vitals;
}

bool plait_vitals_is_dying(pid_t pid)
{
    struct vitals vitals = read_vitals(pid);
    return vitals.fields[FLAGS] & FLAG_EXITING &&
           (vitals.state != 'Z' || vitals.fields[THREADS] > 1);
}

const char *plait_vitals_describe(pid_t pid)
{
    switch (read_vitals(pid).state) {
    case 'R':
        return "waits for no rank: it is computing";
    case 'D':
        return "waits for no rank: it is held up by a disk or a file system";
    case 'T':
    case 't':
        return "is stopped, by a signal or a debugger";
    default:
        return "waits for no rank: it is busy outside MPI, or asleep in a system call";
    }
}
