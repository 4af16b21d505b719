// SPDX-License-Identifier: GPL-2.0-or-later
#include "git/batch.h"

#include <sys/mman.h>

#include "git/plumbing.h"
#include "util/file.h"

int pinfold_git_batch(const char *git_dir, const char *const *args,
		      const struct pinfold_buffer *questions, struct pinfold_buffer *answers)
{
	int input __close = -1;
	size_t size;

	if (questions) {
		input = memfd_create("questions", MFD_CLOEXEC);
		if (input < 0 || pinfold_fd_write(input, questions->data, questions->length) ||
		    lseek(input, 0, SEEK_SET))
			return -1;
	}
	answers->data = pinfold_git_query(git_dir, args, input, &size);
	if (!answers->data)
		return -1;
	answers->length = size;
	answers->capacity = size + 1;
	return 0;
}

char *pinfold_git_batch_next(struct pinfold_buffer *answers, size_t *at, char end)
{
	char *answer, *stop;

	if (*at >= answers->length)
		return NULL;
	answer = answers->data + *at;
	stop = memchr(answer, end, answers->length - *at);
	if (!stop)
		return NULL;
	*stop = '\0';
	*at += stop + 1 - answer;
	return answer;
}
