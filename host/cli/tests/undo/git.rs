//! What a repository's settings can do to a snapshot.

use crate::desk::{Desk, Picture, add, has};

#[test]
fn a_snapshot_changes_nothing_in_a_repository_and_runs_none_of_its_programs() {
    let desk = Desk::new(
        r#"printf '#!/bin/sh\ntouch "$HOME/ran"; cat\n' > ~/spy && chmod +x ~/spy
        git init -q ../lib && (cd ../lib && echo a > a && echo '* filter=spy' > .gitattributes && git add . && git commit -qm a)
        git -c protocol.file.allow=always submodule -q add ../lib lib
        echo a > a && echo b > b && printf 'a filter=spy\nb filter=Odd.Name\n' > .gitattributes && git add . && git commit -qm a
        echo staged > c && git add c"#,
    );
    desk.agent("touch first");
    // The config changes after a snapshot has read it.
    desk.sh("for git in 'git' 'git -C lib'; do
            $git config filter.spy.clean ~/spy; $git config filter.spy.required true; $git config core.fsmonitor ~/spy
            $git config include.path ~/included; $git config core.hooksPath ~/hooks; $git config diff.external ~/spy
        done
        mkdir ~/hooks && cp ~/spy ~/hooks/post-index-change; echo x > a; echo y > b; echo z > lib/a");
    desk.agent("touch second");
    desk.sh("git config -f ~/included filter.Odd.Name.process ~/spy; touch .git/index.lock");
    let gits = || {
        let mut picture = Picture::new();
        add(&desk.cwd.join(".git"), "".as_ref(), &mut picture);
        (picture, desk.sh("find .git -printf '%p %T@\n' | sort"))
    };
    let before = gits();
    desk.script("rm a b lib/a");
    assert_eq!(desk.ask("git reset --hard").decision, "deny");
    desk.stop();
    desk.undo(&[]);
    assert_eq!(gits(), before);
    assert_eq!(desk.sh("cat a b lib/a; test ! -e ~/ran"), "x\ny\nz");
    // Plain git does run them.
    desk.sh("git status >/dev/null 2>&1; test -e ~/ran");
}

#[test]
fn the_first_snapshot_copies_no_committed_file_and_no_build_output() {
    let desk = Desk::new(
        "mkdir -p src dist node_modules/a && echo committed-text > src/a && echo dist > .gitignore && git add src .gitignore
        git commit -qm a && echo built-text > dist/a && echo package-text > node_modules/a/b && echo new-text > src/b",
    );
    desk.agent("rm -rf src dist node_modules");
    assert_eq!(
        ["committed-text", "built-text", "package-text", "new-text"].map(|it| desk.holds(it)),
        [false, false, false, true]
    );
    desk.undo(&[]);
    assert_eq!(desk.sh("cat src/*"), "committed-text\nnew-text");
}

const LFS: &str = "git lfs install --local >/dev/null && git lfs track '*.bin' >/dev/null";
const CRYPT: &str = "git-crypt init 2>/dev/null && echo '*.bin filter=git-crypt' > .gitattributes";
const FILTERED: &str =
    "echo first > clean.bin && echo second > edited.bin && echo third > staged.bin && git add . && git commit -qm a
    echo edit >> edited.bin && echo stage >> staged.bin && git add staged.bin && sleep 1 && git status >/dev/null";

#[test]
fn files_of_lfs_and_git_crypt_come_back_as_they_were() {
    for filter in [LFS, CRYPT] {
        for damage in ["git reset -q --hard; rm *.bin", "rm *.bin .gitattributes", "rm *.bin; echo > .gitattributes"] {
            let desk = Desk::new(&format!("{filter}\n{FILTERED}"));
            let before = desk.picture();
            desk.script(damage);
            desk.undo(&["--turn"]);
            desk.is_as(&before);
        }
    }
}

#[test]
fn no_pointer_or_ciphertext_is_written_in_a_files_place() {
    let losses = [
        (LFS, "rm -r .git/lfs/objects"),
        (LFS, "git config --remove-section filter.lfs"),
        (LFS, "git config filter.lfs.process 'git-lfs filter-process --skip'"),
        (CRYPT, "rm -r .git/git-crypt; git config filter.git-crypt.required false"),
        (CRYPT, "git config --remove-section filter.git-crypt"),
    ];
    for (filter, loss) in losses {
        let desk = Desk::new(&format!("{filter}\n{FILTERED}"));
        desk.script(&format!("echo junk > clean.bin; rm edited.bin; {loss}"));
        let ran = desk.hookwell(&["undo", "--yes"]);
        has(&ran.err, &["cannot put back clean.bin"]);
        assert_eq!((ran.code, &*desk.sh("cat clean.bin edited.bin")), (Some(1), "junk\nsecond\nedit"), "{loss}");
    }
}

#[test]
fn changes_that_git_overlooks_are_saved_and_guarded() {
    for flag in ["--assume-unchanged", "--skip-worktree"] {
        let desk = Desk::new(&format!("echo a > a && git add a && git commit -qm a && git update-index {flag} a"));
        assert_eq!(desk.ask("git reset --hard").decision, "pass");
        desk.sh("echo mine > a");
        desk.prompt();
        has(&desk.ask("git reset --hard").reason, &["`a`"]);
        desk.script("git show HEAD:a > a");
        desk.undo(&[]);
        assert_eq!(desk.sh("cat a"), "mine");
    }
}

#[test]
fn conflicts_announced_files_and_a_repository_with_no_commit() {
    let conflict = "echo a > f && git add f && git commit -qm a && git switch -qc b && echo b > f && git commit -qam b
        git switch -q main && echo c > f && git commit -qam c && ! git merge b >/dev/null && echo half > f
        echo n > n && git add -N n";
    let unborn = "rm -rf .git && git init -q --object-format=sha256 && echo a > a && git add a && echo b >> a";
    for (setup, damage) in [(conflict, "git reset -q --hard; rm -f n"), (unborn, "git rm -qf a; git prune")] {
        let desk = Desk::new(setup);
        let before = desk.picture();
        desk.script(damage);
        desk.undo(&[]);
        desk.is_as(&before);
    }
}

#[test]
fn the_index_is_left_alone_while_git_holds_its_lock() {
    let desk = Desk::new("echo a > a && git add a");
    let before = desk.picture();
    desk.script("git reset -q --hard; touch .git/index.lock");
    has(&desk.hookwell(&["undo", "--turn", "--yes"]).err, &["index.lock"]);
    assert_eq!(desk.sh("git ls-files; cat a; rm .git/index.lock"), "a");
    desk.undo(&["--turn"]);
    desk.is_as(&before);
}

#[test]
fn the_lock_of_an_undo_that_was_killed_stops_no_later_one() {
    let desk = Desk::new("echo a > a && git add a");
    let before = desk.picture();
    desk.script("git reset -q --hard; cd .git; cp index .hookwell-a.staged; ln .hookwell-a.staged index.lock");
    desk.undo(&["--turn"]);
    desk.is_as(&before);
    assert_eq!(desk.sh("ls -A .git | grep -e hookwell -e lock; true"), "");
}

#[test]
fn a_file_that_was_ignored_is_not_taken_for_a_new_one() {
    let desk = Desk::new("echo 'local*' > .gitignore && echo data > local.db && mkdir locals && echo x > locals/x");
    let before = desk.picture();
    desk.script("rm .gitignore");
    desk.undo(&[]);
    desk.is_as(&before);
}

#[test]
fn the_commands_that_needed_facts() {
    let desk = Desk::new(
        "mkdir billing && echo a > billing/a && echo f > f && git add . && git commit -qm a && git branch app
        echo old > f && git stash -q && echo mine > billing/a && echo new > staged && git add staged",
    );
    let cases = "deny git checkout billing
        pass git checkout app
        deny git checkout --ours billing/a
        pass git checkout --theirs f
        deny git reset --merge
        deny git restore -U3 billing
        pass git restore staged
        pass git checkout -f f
        pass git checkout -- . ':!billing'
        deny git checkout -- $(git diff --name-only)
        pass git stash && git reset --hard && git stash pop
        deny git stash && git stash pop && git reset --hard
        deny git stash pop && git checkout f
        deny mkdir new && cd new && git reset --hard
        deny cd none; git reset --hard
        pass git clone -q . ../copy && cd ../copy && git reset --hard
        deny git --git-dir=../other/.git checkout -- f";
    for (expected, command) in cases.lines().filter_map(|case| case.trim().split_once(' ')) {
        let answer = desk.ask(command);
        assert_eq!(answer.decision, expected, "{command}: {answer:?}");
    }
}

#[test]
fn what_earlier_commands_of_the_line_save_or_stage() {
    let desk = Desk::new(
        "echo a > a && git add a && git commit -qm a && git switch -qc other && echo b > notes && git add notes && git commit -qm b
        git switch -q main && echo mine > a && echo mine > notes",
    );
    let cases = "pass git add a && git commit -m x && git reset --hard
        pass git add -u && git commit -m x && git reset --hard
        pass git stash push a && git reset --hard
        pass git worktree remove --force ../none || true
        deny git add notes && git commit -m x && git reset --hard
        deny git stash && git add -A && git reset --hard
        deny git checkout other -- notes
        deny git restore -s other notes";
    for (expected, command) in cases.lines().filter_map(|case| case.trim().split_once(' ')) {
        assert_eq!(desk.ask(command).decision, expected, "{command}");
    }
}

#[test]
fn the_users_stash_does_not_become_the_agents_work() {
    let desk = Desk::new("echo a | tee a > b && git add . && git commit -qm a && echo mine > a && git stash -q");
    desk.agent("echo own > b");
    desk.agent("git stash -q");
    desk.agent("git stash pop -q");
    assert_eq!(desk.ask("git checkout b").decision, "pass");
    desk.agent("git stash pop -q");
    assert_eq!(desk.ask("git checkout a").decision, "deny");
    desk.agent("touch c");
    assert_eq!(desk.ask("git checkout a").decision, "deny");
}

#[test]
fn a_named_file_that_git_would_convert_comes_back_to_the_byte() {
    let desk = Desk::new(
        "git config filter.strip.clean 'grep -v OUT'; printf '*.nb filter=strip\\n*.bat text=auto\\n' > .gitattributes
        printf 'code\\nOUT\\n' > a.nb; printf 'x\\r\\n' > a.bat; echo plain-text > a.txt; git add . 2>/dev/null; git commit -qm a; sleep 1; git status",
    );
    let before = desk.picture();
    assert_eq!(desk.agent("rm a.*"), "");
    assert!(!desk.holds("plain-text"));
    desk.undo(&[]);
    desk.is_as(&before);
}

#[test]
fn a_file_of_lfs_that_was_only_touched_is_no_unsaved_work() {
    let desk = Desk::new(&format!("{LFS}\necho one > a.bin; git add .; git commit -qm a; touch -d tomorrow a.bin"));
    assert_eq!(desk.ask("git reset --hard").decision, "pass");
    desk.sh("echo two > a.bin");
    desk.prompt();
    assert_eq!(desk.ask("git reset --hard").decision, "deny");
}

#[test]
fn an_ignored_file_that_a_branch_overwrote_is_not_made_up() {
    let desk = Desk::new(
        "git switch -qc old; echo theirs > cfg; git add cfg; git commit -qm a; git switch -q main; echo cfg > .git/info/exclude; echo mine > cfg",
    );
    desk.agent("git switch -q old");
    desk.agent("git switch -q main");
    has(&desk.hookwell(&["undo", "--turn", "--yes"]).err, &["cfg is gone"]);
    assert_eq!(desk.sh("ls"), "");
}
