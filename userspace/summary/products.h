/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Tells what tools make, and can make again, from people's work. */
#ifndef PINFOLD_SUMMARY_PRODUCTS_H
#define PINFOLD_SUMMARY_PRODUCTS_H

#include <stdbool.h>

enum pinfold_folder_kind {
	PINFOLD_FOLDER_PLAIN,
	PINFOLD_FOLDER_PACKAGES,
	PINFOLD_FOLDER_BUILD,
	PINFOLD_FOLDER_CACHE,
};

/* A file by which a tool marks its folder, whatever that is called. The last has no name. */
extern const struct pinfold_folder_mark {
	const char *name;
	enum pinfold_folder_kind kind;
} pinfold_folder_marks[];

/* These take the last component of a path. */
enum pinfold_folder_kind pinfold_product_folder(const char *name);
bool pinfold_product_has_name(const char *name);
/* Whether it is a kind of source that builds write too. If git ignores it, a build did. */
bool pinfold_product_may_be_source(const char *name);
/* Whether it is a dotfile that is known to make nothing run. */
bool pinfold_product_is_inert_dotfile(const char *name);

/* These look at the start of the file that @fd reads. They are false if @fd is -1. */
bool pinfold_product_is_compiled(int fd);
bool pinfold_product_says_generated(int fd);

#endif
