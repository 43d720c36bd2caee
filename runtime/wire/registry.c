#include "runtime/wire/registry.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runtime/wire/identity.h"

enum { LABEL_TEXT = 64 };

struct search {
    char link[LABEL_TEXT + 32]; /* what /proc shows for a file of the shelf */
    const char *key;
    plait_registry_visit *visit;
    void *state;
};

/* Containers may share process ids, and still be hosts of their own. */
static const char *make_label(enum plait_shelf shelf, char label[LABEL_TEXT])
{
    snprintf(label, LABEL_TEXT, "plait-registry-1-%d-%016" PRIx64, shelf, plait_identity_host());
    return label;
}

/* As /proc numbers this process, which may be of an outer namespace. */
static pid_t own_id(void)
{
    char text[32] = "";
    return readlink("/proc/self", text, sizeof text - 1) > 0 ? (pid_t)strtol(text, NULL, 10)
                                                             : getpid();
}

int plait_registry_add(enum plait_shelf shelf, const char *key, const char *value)
{
    struct plait_registry_entry entry = {.owner = own_id()};
    snprintf(entry.key, sizeof entry.key, "%s", key);
    snprintf(entry.value, sizeof entry.value, "%s", value);
    char label[LABEL_TEXT];
    int file = memfd_create(make_label(shelf, label), MFD_CLOEXEC);
    if (file < 0 || write(file, &entry, sizeof entry) == sizeof entry)
        return file;
    close(file);
    errno = ENOMEM;
    return -1;
}

/* A forked child has the file too, but is not its owner. */
static bool read_entry(const char *path, pid_t owner, struct plait_registry_entry *entry)
{
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (file < 0)
        return false;
    struct stat status;
    bool whole = fstat(file, &status) == 0 && status.st_uid == geteuid() &&
                 pread(file, entry, sizeof *entry, 0) == sizeof *entry;
    close(file);
    entry->key[sizeof entry->key - 1] = entry->value[sizeof entry->value - 1] = 0;
    return whole && entry->owner == owner;
}

static bool search_process(const struct search *search, pid_t pid)
{
    char path[NAME_MAX + 32];
    int length = snprintf(path, sizeof path, "/proc/%d/fd/", pid);
    struct stat status;
    DIR *files = stat(path, &status) == 0 && status.st_uid == geteuid() ? opendir(path) : NULL;
    if (!files)
        return true;
    bool goes_on = true;
    for (struct dirent *file; goes_on && (file = readdir(files));) {
        char link[sizeof search->link] = "";
        if (readlinkat(dirfd(files), file->d_name, link, sizeof link - 1) < 0 ||
            strcmp(link, search->link) != 0)
            continue;
        snprintf(path + length, sizeof path - length, "%s", file->d_name);
        struct plait_registry_entry entry;
        if (read_entry(path, pid, &entry) && strcmp(entry.key, search->key) == 0)
            goes_on = search->visit(search->state, &entry, path);
    }
    closedir(files);
    return goes_on;
}

void plait_registry_search(enum plait_shelf shelf, const char *key, plait_registry_visit *visit,
                           void *state)
{
    struct search search = {.key = key, .visit = visit, .state = state};
    char label[LABEL_TEXT];
    snprintf(search.link, sizeof search.link, "/memfd:%s (deleted)", make_label(shelf, label));
    DIR *all = opendir("/proc");
    if (!all)
        return;
    for (struct dirent *process; (process = readdir(all));) {
        pid_t pid = (pid_t)strtol(process->d_name, NULL, 10);
        if (pid > 0 && !search_process(&search, pid))
            break;
    }
    closedir(all);
}

static bool withdraw_entry(void *state, const struct plait_registry_entry *entry, const char *path)
{
    const char **value = state;
    if (strcmp(entry->value, *value) == 0 && truncate(path, 0) == 0)
        *value = NULL;
    return *value != NULL;
}

bool plait_registry_withdraw(enum plait_shelf shelf, const char *key, const char *value)
{
    plait_registry_search(shelf, key, withdraw_entry, &value);
    return !value;
}
