// SPDX-License-Identifier: GPL-2.0-or-later
#include "diff/scratch.h"

#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "git/plumbing.h"
#include "survey/private_folders.h"
#include "util/alloc.h"
#include "util/file.h"
#include "util/path.h"

/* Every label is kept out of the paths that begin so; see PINFOLD_FACT_TMP_ROOT. */
#define FOLDER "/tmp/pinfold-%u+diff.XXXXXX"

#define CONFIG "[core]\nbare = true\nfsync = none\nrepositoryFormatVersion = %d\n%s"
#define CONFIG_SHA256 "[extensions]\nobjectFormat = sha256\n"

static void sweep(const char *folder, int lifeline)
{
	char byte;

	dup2(lifeline, STDIN_FILENO);
	closefrom(STDIN_FILENO + 1);
	while (read(STDIN_FILENO, &byte, 1) < 0 && errno == EINTR)
		;
	pinfold_private_remove_tree(folder);
}

static int start_sweeper(struct pinfold_scratch *scratch)
{
	int ends[2];

	if (pipe2(ends, O_CLOEXEC))
		return -1;
	scratch->sweeper = fork();
	if (!scratch->sweeper) {
		close(ends[1]);
		sweep(scratch->git_dir, ends[0]);
		_exit(EXIT_SUCCESS);
	}
	close(ends[0]);
	scratch->lifeline = ends[1];
	/* Out of reach of Ctrl-C, and of whatever else is sent to the whole job. */
	return scratch->sweeper < 0 ? -1 : setpgid(scratch->sweeper, 0);
}

static int fill(const char *git_dir, bool sha256)
{
	static const char head[] = "ref: refs/heads/none\n";
	char *config __free = pinfold_format(CONFIG, sha256, sha256 ? CONFIG_SHA256 : "");
	int folder __close = open(git_dir, O_PATH | O_DIRECTORY | O_CLOEXEC);

	return folder < 0 || mkdirat(folder, "objects", 0700) || mkdirat(folder, "refs", 0700) ||
	       pinfold_file_replace(folder, "HEAD", 0600, head, strlen(head)) ||
	       pinfold_file_replace(folder, "config", 0600, config, strlen(config));
}

struct pinfold_scratch *pinfold_scratch_make(bool sha256, struct pinfold_error *err)
{
	struct pinfold_scratch *scratch __cleanup(pinfold_scratch_freep) =
		pinfold_alloc(1, sizeof(*scratch));

	scratch->git_dir = pinfold_format(FOLDER, geteuid());
	scratch->lifeline = -1;
	scratch->errors = memfd_create("errors", MFD_CLOEXEC);
	if (scratch->errors < 0 || !mkdtemp(scratch->git_dir) || start_sweeper(scratch) ||
	    fill(scratch->git_dir, sha256)) {
		pinfold_error_errno(err, "can't make a folder in /tmp to compare files in");
		return NULL;
	}
	return pinfold_take(scratch);
}

void pinfold_scratch_free(struct pinfold_scratch *scratch)
{
	pinfold_closep(&scratch->errors);
	pinfold_closep(&scratch->lifeline);
	if (scratch->sweeper > 0)
		TEMP_FAILURE_RETRY(waitpid(scratch->sweeper, NULL, 0));
	free(scratch->git_dir);
	free(scratch);
}

/* Git may die of a full disk. Its message must get through, so that raises no SIGPIPE. */
static ssize_t send_input(void *socket, const char *data, size_t size)
{
	size_t done = 0;

	while (done < size) {
		ssize_t sent = TEMP_FAILURE_RETRY(send(fileno(socket), data + done, size - done,
						       MSG_NOSIGNAL));

		if (sent < 0)
			break;
		done += sent;
	}
	return done;
}

static int end_input(void *socket)
{
	return shutdown(fileno(socket), SHUT_WR);
}

int pinfold_scratch_start(struct pinfold_scratch *scratch, const char *const *args,
			  struct pinfold_scratch_job *job, struct pinfold_error *err)
{
	const cookie_io_functions_t input = { .write = send_input, .close = end_input };
	int ends[2];

	if (ftruncate(scratch->errors, 0) || lseek(scratch->errors, 0, SEEK_SET) ||
	    socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		return pinfold_error_errno(err, "can't start git");
	/*
	 * Git holds the lifeline too. It outlives a killed caller, and would make the folder again.
	 */
	fcntl(scratch->lifeline, F_SETFD, 0);
	job->pid = pinfold_git_start(&(struct pinfold_git_call){ scratch->git_dir, ends[1], ends[1],
								 scratch->errors, 0 },
				     args);
	fcntl(scratch->lifeline, F_SETFD, FD_CLOEXEC);
	close(ends[1]);
	job->out = pinfold_must(fdopen(ends[0], "r"));
	job->in = pinfold_must(fopencookie(job->out, "w", input));
	return 0;
}

static int explain(const struct pinfold_scratch *scratch, struct pinfold_error *err)
{
	char said[256] = "";

	if (errno == ENOEXEC)
		return pinfold_error_code(err, errno,
					  "comparing files needs git, which isn't installed");
	if (pread(scratch->errors, said, sizeof(said) - 1, 0) <= 0)
		return pinfold_error_set(err, "git failed while it compared the files");
	return pinfold_error_set(err, "git can't compare the files in /tmp: %.*s",
				 (int)strcspn(said, "\n"), said);
}

int pinfold_scratch_finish(struct pinfold_scratch *scratch, struct pinfold_scratch_job *job,
			   struct pinfold_buffer *output, struct pinfold_error *err)
{
	char block[BUFSIZ];
	size_t got;

	fclose(job->in);
	while ((got = fread(block, 1, sizeof(block), job->out)))
		if (output)
			pinfold_buffer_add(output, block, got);
	fclose(job->out);
	return pinfold_git_wait(job->pid) ? explain(scratch, err) : 0;
}

int pinfold_scratch_run(struct pinfold_scratch *scratch, const char *const *args,
			struct pinfold_buffer *output, struct pinfold_error *err)
{
	struct pinfold_scratch_job job = {};

	return pinfold_scratch_start(scratch, args, &job, err) ?:
		       pinfold_scratch_finish(scratch, &job, output, err);
}
