#include "base/plugin.h"

#include <dlfcn.h>
#include <limits.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "base/param.h"
#include "config.h"

#ifdef PLAIT_DISABLE_DLOPEN
static const bool modules_allowed = false;
#else
static const bool modules_allowed = true;
#endif

static void *open_keeping_signals(const char *path)
{
    struct sigaction before[NSIG];
    bool known[NSIG];
    for (int number = 1; number < NSIG; number++)
        known[number] = sigaction(number, NULL, &before[number]) == 0;

    void *module = dlopen(path, RTLD_NOW | RTLD_LOCAL);

    for (int number = 1; number < NSIG; number++) {
        struct sigaction after;
        if (known[number] && sigaction(number, NULL, &after) == 0 &&
            after.sa_handler != before[number].sa_handler)
            sigaction(number, &before[number], NULL);
    }
    return module;
}

static bool is_in(const char *folder, size_t length, const char *below, const char *symbol,
                  char path[PATH_MAX])
{
    int needed = snprintf(path, PATH_MAX, "%.*s/%s%s.so", (int)length, folder, below, symbol);
    return length > 0 && needed < PATH_MAX && access(path, F_OK) == 0;
}

static bool find_module(const char *symbol, char path[PATH_MAX])
{
    const char *folders = plait_param_text(PLAIT_PARAM_mca_base_component_path);
    while (*folders) {
        size_t length = strcspn(folders, ":");
        if (is_in(folders, length, "", symbol, path))
            return true;
        folders += length + (folders[length] == ':');
    }
    Dl_info library;
    const char *slash = dladdr(&modules_allowed, &library) ? strrchr(library.dli_fname, '/') : NULL;
    return slash &&
           is_in(library.dli_fname, (size_t)(slash - library.dli_fname), "plait/", symbol, path);
}

int plait_plugin_open(const char *framework, const char *name, const void **out)
{
    char symbol[NAME_MAX], path[PATH_MAX];
    snprintf(symbol, sizeof symbol, "plait_%s_%s", framework, name);
    if (!modules_allowed || strchr(symbol, '/') || !find_module(symbol, path)) {
        *out = NULL;
        return PLAIT_OK;
    }
    void *module = open_keeping_signals(path);
    const void *table = module ? dlsym(module, symbol) : NULL;
    if (!table)
        return plait_fail(PLAIT_ERR_OTHER, "cannot load the %s %s: %s", framework, name, dlerror());
    *out = table;
    return PLAIT_OK;
}
