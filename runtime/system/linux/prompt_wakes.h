/* For a thread that polls others, and must not depend on them for when it runs. */
#ifndef PROFPYTHON_SYSTEM_LINUX_PROMPT_WAKES_H
#define PROFPYTHON_SYSTEM_LINUX_PROMPT_WAKES_H

/* For the calling thread. */
void prompt_wakes_ask(void);

#endif
