#include "runtime/process/java.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

static bool is_one_of(const char *word, const char *const *list)
{
    while (*list && strcmp(word, *list) != 0)
        list++;
    return *list != NULL;
}

/* For a program in a module, whose name is at `end`. The JVM uses only the last module path. */
static void add_module(struct plait_words *words, size_t end, const char *jar)
{
    static const char *const module_path[] = {"-p", "--module-path", NULL};
    static const char attached[] = "--module-path=";
    const char *path = NULL;
    for (size_t i = 1; i < end; i++) {
        if (is_one_of(words->items[i - 1], module_path))
            path = words->items[i];
        else if (strncmp(words->items[i], attached, strlen(attached)) == 0)
            path = words->items[i] + strlen(attached);
    }
    plait_words_insert(words, end,
                       plait_format("%s%s%s%s", attached, jar, path ? ":" : "", path ? path : ""));
    plait_words_insert(words, end, plait_format("--add-modules=mpi"));
    plait_words_insert(words, end, plait_format("--enable-native-access=mpi"));
}

static void extend_options(struct plait_words *words, const char *jar, const char *libraries)
{
    static const char *const class_path[] = {"-cp", "-classpath", "--class-path", NULL};
    static const char *const main_module[] = {"-m", "--module", NULL};
    static const char *const attached[] = {"--class-path=", "-Djava.class.path="};
    static const char *const with_value[] = {"-p",
                                             "--module-path",
                                             "--upgrade-module-path",
                                             "--add-modules",
                                             "--limit-modules",
                                             "--add-exports",
                                             "--add-opens",
                                             "--add-reads",
                                             "--patch-module",
                                             "--enable-native-access",
                                             "--source",
                                             NULL};
    /* The JVM's options end at the class or file to run; what follows is the application's. */
    for (size_t i = 1; i < words->count && strchr("-@", *words->items[i]); i++) {
        const char *word = words->items[i];
        if (is_one_of(word, main_module) || strncmp(word, "--module=", strlen("--module=")) == 0) {
            add_module(words, i, jar);
            return;
        }
        if (strcmp(word, "-jar") == 0) {
            /* With -jar, the JVM ignores every class path but the boot loader's. */
            plait_words_insert(words, i++, plait_format("-Xbootclasspath/a:%s", jar));
            plait_words_insert(words, i++, plait_format("-Dsun.boot.library.path=%s", libraries));
        } else if (is_one_of(word, class_path) && ++i < words->count) {
            plait_words_replace(words, i, plait_format("%s:%s", jar, words->items[i]));
        } else if (is_one_of(word, with_value)) {
            i++;
        } else {
            for (size_t k = 0; k < plait_countof(attached); k++) {
                size_t length = strlen(attached[k]);
                if (strncmp(words->items[i], attached[k], length) == 0)
                    plait_words_replace(
                        words, i,
                        plait_format("%s%s:%s", attached[k], jar, words->items[i] + length));
            }
        }
    }
}

void plait_java_extend(struct plait_app *app, const char *libraries)
{
    if (strcmp(basename(app->path), "java") != 0)
        return;
    /* In front, so that it wins over another MPI's jar that an old script names. */
    char *jar = plait_format("%s/mpi.jar", libraries);
    const char *inherited = plait_words_get(&app->environment, "CLASSPATH");
    plait_words_put(&app->environment,
                    plait_format("CLASSPATH=%s:%s", jar, inherited ? inherited : "."));
    extend_options(&app->arguments, jar, libraries);
    /* From JDK 24 on, loading a native library without this leave prints a warning. */
    plait_words_insert(&app->arguments, 1, plait_format("--enable-native-access=ALL-UNNAMED"));
    free(jar);
}
