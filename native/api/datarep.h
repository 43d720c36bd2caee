/* A data representation whose functions are a C or Fortran program's. */
#ifndef PLAIT_API_DATAREP_H
#define PLAIT_API_DATAREP_H

#include "api/face.h"

struct plait_face_datarep {
    void *read, *write; /* NULL to move the native bytes */
    void *extent;
    void *extra_state;
    bool large; /* `read` and `write` take an MPI_Count */
    /* The language's ways to call them. */
    int (*convert)(struct plait_face_datarep *datarep, void *function, void *userbuf, int type,
                   int64_t count, void *filebuf, MPI_Offset position);
    int (*measure)(struct plait_face_datarep *datarep, int type, MPI_Aint *extent);
};

int plait_face_register_datarep(const char *name, const struct plait_face_datarep *datarep);

#endif
