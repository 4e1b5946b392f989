/* --prof-attach: a profpython that runs no Python, but becomes the program that attaches. */
#ifndef PROFPYTHON_LAUNCHER_ATTACH_ENTRY_H
#define PROFPYTHON_LAUNCHER_ATTACH_ENTRY_H

/* Returns only if the arguments do not ask for that. */
void attach_entry_take(char **arguments);

#endif
