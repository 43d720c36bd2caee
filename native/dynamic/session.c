#include "dynamic/session.h"

#include <stdio.h>

#include "comm/argument.h"
#include "comm/errhandler.h"
#include "comm/info.h"
#include "construct/pset.h"
#include "dynamic/engine.h"
#include "p2p/pool.h"

static int read_thread_level(struct plait_info *info, int *level)
{
    const char *name = plait_info_lookup(info, "thread_level");
    *level = name ? plait_thread_level_named(name) : PLAIT_THREAD_MULTIPLE;
    if (*level == PLAIT_UNDEFINED)
        return plait_fail(PLAIT_ERR_INFO_VALUE,
                          "thread_level is \"%.80s\"; it must be MPI_THREAD_SINGLE, _FUNNELED, "
                          "_SERIALIZED or _MULTIPLE",
                          name);
    return PLAIT_OK;
}

static void destroy_session(struct plait_object *object)
{
    plait_errhandler_drop(object);
    free(plait_container_of(object, struct plait_session, object));
}

int plait_session_init(struct plait_info *info, struct plait_errhandler *errhandler,
                       struct plait_session **session)
{
    int level;
    int error = read_thread_level(info, &level);
    if (error)
        return error;
    struct plait_session *made = plait_allocate(1, sizeof *made, "a session");
    if (!made)
        return PLAIT_ERR_NO_MEM;
    made->thread_level = level;
    error = plait_object_register(&made->object, PLAIT_KIND_SESSION, destroy_session);
    if (error) {
        free(made);
        return error;
    }
    error = plait_errhandler_adopt(&made->object, errhandler);
    /* A level binds one session only: another thread may be funnelling the calls of another. */
    if (!error)
        error = plait_engine_start_session(level == PLAIT_THREAD_SINGLE ? level
                                                                        : PLAIT_THREAD_MULTIPLE);
    if (error) {
        plait_object_release(&made->object);
        return error;
    }
    plait_object_give(&made->object);
    *session = made;
    return PLAIT_OK;
}

int plait_session_finalize(struct plait_session **session)
{
    struct plait_object *object = &(*session)->object;
    int error = plait_object_check_freeable(object, "session");
    if (error)
        return error;
    plait_pools_detach_session(object);
    plait_engine_await_sends();
    plait_engine_stop();
    *session = NULL;
    return plait_object_free_handle(object, "session");
}

int plait_session_get_info(struct plait_session *session, struct plait_info **info_used)
{
    const char *pairs[][2] = {{"thread_level", plait_thread_level_name(session->thread_level)},
                              {"mpi_memory_alloc_kinds", PLAIT_MEMORY_ALLOC_KINDS}};
    return plait_info_from_pairs(pairs, plait_countof(pairs), info_used);
}

int plait_session_get_num_psets(struct plait_session *session, struct plait_info *info,
                                int *npset_names)
{
    (void)session, (void)info;
    *npset_names = PLAIT_PSET_COUNT;
    return PLAIT_OK;
}

int plait_session_get_nth_pset(struct plait_session *session, struct plait_info *info, int n,
                               int *pset_len, char *pset_name)
{
    (void)session, (void)info;
    if (n < 0 || n >= PLAIT_PSET_COUNT)
        return plait_fail(PLAIT_ERR_ARG, "n is %d; the process sets are 0 to %d", n,
                          PLAIT_PSET_COUNT - 1);
    int error = plait_argument_check_array(pset_name, "pset_name", *pset_len, "pset_len");
    if (error)
        return error;
    if (*pset_len > 0)
        plait_argument_copy_string(pset_name, (size_t)*pset_len, plait_pset_name(n));
    *pset_len = (int)strlen(plait_pset_name(n)) + 1;
    return PLAIT_OK;
}

static int find_members(const char *pset_name, struct plait_group **group)
{
    int error = plait_argument_check_string(pset_name, "pset_name");
    if (error)
        return error;
    enum plait_pset pset = plait_pset_named(pset_name);
    if (pset == PLAIT_PSET_COUNT)
        return plait_fail(PLAIT_ERR_ARG, "pset_name is \"%.80s\"; it must be %s, %s or %s",
                          pset_name, plait_pset_name(PLAIT_PSET_WORLD),
                          plait_pset_name(PLAIT_PSET_SELF), plait_pset_name(PLAIT_PSET_SHARED));
    return plait_pset_members(pset, group);
}

int plait_session_get_pset_info(struct plait_session *session, const char *pset_name,
                                struct plait_info **info)
{
    (void)session;
    struct plait_group *group;
    int error = find_members(pset_name, &group);
    if (error)
        return error;
    char size[16];
    snprintf(size, sizeof size, "%d", group->size);
    plait_object_release(&group->object);
    const char *pairs[][2] = {{"mpi_size", size}};
    return plait_info_from_pairs(pairs, 1, info);
}

int plait_group_from_session_pset(struct plait_session *session, const char *pset_name,
                                  struct plait_group **newgroup)
{
    int error = find_members(pset_name, newgroup);
    if (error)
        return error;
    (*newgroup)->session = session->object.index;
    plait_object_give(&(*newgroup)->object);
    return PLAIT_OK;
}

int plait_session_attach_buffer(struct plait_session *session, void *buffer, int64_t size)
{
    return plait_pool_attach(&session->object, buffer, size);
}

int plait_session_detach_buffer(struct plait_session *session, void *buffer_addr, int64_t *size)
{
    return plait_pool_detach(&session->object, buffer_addr, size);
}

int plait_session_flush_buffer(struct plait_session *session)
{
    return plait_pool_flush(&session->object);
}

int plait_session_iflush_buffer(struct plait_session *session, int *request)
{
    return plait_pool_iflush(&session->object, request);
}
