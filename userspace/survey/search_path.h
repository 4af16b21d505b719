/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The entries of search paths, such as PATH, as patterns for the folders that they stand for. */
#ifndef PINFOLD_SURVEY_SEARCH_PATH_H
#define PINFOLD_SURVEY_SEARCH_PATH_H

#include "rules/facts.h"

/* A relative or empty @entry depends on the user's current folder, so it matches at any depth. */
void pinfold_search_path_add(struct pinfold_facts *facts, enum pinfold_fact fact,
			     const char *entry);

/* Adds LIBRARY_PATH, from the value of LD_LIBRARY_PATH. */
void pinfold_search_path_add_libraries(struct pinfold_facts *facts, int root,
				       const char *search_path);

#endif
