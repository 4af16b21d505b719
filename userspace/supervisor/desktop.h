/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef PINFOLD_SUPERVISOR_DESKTOP_H
#define PINFOLD_SUPERVISOR_DESKTOP_H

/* Shows a desktop notification, if it can, that a label waits for approval. Never blocks. */
void pinfold_desktop_notify(const char *label_name);

/* Likewise that its closing summary isn't empty. Waits for up to five seconds. */
void pinfold_desktop_tell_of_summary(const char *label_name);

#endif
