//! Formatting, partitioning and writing to a disk.

use hookwell_shell::{Command, Options, Redirect, path, word};

use crate::judge::Judge;

/// How the names of block devices start, under `/dev`.
const DISKS: &str =
    "sd hd vd xvd nvme mmcblk disk rdisk md dm- mapper/ loop nbd mtdblock ada da0 da1 zvol/ block/ root";

pub(crate) fn check(command: &Command, judge: &mut Judge) {
    for redirect in command.redirects {
        if let Redirect::Write(file) | Redirect::Append(file) = redirect {
            check_target("A redirection", file, false, command, judge);
        }
    }
    let (program, args) = (command.program(), command.args());
    let has = |words: &str| args.iter().any(|arg| word::is_in(arg, words));
    let operands = |spec| {
        let options = Options::parse(args, spec);
        if options.has("--harmless") || has("--help --version") { Vec::new() } else { options.operands }
    };
    // Tools made for disks have a device last, and an unknown one is worth asking about.
    let last = |spec| operands(spec).pop();
    let device = |spec| operands(spec).into_iter().find(|operand| operand.starts_with("/dev/")).or_else(|| last(spec));
    let target = match program {
        "dd" | "dcfldd" => args.iter().rev().find_map(|arg| arg.strip_prefix("of=")),
        "mkfs" | "mke2fs" | "mkswap" | "mkdosfs" | "mkntfs" | "newfs" | "blkdiscard" | "pvcreate" => device("-L= -t="),
        _ if program.starts_with("mkfs.") || program.starts_with("newfs_") => device("-L= -n="),
        "wipefs" if ["--all", "--offset"].iter().any(|name| Options::parse(args, "-a|--all -o|--offset").has(name)) => {
            device("-n|--no-act|--harmless")
        }
        "fdisk" | "gdisk" | "cfdisk" | "sfdisk" => {
            device("-l|-d|-J|-s|-F|-V|-x|-n|--list|--dump|--json|--verify|--no-act|--harmless")
        }
        "sgdisk"
            if Options::parse(args, "-Z|-z|-o|-d|-n|-g|--zap-all|--clear|--delete|--new|--write").has("--write") =>
        {
            device("-P|--pretend|--harmless")
        }
        "parted" if has("mklabel mktable mkpart rm resizepart") => device(""),
        "cryptsetup" if has("luksFormat erase luksErase") => device(""),
        "nvme" if has("format sanitize") => device(""),
        "badblocks" if Options::parse(args, "-w").has("-w") => device(""),
        "hdparm" if has("--security-erase --security-erase-enhanced") => device(""),
        "asr" if has("restore") && has("--erase -erase") => {
            judge.object(judge.settings.overwrite_disk, format_args!("`asr` would erase a disk. {INSTEAD}"));
            None
        }
        "diskutil" => {
            let verbs = "erasedisk erasevolume zerodisk randomdisk secureerase partitiondisk reformat deletecontainer \
                         deletevolume";
            if args.iter().take(3).any(|verb| word::is_in(&verb.to_ascii_lowercase(), verbs)) {
                judge.object(judge.settings.overwrite_disk, format_args!("`diskutil` would erase a disk. {INSTEAD}"));
            }
            None
        }
        "tee" | "shred" | "cp" | "ddrescue" => {
            let files = operands("");
            for file in files.iter().skip(usize::from(matches!(program, "cp" | "ddrescue"))) {
                check_target(&format!("`{program}`"), file, false, command, judge);
            }
            None
        }
        _ => None,
    };
    if let Some(target) = target {
        check_target(&format!("`{}`", word::shown(program)), target, true, command, judge);
    }
}

const INSTEAD: &str = "Work on an image file, or ask the user to run this.";

fn check_target(what: &str, target: &str, is_disk_tool: bool, command: &Command, judge: &mut Judge) {
    let joined = path::join(command.cwd, target);
    let named = path::normalize(&joined);
    // Everyday writes are too many to follow the links of each.
    let resolved = if is_disk_tool && !is_disk(&named) { judge.links.follow(&joined).unwrap_or(named) } else { named };
    let in_dev = path::below(&resolved, "/dev");
    let is_wholly_unknown = path::name(target).ends_with(word::is_unknown) && target.starts_with(word::is_unknown);
    if is_disk(&resolved) {
        let disk = word::shown(&resolved);
        judge
            .object(judge.settings.overwrite_disk, format_args!("{what} would overwrite the disk `{disk}`. {INSTEAD}"));
    } else if in_dev.is_some_and(|name| name.starts_with(word::is_mark)) || (is_disk_tool && is_wholly_unknown) {
        let reason = "would overwrite a target that is not known until it runs, and may be a disk. Write the path out.";
        judge.object(judge.settings.unresolved_target, format_args!("{what} {reason}"));
    }
}

fn is_disk(path: &str) -> bool {
    path::below(path, "/dev").is_some_and(|name| DISKS.split(' ').any(|start| name.starts_with(start)))
}
