/* Ports, service names and spawning. */
#include <stdlib.h>
#include <string.h>

#include "dynamic/connect.h"
#include "dynamic/names.h"
#include "dynamic/spawn.h"
#include "java/jni/call.h"

/* Returns the port that was opened or looked up. Arguments that a procedure lacks are null. */
JAVA_NATIVE(jbyteArray, portName, jint procedure, jbyteArray service_bytes, jint hints,
            jbyteArray port_bytes)
{
    struct java_call call;
    java_begin(&call, env, JAVA_PROGRESS);
    struct plait_info *info = java_hints(&call, hints);
    char *service = plait_java_text(&call, service_bytes),
         *port = plait_java_text(&call, port_bytes);
    char found[PLAIT_MAX_PORT_NAME] = "";
    if (procedure == mpi_Native_OPEN_PORT)
        JAVA_RUN(&call, "MPI_Open_port", plait_port_open(info, found));
    else if (procedure == mpi_Native_CLOSE_PORT)
        JAVA_RUN(&call, "MPI_Close_port", plait_port_close(port));
    else if (procedure == mpi_Native_PUBLISH_NAME)
        JAVA_RUN(&call, "MPI_Publish_name", plait_name_publish(service, info, port));
    else if (procedure == mpi_Native_UNPUBLISH_NAME)
        JAVA_RUN(&call, "MPI_Unpublish_name", plait_name_unpublish(service, info, port));
    else
        JAVA_RUN(&call, "MPI_Lookup_name", plait_name_lookup(service, info, found));
    free(service);
    free(port);
    java_end(&call, 0);
    return plait_java_bytes(&call, found);
}

JAVA_NATIVE(jint, commConnect, jboolean accept, jbyteArray bytes, jint hints, jint root,
            jint handle)
{
    struct java_call call;
    struct plait_comm *comm = java_begin_on(&call, env, JAVA_PROGRESS, handle), *made = NULL;
    struct plait_info *info = java_hints(&call, hints);
    char *port = plait_java_text(&call, bytes);
    if (accept)
        JAVA_RUN(&call, "MPI_Comm_accept", plait_comm_accept(port, info, root, comm, &made));
    else
        JAVA_RUN(&call, "MPI_Comm_connect", plait_comm_connect(port, info, root, comm, &made));
    free(port);
    return java_end_with(&call, made);
}

/* The handle comes back in an array, since a disconnect that fails may still have freed it. */
JAVA_NATIVE(void, commDisconnect, jint handle, jintArray after)
{
    struct java_call call;
    struct plait_comm *comm = java_begin_on(&call, env, JAVA_PROGRESS, handle);
    int *left = plait_java_ints_out(&call, after);
    JAVA_RUN(&call, "MPI_Comm_disconnect", plait_comm_disconnect(&comm));
    if (left)
        *left = JAVA_HANDLE(comm, PLAIT_COMM_NULL);
    java_end(&call, 0);
}

JAVA_NATIVE(jint, commParent)
{
    struct java_call call;
    java_begin(&call, env, JAVA_RUNNING);
    call.procedure = "MPI_Comm_get_parent";
    return java_end_with(&call, call.error ? NULL : plait_spawn_parents());
}

/* `text` has each command and then its arguments. The columns of `table` are how many arguments
 * each has, its processes and its info. */
static int spawn(bool multiple, char *text, ptrdiff_t count, int *table, int root,
                 struct plait_comm *comm, struct plait_comm **made, int *errcodes)
{
    size_t room = 2 * (size_t)count + 1;
    for (int i = 0; i < count; i++)
        room += (size_t)table[i];
    char **commands = (char **)calloc(room, sizeof *commands);
    char ***lists = (char ***)calloc((size_t)count + 1, sizeof *lists);
    int error = commands && lists ? PLAIT_OK : plait_fail(PLAIT_ERR_NO_MEM, "no memory for argv");
    for (ptrdiff_t i = 0, next = count; commands && lists && i < count; i++, next++) {
        commands[i] = text;
        lists[i] = commands + next;
        text += strlen(text) + 1;
        for (int k = 0; k < table[i]; k++, text += strlen(text) + 1)
            commands[next++] = text;
    }
    if (commands && lists && (multiple || count == 0))
        error =
            plait_comm_spawn_multiple((int)count, commands, lists, table + count,
                                      plait_ints_of(table + 2 * count), root, comm, made, errcodes);
    else if (commands && lists)
        error = plait_comm_spawn(commands[0], lists[0], table[1],
                                 plait_object_find(table[2], PLAIT_KIND_INFO), root, comm, made,
                                 errcodes);
    free((void *)commands);
    free((void *)lists);
    return error;
}

JAVA_NATIVE(jint, commSpawn, jboolean multiple, jbyteArray bytes, jintArray columns, jint root,
            jint handle, jintArray codes)
{
    struct java_call call;
    struct plait_comm *comm = java_begin_on(&call, env, JAVA_PROGRESS, handle), *made = NULL;
    char *text = plait_java_text(&call, bytes);
    int *table = plait_java_ints(&call, columns), *errcodes = plait_java_ints_out(&call, codes);
    int count = table ? java_length(env, columns) / 3 : 0;
    if (count == 1)
        java_hints(&call, table[2]);
    JAVA_RUN(&call, multiple ? "MPI_Comm_spawn_multiple" : "MPI_Comm_spawn",
             spawn(multiple, text, count, table, root, comm, &made, errcodes));
    free(text);
    return java_end_with(&call, made);
}
