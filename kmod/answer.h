/* SPDX-License-Identifier: GPL-2.0-only */
/* What has become of a question to the supervisor. */
#ifndef PINFOLD_ANSWER_H
#define PINFOLD_ANSWER_H

enum pinfold_answer {
	PINFOLD_ANSWER_PENDING,
	PINFOLD_ANSWER_YES,
	PINFOLD_ANSWER_NO,
	PINFOLD_ANSWER_NONE, /* nobody could be asked */
	PINFOLD_ANSWER_LATE,
};

#endif
