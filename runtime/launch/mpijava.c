/* Runs `java` so that it finds the package mpi, just as mpirun would. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "config.h"
#include "runtime/process/java.h"

/* The lib folder of this program's own tree, wherever that has been moved. */
static char *find_libraries(void)
{
    char *tools = realpath("/proc/self/exe", NULL);
    if (!tools)
        return NULL;
    *basename(tools) = 0;
    char *relative = plait_format("%s%s", tools, PLAIT_BIN_TO_LIB);
    char *libraries = realpath(relative, NULL);
    free(relative);
    free(tools);
    return libraries;
}

int main(int argc, char **argv)
{
    char *libraries = find_libraries();
    if (!libraries) {
        fprintf(stderr, "mpijava: cannot find %s from its own folder; run the installed mpijava\n",
                PLAIT_BIN_TO_LIB);
        return 1;
    }
    const char *home = getenv("JAVA_HOME");
    static struct plait_app app;
    app.path = home && *home ? plait_format("%s/bin/java", home) : plait_format("java");
    plait_words_append(&app.arguments, app.path);
    for (int i = 1; i < argc; i++)
        plait_words_append(&app.arguments, argv[i]);
    for (char **variable = environ; *variable; variable++)
        plait_words_append(&app.environment, *variable);
    plait_java_extend(&app, libraries);
    free(libraries);

    execvpe(app.path, app.arguments.items, app.environment.items);
    fprintf(stderr, "mpijava: cannot run %s: %s; set JAVA_HOME or PATH to a JDK, 17 or later\n",
            app.path, strerror(errno));
    return 127;
}
