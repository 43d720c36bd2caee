/* The command plait-dvm. */
#ifndef PLAIT_RUNTIME_LAUNCH_MACHINE_H
#define PLAIT_RUNTIME_LAUNCH_MACHINE_H

/* Takes the words after the command's name, and returns the exit status. */
int plait_machine_main(char **words);

#endif
