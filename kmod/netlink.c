// SPDX-License-Identifier: GPL-2.0-only
/* The generic netlink family. Handlers run in the sender's own context. */
#include <linux/file.h>
#include <linux/module.h>
#include <linux/slab.h>
#include <net/genetlink.h>

#include "decide.h"
#include "hold.h"
#include "keep_question.h"
#include "memory.h"
#include "netlink.h"
#include "proof.h"
#include "record.h"
#include "registry.h"
#include "superblock.h"

/* Room for every attribute of a reply but the records. */
#define REPLY_SIZE 256

static struct genl_family family;

static const struct nla_policy object_policy[PINFOLD_OBJECT_A_MAX + 1] = {
	[PINFOLD_OBJECT_A_KIND] = NLA_POLICY_RANGE(NLA_U32, PINFOLD_OBJECT_ANCHOR,
						   PINFOLD_OBJECT_STREAM),
	[PINFOLD_OBJECT_A_FD] = { .type = NLA_U32 },
	[PINFOLD_OBJECT_A_PATH] = { .type = NLA_NUL_STRING, .len = PINFOLD_PATH_MAX - 1 },
	[PINFOLD_OBJECT_A_RIGHTS] = NLA_POLICY_MASK(NLA_U32,
						    PINFOLD_RIGHT_READ | PINFOLD_RIGHT_WRITE),
};

static const struct nla_policy attribute_policy[PINFOLD_A_MAX + 1] = {
	[PINFOLD_A_ID] = { .type = NLA_U64 },
	[PINFOLD_A_NAME] = { .type = NLA_NUL_STRING, .len = PINFOLD_NAME_MAX - 1 },
	[PINFOLD_A_OWNER] = { .type = NLA_U32 },
	[PINFOLD_A_CGROUP_FD] = { .type = NLA_U32 },
	[PINFOLD_A_TABLE_FD] = { .type = NLA_U32 },
	[PINFOLD_A_FLAGS] = NLA_POLICY_MASK(NLA_U32, PINFOLD_LABEL_ALL),
	[PINFOLD_A_OBJECT] = NLA_POLICY_NESTED(object_policy),
	[PINFOLD_A_SEQ] = { .type = NLA_U64 },
	[PINFOLD_A_TEXT] = { .type = NLA_BINARY, .len = PINFOLD_TEXT_MAX },
	[PINFOLD_A_VERDICT] = NLA_POLICY_MAX(NLA_U32, PINFOLD_VERDICT_WOULD_DENY),
	[PINFOLD_A_FILE_FD] = { .type = NLA_U32 },
	[PINFOLD_A_SIBLINGS] = { .type = NLA_BINARY, .len = PINFOLD_SIBLINGS_MAX * sizeof(u64) },
	[PINFOLD_A_BURST] = { .type = NLA_FLAG },
};

static int refuse_labelled(u8 command, struct netlink_ext_ack *extack)
{
	const struct pinfold_policy *policy;
	int error = 0;

	rcu_read_lock();
	policy = pinfold_current_policy();
	if (policy) {
		NL_SET_ERR_MSG(extack, "nothing inside a label can start or change one");
		error = pinfold_decide_op(policy, PINFOLD_OP_CONTROL, PINFOLD_CAUSE_INTEGRITY,
					  command);
	}
	rcu_read_unlock();
	return error;
}

/* Checks both the socket's creator and the sender, who might be a tricked set-uid program. */
static bool owns(const struct sk_buff *skb, const struct pinfold_label *label)
{
	return (uid_eq(current_euid(), label->owner) &&
		uid_eq(NETLINK_CB(skb).sk->sk_uid, label->owner)) ||
	       netlink_capable(skb, CAP_SYS_ADMIN);
}

static int check_attributes(struct genl_info *info, u32 required, u32 optional)
{
	for (int type = PINFOLD_A_ID; type <= PINFOLD_A_MAX; type++) {
		if (required & BIT(type) && GENL_REQ_ATTR_CHECK(info, type)) {
			GENL_SET_ERR_MSG(info, "an attribute that the command needs is missing");
			return -EINVAL;
		}
		if (info->attrs[type] && !((required | optional) & BIT(type))) {
			NL_SET_ERR_MSG_ATTR(info->extack, info->attrs[type],
					    "the command doesn't take this attribute");
			return -EINVAL;
		}
	}
	return 0;
}

static struct pinfold_policy *read_policy(struct genl_info *info, struct cgroup *cgroup)
{
	struct file *file = fget(nla_get_u32(info->attrs[PINFOLD_A_TABLE_FD]));
	struct pinfold_policy *policy;

	if (!file) {
		GENL_SET_ERR_MSG(info, "the table's descriptor is not open");
		return ERR_PTR(-EBADF);
	}
	policy = pinfold_policy_read(file, cgroup, info->extack);
	fput(file);
	return policy;
}

static int add_object(struct pinfold_label *label, const struct nlattr *nest,
		      struct netlink_ext_ack *extack)
{
	struct nlattr *attrs[PINFOLD_OBJECT_A_MAX + 1], *detail;
	const char *path = "";
	u32 kind, rights = 0;
	struct file *file;
	int error;

	error = nla_parse_nested(attrs, PINFOLD_OBJECT_A_MAX, nest, object_policy, extack);
	if (error)
		return error;
	kind = attrs[PINFOLD_OBJECT_A_KIND] ? nla_get_u32(attrs[PINFOLD_OBJECT_A_KIND]) : 0;
	detail = attrs[kind == PINFOLD_OBJECT_STREAM ? PINFOLD_OBJECT_A_RIGHTS :
						       PINFOLD_OBJECT_A_PATH];
	if (!kind || !detail || !attrs[PINFOLD_OBJECT_A_FD]) {
		NL_SET_ERR_MSG_ATTR(extack, nest, "an object lacks an attribute that it needs");
		return -EINVAL;
	}

	if (kind == PINFOLD_OBJECT_STREAM) {
		rights = nla_get_u32(detail);
	} else if (strcmp(nla_data(detail), "/")) {
		path = nla_data(detail);
		if (*path != '/' || path[strlen(path) - 1] == '/') {
			NL_SET_ERR_MSG_ATTR(extack, detail,
					    "a path must begin with a slash, and not end in one");
			return -EINVAL;
		}
	}

	file = fget_raw(nla_get_u32(attrs[PINFOLD_OBJECT_A_FD]));
	if (!file) {
		NL_SET_ERR_MSG_ATTR(extack, nest, "an object's descriptor is not open");
		return -EBADF;
	}
	/* A label may use anonymous files anyway, and many of them share one inode. */
	if (!pinfold_superblock_is_anonymous(file_inode(file)->i_sb))
		error = pinfold_label_add_inode(label, file_inode(file), kind, path, rights);
	fput(file);
	if (error == -ENOSPC)
		NL_SET_ERR_MSG(extack, "the label has too many objects");
	return error;
}

static int add_objects(struct pinfold_label *label, struct genl_info *info)
{
	const struct nlattr *attr;
	int error, left;

	nlmsg_for_each_attr(attr, info->nlhdr, GENL_HDRLEN, left) {
		if (nla_type(attr) != PINFOLD_A_OBJECT)
			continue;
		error = add_object(label, attr, info->extack);
		if (error)
			return error;
	}
	return 0;
}

/* One command in progress. start_reply() leaves room for all that a handler adds to @reply. */
struct call {
	const struct sk_buff *request;
	struct genl_info *info;
	struct pinfold_label *label; /* counted; NULL if the command names none */
	struct sk_buff *reply;
	void *header;
};

static int start_reply(struct call *call, size_t records)
{
	call->reply = genlmsg_new(REPLY_SIZE + records, GFP_KERNEL | __GFP_NOWARN);
	if (!call->reply)
		return -ENOMEM;
	call->header = genlmsg_put_reply(call->reply, call->info, &family, 0,
					 call->info->genlhdr->cmd);
	return 0;
}

static int put_u64(struct sk_buff *message, int type, u64 value)
{
	return nla_put_u64_64bit(message, type, value, PINFOLD_A_PAD);
}

static u64 get_seq(const struct call *call)
{
	return nla_get_u64(call->info->attrs[PINFOLD_A_SEQ]);
}

static u32 get_u32(const struct call *call, int type)
{
	return call->info->attrs[type] ? nla_get_u32(call->info->attrs[type]) : 0;
}

static struct pinfold_label *create_label(struct call *call, struct cgroup *cgroup)
{
	kuid_t owner = make_kuid(current_user_ns(), get_u32(call, PINFOLD_A_OWNER));
	const char *name = nla_data(call->info->attrs[PINFOLD_A_NAME]);
	struct pinfold_policy *policy;

	if (!*name || !uid_valid(owner)) {
		GENL_SET_ERR_MSG(call->info, "a label needs a name and a valid owner");
		return ERR_PTR(-EINVAL);
	}
	policy = read_policy(call->info, cgroup);
	if (IS_ERR(policy))
		return ERR_CAST(policy);
	return pinfold_label_create(name, owner, get_u32(call, PINFOLD_A_FLAGS), cgroup, policy);
}

static int handle_create(struct call *call)
{
	int error = pinfold_proof_check(call->info->extack);
	struct pinfold_label *label;
	struct cgroup *cgroup;

	if (error)
		return error;
	cgroup = cgroup_get_from_fd(get_u32(call, PINFOLD_A_CGROUP_FD));
	if (IS_ERR(cgroup)) {
		GENL_SET_ERR_MSG(call->info, "the descriptor is not that of a cgroup v2 directory");
		return PTR_ERR(cgroup);
	}
	label = create_label(call, cgroup);
	cgroup_put(cgroup);
	if (IS_ERR(label))
		return PTR_ERR(label);
	call->label = label;

	mutex_lock(&label->lock);
	error = add_objects(label, call->info);
	mutex_unlock(&label->lock);
	error = error ?: start_reply(call, 0);
	error = error ?: pinfold_registry_bind(label, call->info->extack);
	return error ?: put_u64(call->reply, PINFOLD_A_ID, label->id);
}

static int handle_update(struct call *call)
{
	struct pinfold_label *label = call->label;
	struct pinfold_policy *policy = NULL;
	int error = start_reply(call, 0);

	if (error)
		return error;
	if (call->info->attrs[PINFOLD_A_TABLE_FD])
		policy = read_policy(call->info, label->cgroup);
	if (IS_ERR(policy))
		return PTR_ERR(policy);

	mutex_lock(&label->lock);
	error = add_objects(label, call->info);
	if (error)
		kvfree(policy);
	else if (policy)
		error = pinfold_label_swap(label, policy);
	nla_put_u32(call->reply, PINFOLD_A_GENERATION,
		    pinfold_label_policy_locked(label)->generation);
	mutex_unlock(&label->lock);
	pinfold_questions_wake_all(&label->questions);
	return error;
}

static int handle_unbind(struct call *call)
{
	pinfold_registry_unbind(call->label);
	return 0;
}

static int handle_destroy(struct call *call)
{
	int error = pinfold_registry_destroy(call->label);

	if (error == -EBUSY)
		GENL_SET_ERR_MSG(call->info, "the label is bound to a cgroup that still exists");
	else
		pinfold_keep_questions_end_burst(&call->label->questions);
	return error;
}

static int describe(struct sk_buff *message, struct pinfold_label *label)
{
	u32 state = atomic_read(&label->state), mode, generation;
	const struct pinfold_policy *policy;

	rcu_read_lock();
	policy = rcu_dereference(label->policy);
	mode = policy->dfa.table->mode;
	generation = policy->generation;
	rcu_read_unlock();
	if (pinfold_label_ended(label))
		state |= PINFOLD_STATE_ENDED;

	if (put_u64(message, PINFOLD_A_ID, label->id) ||
	    nla_put_string(message, PINFOLD_A_NAME, label->name) ||
	    nla_put_u32(message, PINFOLD_A_OWNER,
			from_kuid_munged(current_user_ns(), label->owner)) ||
	    put_u64(message, PINFOLD_A_CGROUP_ID, cgroup_id(label->cgroup)) ||
	    nla_put_u32(message, PINFOLD_A_MODE, mode) ||
	    nla_put_u32(message, PINFOLD_A_GENERATION, generation) ||
	    nla_put_u32(message, PINFOLD_A_STATE, state) ||
	    put_u64(message, PINFOLD_A_SEQ, READ_ONCE(label->audit.seq)) ||
	    put_u64(message, PINFOLD_A_BYTES, atomic_long_read(&label->quota.bytes)))
		return -EMSGSIZE;
	return 0;
}

static int handle_get(struct call *call)
{
	return start_reply(call, 0) ?: describe(call->reply, call->label);
}

static int dump_label(struct sk_buff *skb, struct netlink_callback *cb, struct pinfold_label *label)
{
	void *header = genlmsg_put(skb, NETLINK_CB(cb->skb).portid, cb->nlh->nlmsg_seq, &family,
				   NLM_F_MULTI, PINFOLD_CMD_GET);

	if (!header || describe(skb, label)) {
		genlmsg_cancel(skb, header);
		return -EMSGSIZE;
	}
	genlmsg_end(skb, header);
	return 0;
}

static int dump_labels(struct sk_buff *skb, struct netlink_callback *cb)
{
	int error = refuse_labelled(PINFOLD_CMD_GET, cb->extack);
	struct pinfold_label *label;

	if (error)
		return error;
	while (!error && (label = pinfold_registry_get_from(cb->args[0]))) {
		if (owns(cb->skb, label))
			error = dump_label(skb, cb, label);
		if (!error)
			cb->args[0] = label->id + 1;
		pinfold_label_put(label);
	}
	return skb->len;
}

static int handle_subscribe(struct call *call)
{
	pinfold_listener_set(&pinfold_loader, &family, call->info->snd_portid);
	return 0;
}

static int handle_read(struct call *call)
{
	struct pinfold_audit *audit = &call->label->audit;
	u64 seq = get_seq(call);
	size_t size;
	int error;

	mutex_lock(&audit->reader);
	size = pinfold_audit_advance(audit, &seq);
	error = start_reply(call, size);
	if (!error)
		pinfold_audit_copy(audit,
				   nla_data(nla_reserve(call->reply, PINFOLD_A_RECORDS, size)),
				   size);
	mutex_unlock(&audit->reader);
	return error ?: put_u64(call->reply, PINFOLD_A_SEQ, seq);
}

static int handle_cut(struct call *call)
{
	pinfold_label_set_state(call->label, PINFOLD_STATE_CUT);
	return 0;
}

static int handle_note(struct call *call)
{
	const struct nlattr *text = call->info->attrs[PINFOLD_A_TEXT];

	return pinfold_record_note(call->label, get_u32(call, PINFOLD_A_VERDICT), nla_data(text),
				   nla_len(text));
}

static int handle_supervise(struct call *call)
{
	struct pinfold_questions *questions = &call->label->questions;

	pinfold_listener_set(&questions->supervisor, &family, call->info->snd_portid);
	pinfold_keep_questions_repeat_all(questions);
	/* The waiters must now notice this process's exit, and not the earlier supervisor's. */
	pinfold_questions_wake_all(questions);
	return 0;
}

/* Shortens @attr, the last in @message, to @size bytes. That is a multiple of 8. */
static void trim_attribute(struct sk_buff *message, struct nlattr *attr, size_t size)
{
	attr->nla_len = nla_attr_size(size);
	nlmsg_trim(message, nla_data(attr) + size);
}

static int handle_questions(struct call *call)
{
	const size_t room = PINFOLD_BATCH_MAX / 2,
		     id_room = (PINFOLD_KEEP_QUESTIONS_MAX + 1) * sizeof(u64);
	struct pinfold_questions *questions = &call->label->questions;
	bool ended = pinfold_label_ended(call->label);
	int error = start_reply(call, room);
	struct nlattr *attr;
	size_t ids;

	/* The questions get the room that the ids leave. It is enough for the longest one. */
	BUILD_BUG_ON(room - id_room <
		     sizeof(struct pinfold_record) + 3 * PINFOLD_PATH_MAX + PINFOLD_TEXT_MAX);
	if (error)
		return error;
	if (ended)
		pinfold_keep_questions_end_burst(questions);
	attr = nla_reserve(call->reply, PINFOLD_A_UNFINISHED, id_room);
	ids = pinfold_keep_questions_list_unfinished(questions, nla_data(attr));
	trim_attribute(call->reply, attr, ids);
	attr = nla_reserve(call->reply, PINFOLD_A_RECORDS, room - ids);
	trim_attribute(call->reply, attr,
		       pinfold_questions_fetch(questions, nla_data(attr), room - ids, ended));
	return 0;
}

static int seal(struct pinfold_label *label, u64 question_id, struct inode *inode)
{
	int error;

	mutex_lock(&label->lock);
	error = pinfold_label_add_inode(label, inode, PINFOLD_OBJECT_SEAL, "", 0);
	mutex_unlock(&label->lock);
	return error ?: pinfold_question_set_sealed(&label->questions, question_id, inode);
}

static int handle_seal(struct call *call)
{
	struct file *file = fget(get_u32(call, PINFOLD_A_FILE_FD));
	int error = -EBADF;

	/* A seal also holds against other users' labels, so only the file's owner may set it. */
	if (file && S_ISREG(file_inode(file)->i_mode) && file->f_mode & FMODE_WRITE &&
	    uid_eq(file_inode(file)->i_uid, current_fsuid()))
		error = seal(call->label, get_seq(call), file_inode(file));
	else
		GENL_SET_ERR_MSG(call->info, "only your own file, open for writing, can be sealed");
	if (file)
		fput(file);
	return error;
}

/* If there is no memory for them, the label only asks more often. */
static void set_siblings(struct call *call, const struct nlattr *attr)
{
	u64 *siblings = pinfold_memory_alloc(call->label->cgroup, nla_len(attr), GFP_KERNEL);

	if (!siblings)
		return;
	nla_memcpy(siblings, attr, nla_len(attr));
	pinfold_keep_question_set_siblings(&call->label->questions, get_seq(call), siblings,
					   nla_len(attr) / sizeof(*siblings));
}

static int handle_answer(struct call *call)
{
	const struct nlattr *siblings = call->info->attrs[PINFOLD_A_SIBLINGS];
	const struct nlattr *text = call->info->attrs[PINFOLD_A_TEXT];
	u32 verdict = get_u32(call, PINFOLD_A_VERDICT);
	char *reason = NULL;

	if (text && nla_len(text) > PINFOLD_REASON_MAX) {
		NL_SET_ERR_MSG_ATTR(call->info->extack, text, "the reason is too long");
		return -ERANGE;
	}
	if (siblings && nla_len(siblings) % sizeof(u64)) {
		NL_SET_ERR_MSG_ATTR(call->info->extack, siblings, "an inode number has 8 bytes");
		return -EINVAL;
	}
	if (text) {
		reason = pinfold_memory_alloc(call->label->cgroup, nla_len(text) + 1, GFP_KERNEL);
		if (!reason)
			return -ENOMEM;
		nla_strscpy(reason, text, nla_len(text) + 1);
	}
	if (verdict == PINFOLD_VERDICT_WOULD_DENY)
		pinfold_keep_question_repeat(&call->label->questions, get_seq(call));
	else if (verdict == PINFOLD_VERDICT_ALLOW && siblings && nla_len(siblings))
		set_siblings(call, siblings);
	else if (verdict == PINFOLD_VERDICT_ALLOW && call->info->attrs[PINFOLD_A_BURST])
		pinfold_keep_question_allow_burst(&call->label->questions, get_seq(call));
	return pinfold_question_answer(&call->label->questions, get_seq(call),
				       verdict == PINFOLD_VERDICT_ALLOW, reason);
}

/* A mapping of an overlay's file holds only the file on the layer. */
static bool has_writers(const struct file *file)
{
	return inode_is_open_for_write(file_inode(file)) ||
	       inode_is_open_for_write(d_real_inode(file->f_path.dentry));
}

/* A read lease would tell the same, but 9p and NFS grant none, and it holds up other opens. */
static int handle_writers(struct call *call)
{
	struct file *file = fget_raw(get_u32(call, PINFOLD_A_FILE_FD));
	int error = -EBADF;

	if (file && S_ISREG(file_inode(file)->i_mode) &&
	    (file->f_mode & FMODE_READ || uid_eq(file_inode(file)->i_uid, current_fsuid())))
		error = has_writers(file) ? -ETXTBSY : 0;
	else
		GENL_SET_ERR_MSG(call->info, "the file must be regular, and yours or open to read");
	if (file)
		fput(file);
	return error;
}

static int handle_hold(struct call *call)
{
	struct file *file = fget_raw(get_u32(call, PINFOLD_A_FILE_FD));
	struct inode *inode = file ? file_inode(file) : NULL;
	int error = -EBADF;

	if (inode && (S_ISREG(inode->i_mode) || S_ISLNK(inode->i_mode)) &&
	    uid_eq(inode->i_uid, current_fsuid()) &&
	    !pinfold_superblock_is_anonymous(inode->i_sb) &&
	    !pinfold_superblock_is_kernel_interface(inode->i_sb)) {
		mutex_lock(&call->label->lock);
		error = pinfold_hold_add(call->label, inode);
		mutex_unlock(&call->label->lock);
	} else {
		GENL_SET_ERR_MSG(call->info, "only your own file or symbolic link can be held");
	}
	if (file)
		fput(file);
	return error;
}

static int inspect(struct call *call)
{
	struct pinfold_label *label = call->label;

	if (!pinfold_listener_alive(&label->questions.supervisor))
		pinfold_listener_set(&label->inspector, &family, call->info->snd_portid);
	return start_reply(call, 0) ?: put_u64(call->reply, PINFOLD_A_ID, label->id);
}

static int release(struct call *call, const struct inode *inode)
{
	pinfold_hold_release(call->label, inode);
	return 0;
}

/* These find the label by its held file, since it may have been destroyed. */
static int handle_held_file(struct call *call)
{
	struct file *file = fget_raw(get_u32(call, PINFOLD_A_FILE_FD));
	int error = -ENOENT;

	if (!file)
		return -EBADF;
	call->label = pinfold_hold_get_label(file_inode(file));
	if (call->label && !owns(call->request, call->label))
		error = -EPERM;
	else if (call->label && call->info->genlhdr->cmd == PINFOLD_CMD_INSPECT)
		error = inspect(call);
	else if (call->label)
		error = release(call, file_inode(file));
	fput(file);
	return error;
}

#define A(name) BIT(PINFOLD_A_##name)

/* Every operation of the family, by command. */
static const struct operation {
	int (*handle)(struct call *call);
	u32 required; /* attributes */
	u32 optional;
	bool for_owner; /* the label's owner may use it, as well as root */
	int (*dump)(struct sk_buff *skb, struct netlink_callback *cb);
} operations[] = {
	[PINFOLD_CMD_CREATE] = { handle_create, A(NAME) | A(OWNER) | A(CGROUP_FD) | A(TABLE_FD),
				 A(FLAGS) | A(OBJECT) },
	[PINFOLD_CMD_UPDATE] = { handle_update, A(ID), A(TABLE_FD) | A(OBJECT) },
	[PINFOLD_CMD_UNBIND] = { handle_unbind, A(ID) },
	[PINFOLD_CMD_DESTROY] = { handle_destroy, A(ID) },
	[PINFOLD_CMD_GET] = { handle_get, A(ID), .for_owner = true, .dump = dump_labels },
	[PINFOLD_CMD_SUBSCRIBE] = { handle_subscribe },
	[PINFOLD_CMD_READ] = { handle_read, A(ID) | A(SEQ) },
	[PINFOLD_CMD_CUT] = { handle_cut, A(ID) },
	[PINFOLD_CMD_NOTE] = { handle_note, A(ID) | A(TEXT), A(VERDICT), .for_owner = true },
	[PINFOLD_CMD_SUPERVISE] = { handle_supervise, A(ID), .for_owner = true },
	[PINFOLD_CMD_QUESTIONS] = { handle_questions, A(ID), .for_owner = true },
	[PINFOLD_CMD_SEAL] = { handle_seal, A(ID) | A(SEQ) | A(FILE_FD), .for_owner = true },
	[PINFOLD_CMD_ANSWER] = { handle_answer, A(ID) | A(SEQ) | A(VERDICT),
				 A(TEXT) | A(SIBLINGS) | A(BURST), .for_owner = true },
	[PINFOLD_CMD_WRITERS] = { handle_writers, A(ID) | A(FILE_FD), .for_owner = true },
	[PINFOLD_CMD_HOLD] = { handle_hold, A(ID) | A(FILE_FD), .for_owner = true },
	[PINFOLD_CMD_INSPECT] = { handle_held_file, A(FILE_FD), .for_owner = true },
	[PINFOLD_CMD_RELEASE] = { handle_held_file, A(FILE_FD), .for_owner = true },
};

/* Checks the sender and the attributes, and finds the label. Another user's gives ENOENT. */
static int admit(const struct operation *operation, struct call *call)
{
	const struct sk_buff *skb = call->request;
	struct genl_info *info = call->info;
	int error = refuse_labelled(info->genlhdr->cmd, info->extack);
	u64 id;

	if (error)
		return error;
	if (!operation->for_owner && !netlink_capable(skb, CAP_SYS_ADMIN)) {
		GENL_SET_ERR_MSG(info, "the command needs CAP_SYS_ADMIN");
		return -EPERM;
	}
	error = check_attributes(info, operation->required, operation->optional);
	if (error || !info->attrs[PINFOLD_A_ID])
		return error;

	id = nla_get_u64(info->attrs[PINFOLD_A_ID]);
	call->label = pinfold_registry_get_from(id);
	if (!call->label || call->label->id != id || !owns(skb, call->label)) {
		GENL_SET_ERR_MSG(info, "there is no such label");
		return -ENOENT;
	}
	return 0;
}

static int doit(struct sk_buff *skb, struct genl_info *info)
{
	const struct operation *operation = &operations[info->genlhdr->cmd];
	struct call call = { .request = skb, .info = info };
	int error = admit(operation, &call) ?: operation->handle(&call);

	if (call.label)
		pinfold_label_put(call.label);
	if (error == -EDQUOT)
		GENL_SET_ERR_MSG(info, "the owner has too many labels, or too much memory in them");
	if (error || !call.reply) {
		nlmsg_free(call.reply);
		return error;
	}
	genlmsg_end(call.reply, call.header);
	return genlmsg_reply(call.reply, info);
}

/* The same operations as generic netlink wants them, filled in from the table above. */
static struct genl_small_ops small_ops[ARRAY_SIZE(operations)] __ro_after_init;

static struct genl_family family __ro_after_init = {
	.name = PINFOLD_GENL_NAME,
	.version = PINFOLD_GENL_VERSION,
	.module = THIS_MODULE,
	.parallel_ops = true,
	.maxattr = PINFOLD_A_MAX,
	.policy = attribute_policy,
	.small_ops = small_ops,
};

int __init pinfold_netlink_init(void)
{
	for (size_t command = 0; command < ARRAY_SIZE(operations); command++)
		if (operations[command].handle)
			small_ops[family.n_small_ops++] = (struct genl_small_ops){
				.cmd = command,
				.doit = doit,
				.dumpit = operations[command].dump,
			};
	return genl_register_family(&family);
}

void pinfold_netlink_exit(void)
{
	genl_unregister_family(&family);
}
