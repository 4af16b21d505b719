/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the supervisor can tell about an open file. */
#ifndef PINFOLD_KEEPER_FILE_FACTS_H
#define PINFOLD_KEEPER_FILE_FACTS_H

struct pinfold_file_facts {
	/* Returns 0 if it has no writer, ETXTBSY if it has, or why that can't be told. */
	int (*writers)(void *data, int fd);
	const char *(*file_system)(void *data, int fd); /* its type, or "" */
	void *data;
};

#endif
