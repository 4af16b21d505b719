/* SPDX-License-Identifier: GPL-2.0-only WITH Linux-syscall-note */
/*
 * The interface between pinfold.ko and userspace: the compiled policy, the
 * audit record and the generic netlink family. Integers are in host order.
 * Numbers are only ever added; unknown flags and attributes are refused.
 */
#ifndef _UAPI_PINFOLD_H
#define _UAPI_PINFOLD_H

#include <linux/types.h>

#define PINFOLD_GENL_NAME    "pinfold"
#define PINFOLD_GENL_VERSION 1

#define PINFOLD_NAME_MAX	 64 /* a label's name, with its NUL */
#define PINFOLD_PATH_MAX	 4096 /* a path in an object or a record */
#define PINFOLD_TEXT_MAX	 8192 /* arguments, or a note, in a record */
#define PINFOLD_REASON_MAX	 512 /* the reason given with an answer */
#define PINFOLD_DEPTH_MAX	 2048 /* folders between a file and its anchor */
#define PINFOLD_STATES_MAX	 65535
#define PINFOLD_ADDRESSES_MAX	 1024
#define PINFOLD_TABLE_MAX	 (16 << 20)
#define PINFOLD_OBJECTS_MAX	 8192 /* given to each label; it can make, and hold, as many */
#define PINFOLD_QUESTIONS_MAX	 64 /* open at once, for each label */
#define PINFOLD_KEEP_QUESTIONS_MAX 1024 /* about keeping; counted apart from those */
#define PINFOLD_SIBLINGS_MAX	 2048 /* more files that one answer lets a label delete */
#define PINFOLD_NOTICES_MAX	 512 /* of a burst's new files, waiting to be fetched */
#define PINFOLD_BATCH_MAX	 61440 /* bytes of records in one reply */
#define PINFOLD_USER_LABELS_MAX	 2048
#define PINFOLD_USER_BYTES_MAX	 (1536 << 20) /* tables, objects and waiting records */
#define PINFOLD_GUARD_SECONDS	 10
#define PINFOLD_APPROVAL_SECONDS 60
#define PINFOLD_BURST_SECONDS	 1

enum pinfold_mode {
	PINFOLD_MODE_MONITOR,
	PINFOLD_MODE_ESSENTIAL,
	PINFOLD_MODE_ENFORCE,
};

/*
 * What a state of the matcher says about the name that led to it.
 *
 * The matcher reads an absolute path byte by byte. A directory's path ends in
 * a slash, any other's does not, and the root is "/". An abstract Unix socket
 * is "@" and its name. No grant implies another, and each restriction beats
 * every grant.
 */
#define PINFOLD_RIGHT_READ    0x0001
#define PINFOLD_RIGHT_WRITE   0x0002
#define PINFOLD_RIGHT_EXEC    0x0004 /* consulted under PINFOLD_TABLE_EXEC_LIST */
#define PINFOLD_RIGHT_MAP     0x0008 /* as code; consulted likewise */
#define PINFOLD_RIGHT_CONNECT 0x0010 /* to a Unix socket outside the label */
#define PINFOLD_RIGHT_WATCH   0x0020 /* reading, linking or renaming it taints the label */
#define PINFOLD_RIGHT_LEAD    0x0040 /* a symbolic link here is protected; a directory stays put */
#define PINFOLD_RIGHT_GUARD   0x0080 /* with WRITE: made, replaced or deleted if the supervisor agrees */
#define PINFOLD_RIGHT_PROTECT 0x0100 /* never changed */
#define PINFOLD_RIGHT_DENY    0x0200 /* never read, run, changed or connected to */
#define PINFOLD_RIGHT_FIXED   0x0400 /* as PROTECT, and in every mode */
#define PINFOLD_RIGHT_HIDDEN  0x0800 /* as DENY, and in every mode */
#define PINFOLD_RIGHT_PINNED  0x1000 /* as LEAD, in every mode, and no directory may move here */
#define PINFOLD_RIGHT_PLAIN   0x2000 /* takes only folders, and regular files with no name elsewhere */
#define PINFOLD_RIGHT_CASELESS 0x4000 /* as PROTECT, in a folder that ignores letter case */
#define PINFOLD_RIGHT_PUBLIC 0x8000 /* only in the second match: it is open on a condition */
#define PINFOLD_RIGHT_ALL 0xffff

/*
 * A path is matched a second time, after this prefix. The first name along it that
 * has PUBLIC there, such as /tmp/NAME, is its entry. If others can't read the entry
 * and it is not the label's own, a name with PUBLIC keeps READ and WRITE only as far
 * as the second match has them too.
 *
 * The condition has a match of its own because each new set of rights in the first
 * costs a copy of all the states for names that hold at any depth.
 */
#define PINFOLD_SECOND_PREFIX "+"

/*
 * Under PINFOLD_TABLE_KEEP, a path that is to change is also matched after this prefix.
 * If it has WANTED there and not WAIVED, the supervisor must first keep its earlier state.
 */
#define PINFOLD_KEEP_PREFIX "="
#define PINFOLD_KEEP_WANTED PINFOLD_RIGHT_WRITE
#define PINFOLD_KEEP_WAIVED PINFOLD_RIGHT_EXEC

#define PINFOLD_TABLE_MAGIC   0x646c6670
#define PINFOLD_TABLE_VERSION 1

#define PINFOLD_TABLE_EXEC_LIST 0x1 /* without it, whatever can be read can be run */
#define PINFOLD_TABLE_ASK	0x2 /* put closed files and addresses to the supervisor */
#define PINFOLD_TABLE_NARROW	0x4 /* a taint ends all but the LASTING addresses */
#define PINFOLD_TABLE_PASSES	0x8 /* it ends with passed[] */
#define PINFOLD_TABLE_KEEP	0x10 /* see PINFOLD_KEEP_PREFIX */
#define PINFOLD_TABLE_HOLD	0x20 /* with KEEP; see PINFOLD_CHANGE_HELD */
#define PINFOLD_TABLE_ALL	0x3f

/*
 * A compiled policy. This header is followed, with no padding, by
 *
 *	struct pinfold_address address[addresses];
 *	__u16 rights[states];
 *	__u16 next[states][classes];
 *	__u16 passed[states];		(only with PINFOLD_TABLE_PASSES)
 *
 * A path that is neither DENY nor HIDDEN also has the passed rights of each state that
 * one of its bytes led to. So places that differ only in those can share their states.
 */
struct pinfold_table {
	__u32 magic;
	__u32 version;
	__u32 flags;
	__u32 mode;
	__u32 states;
	__u32 classes;
	__u32 start;
	__u32 addresses;
	__u8 class_of[256];
};

#define PINFOLD_ADDRESS_LASTING 0x1 /* outlasts a taint */
#define PINFOLD_ADDRESS_PROXY	0x2 /* TCP only, and not recorded: the proxy records it */
#define PINFOLD_ADDRESS_ALL	0x3

/*
 * Opens a range of ports, TCP and UDP, on a network. IPv4 is written mapped
 * (::ffff:0:0/96 is all of it), and only a prefix of 96 or more covers it.
 */
struct pinfold_address {
	__u8 address[16];
	__u16 first_port;
	__u16 last_port;
	__u8 prefix;
	__u8 flags;
	__u16 reserved;
};

/* The comments name the fields of the record that each operation fills in. */
enum pinfold_op {
	PINFOLD_OP_NOTE, /* text */
	PINFOLD_OP_READ, /* target, as do all up to IOCTL; a directory's has no final slash */
	PINFOLD_OP_WRITE,
	PINFOLD_OP_CREATE,
	PINFOLD_OP_MKDIR,
	PINFOLD_OP_SYMLINK, /* text: what the link says */
	PINFOLD_OP_LINK, /* source */
	PINFOLD_OP_RENAME, /* source */
	PINFOLD_OP_DELETE,
	PINFOLD_OP_SETATTR,
	PINFOLD_OP_EXEC, /* text: the arguments, each ending in a NUL */
	PINFOLD_OP_MAP,
	PINFOLD_OP_IOCTL, /* detail: the command */
	PINFOLD_OP_CONNECT, /* target for a Unix socket; else address, port and protocol */
	PINFOLD_OP_ACCEPT, /* address, port and protocol of the peer; detail: the local port */
	PINFOLD_OP_SOCKET, /* detail: family << 16 | type; port: the protocol */
	PINFOLD_OP_SIGNAL, /* peer; detail: the signal */
	PINFOLD_OP_TRACE, /* peer */
	PINFOLD_OP_LIMIT, /* peer, whose limits or scheduling were to change */
	PINFOLD_OP_CAPABILITY, /* detail: its number */
	PINFOLD_OP_MOUNT, /* text: the type of file system */
	PINFOLD_OP_CGROUP,
	PINFOLD_OP_BPF,
	PINFOLD_OP_KEY, /* detail: the serial number */
	PINFOLD_OP_IPC, /* detail: the System V identifier */
	PINFOLD_OP_CONTROL, /* detail: the netlink command */
};

enum pinfold_verdict {
	PINFOLD_VERDICT_ALLOW,
	PINFOLD_VERDICT_DENY,
	PINFOLD_VERDICT_WOULD_DENY,
};

/*
 * Why something is refused, weakest first. Those from MOVE on hold in
 * essential mode too, and those from FIXED on in every mode.
 */
enum pinfold_cause {
	PINFOLD_CAUSE_NONE,
	PINFOLD_CAUSE_CLOSED, /* no rule grants it */
	PINFOLD_CAUSE_UNLISTED, /* not on the closed list of programs */
	PINFOLD_CAUSE_OUTSIDE, /* it belongs to something outside the label */
	PINFOLD_CAUSE_UNSUPPORTED, /* a socket family, protocol or option that can't be judged */
	PINFOLD_CAUSE_TAINTED, /* granted until the label was tainted */
	PINFOLD_CAUSE_MOVE = 16, /* other rights hold at the new place, or it is PLAIN: EXDEV */
	PINFOLD_CAUSE_IOCTL, /* one that isn't known to be harmless */
	PINFOLD_CAUSE_GUARD,
	PINFOLD_CAUSE_LEAD,
	PINFOLD_CAUSE_PROTECT,
	PINFOLD_CAUSE_DENY,
	PINFOLD_CAUSE_FIXED = 32,
	PINFOLD_CAUSE_HIDDEN,
	PINFOLD_CAUSE_INTEGRITY, /* it would lift or leave the label, or change the machine */
	PINFOLD_CAUSE_CUT, /* the label's network was cut */
	PINFOLD_CAUSE_UNNAMED, /* too deep to name, cut off from its parents, or a FAT alias */
	PINFOLD_CAUSE_UNKEPT, /* the file's earlier state isn't kept */
};

/*
 * The detail of a question whose cause is UNKEPT. It also has inode; parent_inode, unless
 * the op is WRITE or SETATTR; and in peer, the low bits of the source's inode number.
 */
#define PINFOLD_CHANGE_CONTENT	0x01 /* the file's bytes may change */
#define PINFOLD_CHANGE_MODE	0x02 /* its mode or owner may */
#define PINFOLD_CHANGE_EXCHANGE 0x04 /* the rename swaps two files */
#define PINFOLD_CHANGE_GUARDED	0x08 /* a guard's question may follow */
#define PINFOLD_CHANGE_UNLINKED 0x10 /* the source, or else the target, has lost that name */
/*
 * The change is to a name that is protected or guarded, or leads to one. ALLOW lets it go ahead
 * if the result is held: a new file is, and PINFOLD_CMD_HOLD must have been sent for any other.
 */
#define PINFOLD_CHANGE_HELD 0x20
#define PINFOLD_CHANGE_MADE 0x40 /* no question, but the notice of a file that a burst has made */

/* In place of a question's id: a burst has notices, or more may come. */
#define PINFOLD_UNFINISHED_BURST 0

#define PINFOLD_RECORD_QUIET	    0x0001 /* a probe that ordinary programs expect to fail */
#define PINFOLD_RECORD_DIRECTORY    0x0002 /* the target, and any source, is one */
#define PINFOLD_RECORD_AT_SOURCE    0x0004 /* the cause lies with the source, not the target */
#define PINFOLD_RECORD_ALIAS	    0x0008 /* text: the name whose rule a hard link shares */
#define PINFOLD_RECORD_TRUNCATED    0x0010 /* a path's middle or the text's end was cut */
#define PINFOLD_RECORD_WATCHED	    0x0020 /* this tainted the label */
#define PINFOLD_RECORD_SOCKET_STDIO 0x0040 /* the program's input or output is an IP socket */
#define PINFOLD_RECORD_ANSWERED	    0x0080 /* the supervisor decided; text: any reason it gave */
#define PINFOLD_RECORD_OWN	    0x0100 /* the peer is the label's own */
#define PINFOLD_RECORD_TIMED_OUT    0x0200 /* the supervisor didn't answer in time */
#define PINFOLD_RECORD_UNASKED	    0x0400 /* the supervisor would have decided, but couldn't be asked */
#define PINFOLD_RECORD_HELD	    0x0800 /* allowed in spite of a rule, because the result is held */

/*
 * An audit record, or a question. It is followed by its strings, in the order
 * of their lengths and with no NUL between them, and padded to 8 bytes.
 *
 * A path that doesn't begin with a slash or "@" lies beneath no anchor. It
 * begins with the type of its file system and a colon.
 */
struct pinfold_record {
	__u64 seq; /* counts a label's events from 1, lost ones too; a question's id */
	__u64 time; /* nanoseconds since the epoch */
	__u32 size; /* with the strings and padding */
	__u32 generation; /* of the policy that judged it */
	__u32 pid; /* 0 for a packet that no process is known to have sent */
	__u32 ppid;
	__u32 uid;
	__u32 peer; /* the pid that the operation was aimed at; the ABI fixes this name */
	__u32 detail;
	__u16 flags;
	__u16 port;
	union {
		__u8 address[16];
		/*
		 * For the supervisor to confirm that the target's path led it to the
		 * right file. A guard question's detail changes whenever that file does.
		 */
		struct {
			__u64 inode; /* 0 if there is none yet */
			__u64 parent_inode;
		};
	};
	__u8 op;
	__u8 verdict;
	__u8 cause;
	__u8 protocol;
	__u16 exe_len;
	__u16 target_len;
	__u16 source_len;
	__u16 text_len;
	__u32 reserved;
};

/*
 * Commands, with their attributes; those in brackets are optional.
 *
 * "Owner" commands serve the label's owner and root; the rest need
 * CAP_SYS_ADMIN. Nothing serves a task inside a label. A descriptor is a
 * number in the sender's table, and those of objects may be O_PATH.
 */
enum pinfold_command {
	PINFOLD_CMD_UNSPEC,
	/* NAME OWNER CGROUP_FD TABLE_FD [FLAGS] [OBJECT]... -> ID. All of it or nothing. */
	PINFOLD_CMD_CREATE,
	/* ID [TABLE_FD] [OBJECT]... -> GENERATION. Adds the objects, then swaps the table. */
	PINFOLD_CMD_UPDATE,
	/* ID. Lifts the label from its cgroup. Its records can still be read. */
	PINFOLD_CMD_UNBIND,
	/* ID. EBUSY while bound to a cgroup that exists. Unread records are dropped. */
	PINFOLD_CMD_DESTROY,
	/* Owner. ID, or a dump -> ID NAME OWNER CGROUP_ID MODE GENERATION STATE SEQ BYTES */
	PINFOLD_CMD_GET,
	/* WAKE for records goes to this socket. Its process and its children are protected. */
	PINFOLD_CMD_SUBSCRIBE,
	/*
	 * ID SEQ -> RECORDS SEQ. Forgets the records up to SEQ, which the caller
	 * has stored, and returns the next ones. Every event up to the SEQ of the
	 * reply is either among them or lost. A reply with no records arms WAKE.
	 */
	PINFOLD_CMD_READ,
	/* From the kernel: ID has records, or questions. After ENOBUFS, read every label. */
	PINFOLD_CMD_WAKE,
	/* ID. Ends the label's network for good, but for its own servers. */
	PINFOLD_CMD_CUT,
	/* Owner. ID TEXT [VERDICT]. Queues a record; one that isn't ALLOW counts as a denial. */
	PINFOLD_CMD_NOTE,
	/* Owner. ID. WAKE for questions goes to this socket. It protects as SUBSCRIBE does. */
	PINFOLD_CMD_SUPERVISE,
	/*
	 * Owner. ID -> RECORDS UNFINISHED. The records are questions not handed out before;
	 * repeat until there are none. The rest are the ids of the UNKEPT questions that
	 * were allowed, and whose changes may still be under way or to come.
	 */
	PINFOLD_CMD_QUESTIONS,
	/*
	 * Owner. ID SEQ FILE_FD. Seals a file against every label, as the only one
	 * that the guarded rename or link in question SEQ may move.
	 */
	PINFOLD_CMD_SEAL,
	/*
	 * Owner. ID SEQ VERDICT [TEXT] [SIBLINGS] [BURST]. ENOENT once the question has lapsed.
	 * For an UNKEPT question, WOULD_DENY means "ask again", and SIBLINGS are more files
	 * in the target's folder that the label may delete with no question. With BURST it
	 * may make files there, until PINFOLD_BURST_SECONDS after the question's time.
	 */
	PINFOLD_CMD_ANSWER,
	/* Owner. ID FILE_FD. ETXTBSY if a descriptor or a mapping can write to that regular file. */
	PINFOLD_CMD_WRITERS,
	/*
	 * Owner. ID FILE_FD. Holds a file or a symbolic link: only the label and its supervisor can
	 * open or follow it. That outlasts the label. EBUSY if another label holds it.
	 */
	PINFOLD_CMD_HOLD,
	/*
	 * Owner. FILE_FD -> ID of the label that holds it; or ENOENT. If the label's supervisor is
	 * gone, the sender can open the label's held files from now on.
	 */
	PINFOLD_CMD_INSPECT,
	/* Owner. FILE_FD. Ends the hold. */
	PINFOLD_CMD_RELEASE,
};

#define PINFOLD_LABEL_UNPRIVILEGED 0x1 /* no task in it has a capability on the host */
#define PINFOLD_LABEL_ALL	   0x1

#define PINFOLD_STATE_TAINTED 0x1
#define PINFOLD_STATE_CUT     0x2
#define PINFOLD_STATE_ENDED   0x4 /* unbound, or its cgroup is gone */

enum pinfold_attribute {
	PINFOLD_A_UNSPEC,
	PINFOLD_A_PAD,
	PINFOLD_A_ID, /* u64 */
	PINFOLD_A_NAME, /* string, unique among labels */
	PINFOLD_A_OWNER, /* u32 */
	PINFOLD_A_CGROUP_FD, /* u32 */
	PINFOLD_A_CGROUP_ID, /* u64 */
	PINFOLD_A_TABLE_FD, /* u32: a memfd that holds a struct pinfold_table */
	PINFOLD_A_FLAGS, /* u32: PINFOLD_LABEL_* */
	PINFOLD_A_OBJECT, /* nested, repeated */
	PINFOLD_A_MODE, /* u32 */
	PINFOLD_A_GENERATION, /* u32: 1, and one more for each new table */
	PINFOLD_A_STATE, /* u32: PINFOLD_STATE_* */
	PINFOLD_A_SEQ, /* u64 */
	PINFOLD_A_BYTES, /* u64: kernel memory that the label holds */
	PINFOLD_A_RECORDS, /* binary, aligned to 4 bytes only */
	PINFOLD_A_TEXT, /* binary */
	PINFOLD_A_VERDICT, /* u32 */
	PINFOLD_A_FILE_FD, /* u32 */
	PINFOLD_A_UNFINISHED, /* binary: u64 ids, aligned to 4 bytes only */
	PINFOLD_A_SIBLINGS, /* binary: u64 inode numbers, ascending */
	PINFOLD_A_BURST, /* flag */
	__PINFOLD_A_END
};

#define PINFOLD_A_MAX (__PINFOLD_A_END - 1)

/*
 * Files that a label knows by identity. None keeps its file system mounted.
 * One that is given again keeps its first path.
 *
 * proc, sysfs, cgroup2, devpts and mqueue need no anchor: every instance has
 * the name of its usual mount point.
 */
enum pinfold_object_kind {
	PINFOLD_OBJECT_UNSPEC,
	PINFOLD_OBJECT_ANCHOR, /* is named PATH, and names what lies beneath it */
	PINFOLD_OBJECT_ALIAS, /* has the restrictions of PATH under each of its names */
	PINFOLD_OBJECT_STREAM, /* may be opened again, for the RIGHTS READ or WRITE */
};

enum pinfold_object_attribute {
	PINFOLD_OBJECT_A_UNSPEC,
	PINFOLD_OBJECT_A_KIND, /* u32 */
	PINFOLD_OBJECT_A_FD, /* u32 */
	PINFOLD_OBJECT_A_PATH, /* string: absolute, and only "/" ends in a slash */
	PINFOLD_OBJECT_A_RIGHTS, /* u32 */
	__PINFOLD_OBJECT_A_END
};

#define PINFOLD_OBJECT_A_MAX (__PINFOLD_OBJECT_A_END - 1)

#endif
