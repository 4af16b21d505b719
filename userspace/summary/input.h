/* SPDX-License-Identifier: GPL-2.0-or-later */
#ifndef PINFOLD_SUMMARY_INPUT_H
#define PINFOLD_SUMMARY_INPUT_H

#include "held/permit.h"
#include "keeper/keeper.h"
#include "rules/facts.h"
#include "rules/rulebook.h"

/* What the summary needs to know about a run, besides its log. Everything is borrowed. */
struct pinfold_summary_input {
	const char *label_name;
	enum pinfold_mode mode;
	const struct pinfold_facts *facts;
	const char *preset_dir;
	const char *project_policy; /* its path, whether or not it exists; or NULL */
	const struct pinfold_rulebook *book;
	const struct pinfold_held_rules *rules; /* NULL if the command never ran */
	const char *versions; /* its folder in the store; NULL if it changed nothing that is kept */
	bool discards; /* its changes are about to be undone */
	struct pinfold_keeper *keeper; /* NULL if the command never ran */
};

#endif
