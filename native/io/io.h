/* The procedures on files. Offsets count etypes of the view, and displacements and sizes bytes. */
#ifndef PLAIT_IO_IO_H
#define PLAIT_IO_IO_H

#include "comm/comm.h"
#include "io/file.h"
#include "layout/status.h"
#include "layout/view.h"

/* `info` may be NULL, here and below. */
int plait_file_open(struct plait_comm *comm, const char *filename, int amode,
                    struct plait_info *info, struct plait_file **fh);

/* `*fh` becomes NULL once the file is closed, even if closing it revealed a fault. */
int plait_file_close(struct plait_file **fh);
int plait_file_delete(const char *filename, struct plait_info *info);

int plait_file_set_size(struct plait_file *fh, int64_t size);
int plait_file_preallocate(struct plait_file *fh, int64_t size);
int plait_file_get_size(struct plait_file *fh, int64_t *size);
int plait_file_sync(struct plait_file *fh);
int plait_file_get_group(struct plait_file *fh, struct plait_group **group);
int plait_file_get_amode(struct plait_file *fh, int *amode);
int plait_file_set_info(struct plait_file *fh, struct plait_info *info);
int plait_file_get_info(struct plait_file *fh, struct plait_info **info_used);
int plait_file_set_atomicity(struct plait_file *fh, int flag);
int plait_file_get_atomicity(struct plait_file *fh, int *flag);

int plait_file_set_view(struct plait_file *fh, int64_t disp, struct plait_datatype *etype,
                        struct plait_datatype *filetype, const char *datarep,
                        struct plait_info *info);

/* Derived datatypes are new handles. `datarep` has room for PLAIT_MAX_DATAREP_STRING bytes. */
int plait_file_get_view(struct plait_file *fh, int64_t *disp, struct plait_datatype **etype,
                        struct plait_datatype **filetype, char *datarep);
int plait_file_get_type_extent(struct plait_file *fh, struct plait_datatype *datatype,
                               int64_t *extent);
int plait_file_get_byte_offset(struct plait_file *fh, int64_t offset, int64_t *disp);

int plait_file_seek(struct plait_file *fh, int64_t offset, int whence);
int plait_file_seek_shared(struct plait_file *fh, int64_t offset, int whence);
int plait_file_get_position(struct plait_file *fh, int64_t *offset);
int plait_file_get_position_shared(struct plait_file *fh, int64_t *offset);

/* Which of the standard's accesses is meant: a direction plus any of the bits below, but never both
 * AT and SHARED. The "ordered" procedures are SHARED + ALL. */
enum {
    PLAIT_FILE_READ = 0,
    PLAIT_FILE_WRITE = 1,
    PLAIT_FILE_AT = 2,     /* at `offset`, which is otherwise ignored */
    PLAIT_FILE_SHARED = 4, /* at the shared pointer */
    PLAIT_FILE_ALL = 8,    /* collective */
};

/* The combinations, for the table of procedures. */
enum {
    PLAIT_READ = PLAIT_FILE_READ,
    PLAIT_READ_AT = PLAIT_FILE_READ | PLAIT_FILE_AT,
    PLAIT_READ_SHARED = PLAIT_FILE_READ | PLAIT_FILE_SHARED,
    PLAIT_READ_ALL = PLAIT_FILE_READ | PLAIT_FILE_ALL,
    PLAIT_READ_AT_ALL = PLAIT_FILE_READ | PLAIT_FILE_AT | PLAIT_FILE_ALL,
    PLAIT_READ_ORDERED = PLAIT_FILE_READ | PLAIT_FILE_SHARED | PLAIT_FILE_ALL,
    PLAIT_WRITE = PLAIT_FILE_WRITE,
    PLAIT_WRITE_AT = PLAIT_FILE_WRITE | PLAIT_FILE_AT,
    PLAIT_WRITE_SHARED = PLAIT_FILE_WRITE | PLAIT_FILE_SHARED,
    PLAIT_WRITE_ALL = PLAIT_FILE_WRITE | PLAIT_FILE_ALL,
    PLAIT_WRITE_AT_ALL = PLAIT_FILE_WRITE | PLAIT_FILE_AT | PLAIT_FILE_ALL,
    PLAIT_WRITE_ORDERED = PLAIT_FILE_WRITE | PLAIT_FILE_SHARED | PLAIT_FILE_ALL,
};

/* The blocking, nonblocking and split forms. The last two hold the view until they complete. */
int plait_file_access(struct plait_file *fh, int how, int64_t offset, const struct plait_view *buf,
                      struct plait_status *status);
int plait_file_start(struct plait_file *fh, int how, int64_t offset, const struct plait_view *buf,
                     int *request);
int plait_file_begin(struct plait_file *fh, int how, int64_t offset, const struct plait_view *buf);
int plait_file_end(struct plait_file *fh, int how, struct plait_status *status);

#endif
