#include "api/datarep.h"

#include <stdlib.h>

#include "io/datarep.h"

static int convert_read(void *state, void *userbuf, struct plait_datatype *type, int64_t count,
                        void *filebuf, int64_t position)
{
    struct plait_face_datarep *datarep = state;
    return datarep->convert(datarep, datarep->read, userbuf, type->object.index, count, filebuf,
                            position);
}

static int convert_write(void *state, void *userbuf, struct plait_datatype *type, int64_t count,
                         void *filebuf, int64_t position)
{
    struct plait_face_datarep *datarep = state;
    return datarep->convert(datarep, datarep->write, userbuf, type->object.index, count, filebuf,
                            position);
}

static int measure(void *state, struct plait_datatype *type, int64_t *extent)
{
    struct plait_face_datarep *datarep = state;
    MPI_Aint bytes = 0;
    int error = datarep->measure(datarep, type->object.index, &bytes);
    *extent = bytes;
    return error;
}

int plait_face_register_datarep(const char *name, const struct plait_face_datarep *datarep)
{
    struct plait_datarep_callbacks callbacks = {
        datarep->read ? convert_read : NULL, datarep->write ? convert_write : NULL,
        datarep->extent ? measure : NULL, plait_face_keep(datarep, sizeof *datarep), free};
    if (!callbacks.state)
        return PLAIT_ERR_NO_MEM;
    return plait_face_kept(callbacks.state, plait_datarep_register(name, &callbacks));
}
