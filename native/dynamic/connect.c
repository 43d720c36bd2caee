/* Accepting, connecting and joining: the roots get a socket, and introduce their groups over it. */
#include "dynamic/connect.h"

#include <string.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/param.h"
#include "coll/coll.h"
#include "comm/info.h"
#include "dynamic/port_socket.h"

enum { SECOND = 1000000000, MOST_DIGITS = 9 };

static int64_t deadline_in(int64_t span)
{
    return span ? plait_clock_now() + span : 0;
}

/* When the key `timeout`, or else `seconds`, runs out; or 0. strtod would depend on the locale. */
static int read_deadline(struct plait_info *info, int64_t seconds, int64_t *deadline)
{
    static const char digits[] = "0123456789";
    const char *text = plait_info_lookup(info, "timeout");
    *deadline = deadline_in(seconds * SECOND);
    if (!text)
        return PLAIT_OK;
    size_t whole = strspn(text, digits);
    const char *fraction = text + whole + (text[whole] == '.');
    if (whole > MOST_DIGITS || fraction[strspn(fraction, digits)] || (!whole && !*fraction))
        return plait_fail(PLAIT_ERR_INFO_VALUE,
                          "timeout is \"%s\"; it must be a number of seconds, such as 30 or 0.5, "
                          "or 0 for no limit",
                          text);
    int64_t span = 0;
    for (size_t i = 0; i < whole; i++)
        span = 10 * span + (int64_t)(text[i] - '0') * SECOND;
    for (int64_t unit = SECOND / 10; *fraction; unit /= 10)
        span += (*fraction++ - '0') * unit;
    *deadline = deadline_in(span);
    return PLAIT_OK;
}

static int check_group(const struct plait_comm *comm, int root)
{
    int error = plait_comm_check_intra(comm, "comm");
    if (!error && (root < 0 || root >= comm->size))
        return plait_fail(PLAIT_ERR_ROOT, "root is %d; %s has ranks 0 to %d", root,
                          plait_comm_label(comm), comm->size - 1);
    return error;
}

static int introduce(struct plait_comm *comm, int root, int socket, struct plait_comm **newcomm)
{
    struct plait_socket_line line = plait_socket_line(socket);
    int error = plait_introduce(comm, root, &line.line, newcomm);
    plait_port_socket_close(socket);
    return error;
}

static bool has_other_side_died(int error, const struct plait_comm *comm)
{
    return error == PLAIT_ERR_PROC_ABORTED && !comm->is_broken;
}

static int accept_on(const char *port_name, struct plait_info *info,
                     const struct plait_vigil *vigil, int root, struct plait_comm *comm,
                     struct plait_comm **newcomm)
{
    int error = check_group(comm, root);
    if (error)
        return error;
    int64_t deadline = 0;
    int fault = comm->rank == root ? read_deadline(info, 0, &deadline) : PLAIT_OK;
    /* A client that dies on its way in is no fault of the server's. */
    do {
        int socket = -1;
        if (comm->rank == root && !fault)
            fault = plait_port_answer(port_name, deadline, vigil, &socket);
        error = plait_introduce_share_fault(comm, root, fault);
        if (error) {
            plait_port_socket_close(socket);
            return error;
        }
        error = introduce(comm, root, socket, newcomm);
    } while (has_other_side_died(error, comm));
    return error;
}

int plait_comm_accept(const char *port_name, struct plait_info *info, int root,
                      struct plait_comm *comm, struct plait_comm **newcomm)
{
    return accept_on(port_name, info, NULL, root, comm, newcomm);
}

int plait_comm_accept_watching(const char *port_name, const struct plait_vigil *vigil, int root,
                               struct plait_comm *comm, struct plait_comm **newcomm)
{
    return accept_on(port_name, NULL, vigil, root, comm, newcomm);
}

int plait_comm_connect(const char *port_name, struct plait_info *info, int root,
                       struct plait_comm *comm, struct plait_comm **newcomm)
{
    int error = check_group(comm, root);
    /* A server that has taken this job's call should not have to wait for its last rank. */
    if (!error)
        error = plait_coll_barrier(comm, PLAIT_FORM_BLOCKING, NULL);
    if (error)
        return error;
    int socket = -1;
    int64_t deadline, seconds = plait_param_number(PLAIT_PARAM_mpi_connect_timeout);
    if (comm->rank == root && !(error = read_deadline(info, seconds, &deadline)))
        error = plait_port_dial(port_name, deadline, &socket);
    error = plait_introduce_share_fault(comm, root, error);
    if (error) {
        plait_port_socket_close(socket);
        return error;
    }
    error = introduce(comm, root, socket, newcomm);
    return has_other_side_died(error, comm) ? plait_fail(PLAIT_ERR_PORT, "%s", plait_error_text())
                                            : error;
}

int plait_comm_join(int fd, struct plait_comm **intercomm)
{
    struct plait_comm *self = plait_comm_find(PLAIT_COMM_SELF);
    if (!self)
        return plait_object_refuse(PLAIT_COMM_SELF, PLAIT_KIND_COMM, "MPI_COMM_SELF");
    struct sockaddr_storage other;
    int type = 0;
    if (getsockopt(fd, SOL_SOCKET, SO_TYPE, &type, &(socklen_t){sizeof type}) != 0 ||
        type != SOCK_STREAM ||
        getpeername(fd, (struct sockaddr *)&other, &(socklen_t){sizeof other}) != 0)
        return plait_fail(PLAIT_ERR_ARG, "fd is %d; it must be a connected stream socket", fd);
    struct plait_socket_line line = plait_socket_line(fd);
    return plait_introduce(self, 0, &line.line, intercomm);
}
