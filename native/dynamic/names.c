#include "dynamic/names.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/error.h"
#include "base/list.h"
#include "runtime/client/errand.h"
#include "runtime/wire/registry.h"

/* Two that publish one name at once both see the other, and try again after a pause. */
enum { ATTEMPTS = 4, PAUSE_NS = 2000000 };

struct name {
    struct plait_list list;
    int file;    /* in the host's registry */
    bool shared; /* with the pool */
    char *port;
    char service[];
};

struct search {
    int count, enough;
    char *port; /* gets that of the entry, if it is not NULL */
};

static struct plait_list own = PLAIT_LIST_EMPTY(own);

static struct name *name_at(struct plait_list *link)
{
    return plait_container_of(link, struct name, list);
}

static bool visit(void *state, const struct plait_registry_entry *entry, const char *path)
{
    (void)path;
    struct search *search = state;
    if (search->port)
        snprintf(search->port, PLAIT_MAX_PORT_NAME, "%.*s", PLAIT_MAX_PORT_NAME - 1, entry->value);
    return ++search->count < search->enough;
}

static bool search_host(const char *service, struct search search)
{
    plait_registry_search(PLAIT_SHELF_SERVICES, service, visit, &search);
    return search.count == search.enough;
}

/* `found` gets the port of a lookup. */
static int ask_pool(enum plait_errand_kind kind, const char *service, const char *port, char *found)
{
    struct plait_errand errand;
    struct plait_reader words;
    plait_errand_begin(&errand, kind);
    plait_errand_word(&errand, service);
    plait_errand_word(&errand, port);
    int error = plait_errand_send(&errand);
    if (!error)
        error = plait_errand_await(&errand, &words);
    if (!error && found)
        snprintf(found, PLAIT_MAX_PORT_NAME, "%s", plait_reader_word(&words));
    plait_errand_end(&errand);
    return error;
}

static void forget(struct name *name)
{
    plait_list_remove(&name->list);
    if (name->file >= 0)
        close(name->file);
    free(name);
}

static bool is_withdrawn(const struct name *name)
{
    struct stat status;
    return fstat(name->file, &status) == 0 && status.st_size == 0;
}

static void forget_withdrawn(void)
{
    plait_list_each (link, &own)
        if (is_withdrawn(name_at(link)))
            forget(name_at(link));
}

static int check_texts(const char *service, const char *port)
{
    if (!service || !port)
        return plait_fail(PLAIT_ERR_ARG, "%s is NULL", service ? "port_name" : "service_name");
    if (strlen(service) >= PLAIT_REGISTRY_TEXT)
        return plait_fail(PLAIT_ERR_ARG, "service_name has %zu bytes; the limit is %d",
                          strlen(service), PLAIT_REGISTRY_TEXT - 1);
    if (strlen(port) >= PLAIT_MAX_PORT_NAME)
        return plait_fail(PLAIT_ERR_PORT, "port_name has %zu bytes; the limit is %d", strlen(port),
                          PLAIT_MAX_PORT_NAME - 1);
    return PLAIT_OK;
}

static int publish_on_host(struct name *name)
{
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        name->file = plait_registry_add(PLAIT_SHELF_SERVICES, name->service, name->port);
        if (name->file < 0)
            return plait_fail(PLAIT_ERR_OTHER, "cannot keep the name: %s", strerror(errno));
        if (!search_host(name->service, (struct search){.enough = 2}))
            return PLAIT_OK;
        close(name->file);
        name->file = -1;
        struct timespec now;
        clock_gettime(CLOCK_MONOTONIC, &now);
        nanosleep(&(struct timespec){.tv_nsec = now.tv_nsec * 7919 % PAUSE_NS}, NULL);
        if (search_host(name->service, (struct search){.enough = 1}))
            break;
    }
    return PLAIT_ERR_SERVICE;
}

static int share(struct name *name)
{
    int error = ask_pool(PLAIT_ERRAND_PUBLISH, name->service, name->port, NULL);
    name->shared = !error;
    return error;
}

int plait_name_publish(const char *service_name, struct plait_info *info, const char *port_name)
{
    (void)info;
    int error = check_texts(service_name, port_name);
    if (error)
        return error;
    forget_withdrawn();
    size_t service_size = strlen(service_name) + 1, port_size = strlen(port_name) + 1;
    struct name *name = calloc(1, sizeof *name + service_size + port_size);
    if (!name)
        return plait_fail(PLAIT_ERR_NO_MEM, "no memory for a service name");
    memcpy(name->service, service_name, service_size);
    name->port = memcpy(name->service + service_size, port_name, port_size);
    plait_list_append(&own, &name->list);
    error = publish_on_host(name);
    /* The pool's answer comes after its order to withdraw what another host has unpublished. */
    if (error == PLAIT_ERR_SERVICE && plait_errand_has_listener() &&
        ask_pool(PLAIT_ERRAND_LOOKUP, service_name, "", NULL) == PLAIT_ERR_NAME)
        error = publish_on_host(name);
    if (!error && plait_errand_has_listener())
        error = share(name);
    if (error)
        forget(name);
    if (error == PLAIT_ERR_SERVICE)
        return plait_fail(error,
                          "service_name is \"%.100s\", which is published already; unpublish it or "
                          "choose another",
                          service_name);
    return error;
}

int plait_name_unpublish(const char *service_name, struct plait_info *info, const char *port_name)
{
    (void)info;
    int error = check_texts(service_name, port_name);
    if (error)
        return error;
    bool found = plait_registry_withdraw(PLAIT_SHELF_SERVICES, service_name, port_name);
    forget_withdrawn();
    error = plait_errand_has_listener()
                ? ask_pool(found ? PLAIT_ERRAND_UNPUBLISH : PLAIT_ERRAND_RECALL, service_name,
                           port_name, NULL)
                : PLAIT_ERR_SERVICE;
    if (found || error != PLAIT_ERR_SERVICE)
        return found ? PLAIT_OK : error;
    return plait_fail(error, "service_name is \"%.100s\", which is not published with that port",
                      service_name);
}

int plait_name_lookup(const char *service_name, struct plait_info *info, char *port_name)
{
    (void)info;
    int error = check_texts(service_name, port_name ? "" : NULL);
    if (error)
        return error;
    error = plait_errand_has_listener() ? ask_pool(PLAIT_ERRAND_LOOKUP, service_name, "", port_name)
                                        : PLAIT_ERR_NAME;
    if (!error || search_host(service_name, (struct search){.enough = 1, .port = port_name}))
        return PLAIT_OK;
    if (error != PLAIT_ERR_NAME)
        return error;
    return plait_fail(error,
                      "service_name is \"%.100s\", which none of your processes on this host, in "
                      "this job or in its virtual machine has published",
                      service_name);
}

void plait_names_share(void)
{
    plait_list_each (link, &own)
        if (!name_at(link)->shared && !is_withdrawn(name_at(link)))
            share(name_at(link));
}

void plait_names_stop(void)
{
    plait_list_each (link, &own) {
        struct name *name = name_at(link);
        if (name->shared && !is_withdrawn(name))
            ask_pool(PLAIT_ERRAND_UNPUBLISH, name->service, name->port, NULL);
        forget(name);
    }
}
