/* Error classes, codes and their texts: the standard's, and those that the program adds. */
#ifndef PLAIT_COMM_ERROR_CODE_H
#define PLAIT_COMM_ERROR_CODE_H

int plait_error_class(int errorcode, int *errorclass);

/* For the class that this thread raised last, the text is that fault's description. */
int plait_error_string(int errorcode, char *string, int *resultlen);

int plait_error_add_class(int *errorclass);
int plait_error_add_code(int errorclass, int *errorcode);
int plait_error_add_string(int errorcode, const char *string);
int plait_error_remove_class(int errorclass);
int plait_error_remove_code(int errorcode);
int plait_error_remove_string(int errorcode);

/* The value of MPI_LASTUSEDCODE. */
int plait_error_largest_class(void);

/* The name of a standard class, such as "MPI_ERR_RANK", or NULL. */
const char *plait_error_name(int errorcode);

/* What a code means in general: never NULL. */
const char *plait_error_meaning(int errorcode);

#endif
